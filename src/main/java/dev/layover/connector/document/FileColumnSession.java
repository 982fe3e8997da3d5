package dev.layover.connector.document;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.spi.Session;
import dev.layover.spi.record.Deletion;
import dev.layover.spi.record.NewRecord;
import dev.layover.spi.record.RecordChange;
import dev.layover.spi.record.RecordRevert;
import dev.layover.spi.record.ReferringColumns;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.record.WriteOutcome;
import dev.layover.spi.schema.Table;
import dev.layover.spi.schema.Target;
import dev.layover.text.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A database's session that exchanges hashes for files in the {@link FileColumns}. It holds few
 * files in memory at once, and checks each that it writes.
 */
final class FileColumnSession extends WrappingSession {
  private final FileColumns columns;

  FileColumnSession(Session session, FileColumns columns) {
    super(session);
    this.columns = columns;
  }

  @Override
  public void reserve(List<NewRecord> records) {
    session.reserve(records);
  }

  /** The records of a cycle go together, and all fail if one lacks its file. */
  @Override
  public List<WriteOutcome> create(List<NewRecord> records) {
    if (records.stream().allMatch(record -> columns.of(record.target().table()).isEmpty())) {
      return session.create(records);
    }
    Map<NewRecord, WriteOutcome> outcomes = new HashMap<>();
    List<NewRecord> batch = new ArrayList<>();
    long batchBytes = 0;
    for (int from = 0, to; from < records.size(); from = to) {
      int cycle = records.get(from).cycleGroup();
      for (to = from + 1;
          cycle != 0 && to < records.size() && records.get(to).cycleGroup() == cycle; ) {
        to++;
      }
      List<NewRecord> together = records.subList(from, to);
      long bytes;
      try {
        bytes =
            together.stream()
                .flatMap(record -> hashesOf(record).values().stream())
                .mapToLong(hash -> columns.fileOf(hash).size())
                .sum();
      } catch (RejectedException e) {
        together.forEach(record -> outcomes.put(record, e.rejection()));
        continue;
      }
      if (batchBytes + bytes > Blobs.LARGEST) {
        createAll(batch, outcomes);
        batch.clear();
        batchBytes = 0;
      }
      batch.addAll(together);
      batchBytes += bytes;
    }
    createAll(batch, outcomes);
    return records.stream().map(record -> requireNonNull(outcomes.get(record))).toList();
  }

  @Override
  public List<@Nullable StoredRecord> read(Table table, List<StoredRecord> records, boolean lock) {
    return oneByOne(
        table,
        records,
        some -> session.read(table, some, lock),
        record -> record == null ? null : columns.hashed(table, record));
  }

  @Override
  public List<List<StoredRecord>> find(
      Table table, List<Target.Field> fields, boolean ignoreCase, List<List<String>> keys) {
    return oneByOne(
        table,
        keys,
        some -> session.find(table, fields, ignoreCase, some),
        found -> found.stream().map(record -> columns.hashed(table, record)).toList());
  }

  @Override
  public List<WriteOutcome> update(Target target, List<RecordChange> changes) {
    return columns.of(target.table()).isEmpty()
        ? session.update(target, changes)
        : changes.stream().map(change -> update(target, change)).toList();
  }

  @Override
  public List<WriteOutcome> putBack(Table table, List<RecordRevert> changes) {
    return columns.of(table).isEmpty()
        ? session.putBack(table, changes)
        : changes.stream().map(change -> putBack(table, change)).toList();
  }

  @Override
  public List<WriteOutcome> delete(
      Table table, List<StoredRecord> records, List<ReferringColumns> dependents) {
    return session.delete(table, records, dependents);
  }

  @Override
  public List<WriteOutcome> deleteTogether(List<Deletion> deletions) {
    return session.deleteTogether(deletions);
  }

  @Override
  public List<Map.Entry<String, String>> referring(
      Table table, List<String> resultIds, ReferringColumns referring) {
    return session.referring(table, resultIds, referring);
  }

  @Override
  public void runDeferred() {
    session.runDeferred();
  }

