package dev.layover.connector.jdbc.mariadb;

import dev.layover.connector.ColumnType;
import dev.layover.connector.jdbc.Definitions;
import java.util.UUID;

/**
 * New tables in MariaDB and MySQL. Each statement commits by itself, so each holds all of its
 * table.
 */
final class MariaDbDefinitions implements Definitions {
  /** Longer ones would use up the 65,535 bytes that a row has for all of them. */
  private static final int LONGEST_VARCHAR = 255;

  @Override
  public String quote(String name) {
    return MariaDbDialect.quoted(name);
  }

  @Override
  public String type(ColumnType type, boolean indexed) {
    int length = type.length() == ColumnType.UNLIMITED ? LONGEST_VARCHAR : type.length();
    return switch (type.kind()) {
      case INTEGER ->
          type.staged().equals("int8")
              ? "bigint"
              : type.staged().equals("int4") ? "int" : "smallint";
      case DECIMAL ->
          "decimal(" + Math.min(65, type.length()) + "," + Math.min(30, type.scale()) + ")";
      case FLOAT -> type.staged().equals("float4") ? "float" : "double";
      case BOOLEAN -> "tinyint(1)";
      case DATE -> "date";
      case TIMESTAMP, TIMESTAMPTZ -> "datetime(6)";
      case TIME, INTERVAL -> type.staged().equals("timetz") ? "varchar(32)" : "time(6)";
      case BYTES -> indexed ? "varbinary(" + length + ")" : "longblob";
      case UUID -> "char(36) character set ascii";
      case JSON -> "json";
      // The usual collation would take keys that differ in case or accents for one.
      default ->
          indexed
              ? "varchar(" + length + ") character set utf8mb4 collate utf8mb4_bin"
              : (type.length() <= LONGEST_VARCHAR ? "varchar(" + length + ")" : "longtext")
                  + " character set utf8mb4";
    };
  }

  @Override
  public String generator(String type) {
    return type + " not null auto_increment";
  }

  @Override
  public boolean refersAhead() {
    return true;
  }
}
