package dev.layover.connector.document;

import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.RecordTraits;
import dev.layover.spi.Session;
import dev.layover.spi.WriteLimits;
import dev.layover.spi.WriteRules;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.schema.Catalog;
import dev.layover.spi.schema.Table;
import dev.layover.spi.schema.Target;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Stores attachments in a database: each in a row of a separate table, or in a column of the record
 * that it belongs to.
 */
public final class BlobDestination implements Destination, WriteRules, WriteLimits, RecordTraits {
  /** Stands among the {@link #sources} for the file itself. */
  public static final String BYTES = "blob";

  final Target target;

  /**
   * For each of the target's fields, the column of a {@link FileTable} that fills it. The first
   * field gets the file's bytes.
   */
  final List<String> sources;

  /** The constant values of the fields that follow those in {@link #sources}. */
  final List<String> constants;

  /**
   * Whether each file is written as its record is, and deleted with it. It is then only checked
   * here.
   */
  final boolean goesWithRecord;

  final FileStore store;
  final Destination database;
  private final Table files;

  public BlobDestination(
      Destination database,
      Table files,
      Target target,
      List<String> sources,
      List<String> constants,
      boolean goesWithRecord,
      FileStore store) {
    this.goesWithRecord = goesWithRecord;
    this.database = database;
    this.files = files;
    this.target = target;
    this.sources = sources;
    this.constants = constants;
    this.store = store;
  }

  boolean isInOwnRecord() {
    return !sources.contains(FileTable.PARENT);
  }

  @Override
  public Set<Capability> capabilities() {
    return database.capabilities();
  }

  @Override
  public Catalog catalog() {
    return new Catalog(List.of(files));
  }

  @Override
  public Optional<Table> find(String name) {
    return Optional.of(files);
  }

  @Override
  public String identity(Table table) {
    return database.identity(target.table());
  }

  @Override
  public String address(Table table) {
    return database.address(target.table());
  }

  @Override
  public boolean reusesKeys(Table table) {
    return database.recordTraits().reusesKeys(target.table());
  }

  /** Allows one thread, because each file in flight takes several times its size in heap. */
  @Override
  public int maxThreads(Table table) {
    return 1;
  }

  @Override
  public Optional<String> whyUnwritable(Target asked) {
    return Optional.empty();
  }

  @Override
  public Session open() {
    return new BlobSession(this, database.open());
  }

  @Override
  public void close() {}
}
