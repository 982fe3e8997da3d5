package dev.layover.spi;

import dev.layover.run.RefusedException;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.schema.Catalog;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A system that Layover backs up, and never writes to. If the system has snapshots, one instance
 * reads everything from the same snapshot. One thread creates the extracts, and several threads may
 * read them at once.
 *
 * <p>A simple source writes only {@link #catalog}, {@link #extract(Table, ExtractRequest)} and
 * {@link #close}.
 */
public interface Source extends AutoCloseable {

  /**
   * Returns the tables. Those of files have no columns here; their columns are in the {@link
   * Extract}.
   */
  Catalog catalog();

  /**
   * Returns what {@link Destination#address} would return for this same table, so that Layover can
   * refuse to restore a table onto itself. Returns "" if the system cannot be a destination.
   */
  default String address(Table table) {
    return "";
  }

  /**
   * Returns the server's time zone by the server's own name for it, or empty if that is unknown.
   */
  default Optional<String> timeZone() {
    return Optional.empty();
  }

  /** Returns whether the tables are files. */
  default boolean isFiles() {
    return false;
  }

  /** Returns the table that a project's {@code from:} names, or empty if there is none. */
  default Optional<Table> find(String name) {
    return catalog().find(name);
  }

  /** Returns the names of the system's objects that Layover does not treat as tables. */
  default List<String> nonTableNames() {
    return List.of();
  }

  /**
   * Returns a sentence for each part of a table, or of its files, that the system has but would not
   * give. It is called after the table has been read.
   */
  default List<String> withheld(Table table, boolean ofFiles) {
    return List.of();
  }

  /** Returns a sentence for each thing that the user should know before the source is read. */
  default List<String> notes() {
    return List.of();
  }

  /**
   * Prepares to read a table. Throws a {@code RefusedException} if the table cannot be read, and a
   * {@code FilterException} if the filter does not suit it.
   */
  Extract extract(Table table, ExtractRequest request);

  /**
   * Prepares to read a table whose rows are files, each of which {@code reader} copies or hashes.
   * Returns empty if the source has no such tables.
   */
  default Optional<Extract> extractFiles(
      Table table, ExtractRequest request, Function<Document, FileStore.StoredBytes> reader) {
    return Optional.empty();
  }

  /**
   * Returns the columns needed to ask for a table's rows, if they can be listed only one parent at
   * a time. The last column refers to the parent, and any others are the parent's own.
   */
  default List<String> parentColumns(Table table) {
    return List.of();
  }

  /** Returns the columns that give the order of a parent's rows, if the key does not give it. */
  default List<String> order(Table table) {
    return List.of();
  }

  /**
   * Returns whether the columns are known only once all rows have been read. An extract then gives
   * each row packed into fixed columns, and {@link #unpack} finds the real ones.
   */
  default boolean hasUnknownColumns() {
    return false;
  }

  /**
   * Turns packed rows, which can be read any number of times, into an extract with their real
   * columns.
   */
  default Extract unpack(Table table, ExtractRequest request, Extract.Rows packed) {
    throw new UnsupportedOperationException("Its rows are not packed");
  }

  /**
   * Returns a function that takes the keys of records and passes on their files, or empty if the
   * system keeps no files with its records. The table is null for a query.
   */
  default Optional<BiConsumer<List<String>, Consumer<Document>>> attachments(
      @Nullable Table table, int threads) {
    return Optional.empty();
  }

  /** Returns a query's columns, with the types that a filter on it sees. */
  default List<Column> columns(String query, ExtractRequest request) {
    return extract(query, request).columns();
  }

  /** Prepares to read a query in the system's own language. By default queries are refused. */
  default Extract extract(String query, ExtractRequest request) {
    throw new RefusedException(
        "this source takes no query.\nName a table under \"from:\", and choose its rows with \"filter:\".");
  }

  @Override
  void close();

  /**
   * Returns whether a table's keys come from a counter that never goes back, even when the last
   * rows are deleted.
   */
  default boolean neverReusesKeys(Table table) {
    return false;
  }
}
