package dev.layover.connector;

import java.util.List;
import java.util.Optional;

/**
 * A system to back up. It is only ever read, and where it has snapshots, everything read from one
 * instance is from one. Extracts are made by one thread and may be read by several at once.
 */
public interface Source extends AutoCloseable {

  /** A file's columns are not in it: they show only in its {@link Extract}. */
  Catalog catalog();

  /**
   * What {@link Destination#address} would say of this very table; empty if that cannot be a
   * destination.
   */
  default String address(Table table) {
    return "";
  }

  /** Whether its tables are files. */
  default boolean isFiles() {
    return false;
  }

  /** The table that a project's {@code from:} means. */
  default Optional<Table> find(String name) {
    return catalog().find(name);
  }

  /** What it has that is no table to Layover, by name. */
  default List<String> leftOut() {
    return List.of();
  }

  /** What the user should know before it is read, a sentence each. */
  default List<String> notes() {
    return List.of();
  }

  /**
   * Throws a {@code RefusedException} if the table cannot be read, and a {@link FilterException} if
   * the filter does not suit it.
   */
  Extract extract(Table table, Request request);

  /** The same for a query in the system's own language. */
  Extract extract(String query, Request request);

  @Override
  void close();
}
