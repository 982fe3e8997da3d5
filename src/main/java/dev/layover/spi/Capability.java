package dev.layover.spi;

import java.util.Set;

/**
 * A fact about a destination that changes how the engine uses it. A destination that declares none
 * is treated as a web API.
 */
public enum Capability {
  /**
   * A session's writes take effect together at {@link Session#commit}. Without this capability each
   * write takes effect at once, and the engine journals every call before it is made.
   */
  TRANSACTIONS,

  /**
   * The system answers SQL through {@link Connector#connect}. The engine uses that for totals and
   * to scan for duplicates.
   */
  SQL,

  /**
   * Reading or searching for thousands of records at once is cheap. Without this capability the
   * engine reads records one by one, and leaves out or samples checks that would read them all.
   */
  BULK_READS,

  /**
   * The system enforces foreign keys, so a session can tell whether a record is still referred to
   * before it deletes the record. Without this capability the engine tells from staging.
   */
  FOREIGN_KEYS,

  /** Columns have strict types, so two columns can be compared only if their types are alike. */
  TYPED_COLUMNS,

  /** A column can hold a file's bytes, so attachments can be sent to {@code blob: COLUMN}. */
  BLOB_COLUMNS,

  /** {@link Destination#catalog} lists every table. */
  FULL_CATALOG,

  /**
   * A table accepts columns of any name. The engine adds those that it sends with {@code
   * Table#with}.
   */
  ANY_COLUMN,

  /** The system does not tell an empty text from null, so verification does not either. */
  BLANK_IS_NULL,

  /** Records have attachments of their own, so a project need not say where files go. */
  NATIVE_ATTACHMENTS,

  /**
   * The records are files and folders, each under its path. The engine calls {@link
   * Destination#readingFrom}.
   */
  FILE_TREE;

  /** The capabilities of a relational database. */
  public static final Set<Capability> OF_A_DATABASE =
      Set.of(
          TRANSACTIONS, SQL, BULK_READS, FOREIGN_KEYS, TYPED_COLUMNS, BLOB_COLUMNS, FULL_CATALOG);
}