  /** A record has its files in place of its hashes only during the call. */
  private void createAll(List<NewRecord> batch, Map<NewRecord, WriteOutcome> outcomes) {
    List<Map<Integer, String>> hashes = batch.stream().map(this::hashesOf).toList();
    try {
      for (int i = 0; i < batch.size(); i++) {
        @Nullable String[] values = batch.get(i).values();
        hashes.get(i).forEach((field, hash) -> values[field] = Blobs.valueOf(columns.fileOf(hash)));
      }
      List<WriteOutcome> created = batch.isEmpty() ? List.of() : session.create(batch);
      for (int i = 0; i < batch.size(); i++) {
        outcomes.put(batch.get(i), checked(batch.get(i).target(), hashes.get(i), created.get(i)));
      }
    } finally {
      for (int i = 0; i < batch.size(); i++) {
        @Nullable String[] values = batch.get(i).values();
        hashes.get(i).forEach((field, hash) -> values[field] = hash);
      }
    }
  }

  private WriteOutcome update(Target target, RecordChange change) {
    Map<Integer, @Nullable String> values = new TreeMap<>(change.values());
    Map<Integer, String> hashes = hashesOf(target, values::get);
    try {
      hashes.forEach((field, hash) -> values.put(field, Blobs.valueOf(columns.fileOf(hash))));
      if (!hashes.isEmpty()) {
        Optional.ofNullable(session.read(target.table(), List.of(change.record()), true).get(0))
            .ifPresent(now -> columns.keep(target.table(), now));
      }
    } catch (RejectedException e) {
      return e.rejection();
    }
    return checked(
        target,
        hashes,
        session
            .update(target, List.of(new RecordChange(change.record(), values, change.keepsTimes())))
            .get(0));
  }

  private WriteOutcome putBack(Table table, RecordRevert change) {
    ObjectNode earlier = (ObjectNode) Json.read(change.json());
    try {
      change.columns().stream()
          .filter(column -> columns.of(table).contains(column) && earlier.hasNonNull(column))
          .forEach(
              column ->
                  earlier.put(column, Blobs.valueOf(columns.fileOf(earlier.get(column).asText()))));
    } catch (RejectedException e) {
      return e.rejection();
    }
    WriteOutcome outcome =
        session
            .putBack(
                table,
                List.of(new RecordRevert(change.record(), change.columns(), Json.write(earlier))))
            .get(0);
    return outcome instanceof StoredRecord record ? columns.hashed(table, record) : outcome;
  }

  /** Wrong bytes fail the whole transaction, because they have been written. */
  private WriteOutcome checked(Target target, Map<Integer, String> hashes, WriteOutcome outcome) {
    if (!(outcome instanceof StoredRecord written)) {
      return outcome;
    }
    StoredRecord record = columns.hashed(target.table(), written);
    hashes.forEach(
        (field, hash) ->
            columns
                .fileOf(hash)
                .requireArrived(
                    -1,
                    Json.read(record.json())
                        .path(target.fieldNames().get(field))
                        .asText()
                        .replace("\\x", "")));
    return record;
  }

  private Map<Integer, String> hashesOf(NewRecord record) {
    return hashesOf(record.target(), field -> record.values()[field]);
  }

  /** Returns the values of the file columns that are not null, by the field's position. */
  private Map<Integer, String> hashesOf(Target target, IntFunction<@Nullable String> values) {
    Map<Integer, String> hashes = new HashMap<>();
    for (String column : columns.of(target.table())) {
      int field = target.fieldNames().indexOf(column);
      Optional.ofNullable(field < 0 ? null : values.apply(field))
          .ifPresent(hash -> hashes.put(field, hash));
    }
    return hashes;
  }

  /** The sizes of the files in a database are not known before they are read. */
  private <A, B extends @Nullable Object> List<B> oneByOne(
      Table table, List<A> items, Function<List<A>, List<B>> read, UnaryOperator<B> hashed) {
    return columns.of(table).isEmpty()
        ? read.apply(items)
        : items.stream().map(item -> hashed.apply(read.apply(List.of(item)).get(0))).toList();
  }
}
