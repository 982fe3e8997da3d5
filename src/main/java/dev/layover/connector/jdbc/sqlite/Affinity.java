package dev.layover.connector.jdbc.sqlite;

import java.util.Locale;

/**
 * What a SQLite column does to the values that it is given, by SQLite's rules for declared types.
 */
enum Affinity {
  INTEGER,
  TEXT,
  /** Keeps every value as it comes. */
  BLOB,
  REAL,
  NUMERIC;

  static Affinity of(String declared) {
    String type = declared.toUpperCase(Locale.ROOT);
    if (type.contains("INT")) {
      return INTEGER;
    }
    if (type.matches(".*(CHAR|CLOB|TEXT).*")) {
      return TEXT;
    }
    if (type.isEmpty() || type.equals("ANY") || type.contains("BLOB")) {
      return BLOB;
    }
    return type.matches(".*(REAL|FLOA|DOUB).*") ? REAL : NUMERIC;
  }
}
