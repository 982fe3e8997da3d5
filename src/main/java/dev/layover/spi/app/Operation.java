package dev.layover.spi.app;

import java.util.Locale;

/** Something that can be asked of a table of a web API. */
public enum Operation {
  /** Gives every record, for a backup. */
  LIST,
  /** Gives the records under one parent, to match a row or to look for a lost create. */
  FIND,
  READ,
  CREATE,
  UPDATE,
  DELETE,
  /** Gives a file's bytes. */
  DOWNLOAD;

  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
