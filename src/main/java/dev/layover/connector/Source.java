package dev.layover.connector;

/**
 * A system to back up. It is only ever read, and everything read from one instance is one snapshot.
 */
public interface Source extends AutoCloseable {
  Catalog catalog();

  /** Throws a {@code RefusedException} if the table cannot be read. Reads no rows yet. */
  Extract extract(Table table);

  /** The same for a query in the system's own language. */
  Extract extract(String query);

  @Override
  void close();
}
