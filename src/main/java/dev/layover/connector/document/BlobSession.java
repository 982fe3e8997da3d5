package dev.layover.connector.document;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.spi.Session;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.file.StoredFile;
import dev.layover.spi.record.NewRecord;
import dev.layover.spi.record.RecordChange;
import dev.layover.spi.record.RecordRevert;
import dev.layover.spi.record.ReferringColumns;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.ResultIds;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.record.WriteOutcome;
import dev.layover.spi.schema.Table;
import dev.layover.spi.schema.Target;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes files into a database column, one at a time within the database's transaction. Each file
 * is read back and checked by its hash.
 */
final class BlobSession extends WrappingSession {

  private final BlobDestination destination;
  private final Table table;

  BlobSession(BlobDestination destination, Session session) {
    super(session);
    this.destination = destination;
    table = destination.target.table();
  }

  @Override
  public void reserve(List<NewRecord> records) {}

  @Override
  public List<WriteOutcome> create(List<NewRecord> records) {
    return writeEach(
        records,
        record -> {
          StoredFile file = requireFits(record.json());
          if (!destination.isInOwnRecord()) {
            return verified(
                session
                    .create(
                        List.of(new NewRecord(destination.target, values(file, record.json()), 0)))
                    .get(0),
                file);
          }
          StoredRecord parent = existing(file.parent());
          if (destination.goesWithRecord) {
            StoredRecord there = asFile(parent);
            if (Json.read(there.json()).path(FileTable.SHA256).asText().equals(file.sha256())) {
              return there;
            }
          }
          if (bytes(Json.read(parent.json())) != null) {
            return new Rejection(
                StatusCodes.MATCH_FOUND,
                "its record has a file in " + destination.target.fieldNames().get(0) + " already");
          }
          return verified(set(parent, Blobs.valueOf(file)), file);
        });
  }

  @Override
  public List<@Nullable StoredRecord> read(
      Table files, List<StoredRecord> storedFiles, boolean lock) {
    List<@Nullable StoredRecord> current = new ArrayList<>();
    for (StoredRecord previous : storedFiles) {
      StoredRecord record =
          session.read(table, List.of(new StoredRecord(previous.resultId(), "")), lock).get(0);
      current.add(
          record == null || (destination.isInOwnRecord() && bytes(Json.read(record.json())) == null)
              ? null
              : asFile(record));
    }
    return current;
  }

  @Override
  public List<WriteOutcome> update(Target target, List<RecordChange> changes) {
    return writeEach(changes, change -> replace(change.record(), change.json(target)));
  }

  @Override
  public List<WriteOutcome> putBack(Table files, List<RecordRevert> changes) {
    return writeEach(changes, change -> replace(change.record(), change.values()));
  }

  @Override
  public List<List<StoredRecord>> find(
      Table files, List<Target.Field> fields, boolean ignoreCase, List<List<String>> keys) {
    throw new UnsupportedOperationException("Files are never matched");
  }

  @Override
  public List<WriteOutcome> delete(
      Table files, List<StoredRecord> records, List<ReferringColumns> dependents) {
    return writeEach(
        records,
        file -> {
          if (destination.goesWithRecord) {
            return file;
          }
          StoredRecord record = existing(file.resultId());
          WriteOutcome outcome =
              destination.isInOwnRecord()
                  ? set(record, null)
                  : session
                      .delete(
                          table,
                          List.of(record),
                          ReferringColumns.on(table, destination.database.catalog()))
                      .get(0);
          return outcome instanceof StoredRecord ? file : outcome;
        });
  }

  private WriteOutcome replace(StoredRecord storedFile, ObjectNode changed) {
    if (destination.isInOwnRecord() && changed.has(FileTable.PARENT)) {
      throw FileTable.cannotChange("moved");
    }
    ObjectNode wanted = (ObjectNode) Json.read(storedFile.json());
    wanted.remove(FileTable.SIZE);
    ObjectNode row =
        Json.object().put(FileTable.NAME, "file").<ObjectNode>setAll(wanted).setAll(changed);
    StoredFile file = requireFits(row);
    @Nullable String[] values = values(file, row);
    Map<Integer, @Nullable String> fields = new TreeMap<>();
    IntStream.range(0, destination.sources.size())
        .filter(i -> changed.has(i == 0 ? FileTable.SHA256 : destination.sources.get(i)))
        .forEach(i -> fields.put(i, values[i]));
    return fields.isEmpty()
        ? storedFile
        : verified(
            session
                .update(
                    destination.target,
                    List.of(
                        new RecordChange(
                            existing(storedFile.resultId()), fields, destination.isInOwnRecord())))
                .get(0),
            file);
  }

  private WriteOutcome set(StoredRecord record, @Nullable String value) {
    return session
        .update(
            destination.target,
            List.of(new RecordChange(record, Collections.singletonMap(0, value), true)))
        .get(0);
  }

  private StoredRecord existing(String resultId) {
    return Optional.ofNullable(
            session.read(table, List.of(new StoredRecord(resultId, "")), true).get(0))
        .orElseThrow(
            () ->
                new Refusal(
                    new Rejection(
                        StatusCodes.RECORD_MISSING,
                        "its record is not in the destination: \"" + resultId + "\"")));
  }

  private StoredFile requireFits(JsonNode row) {
    try {
      return Blobs.requireFits(StoredFile.of(row, destination.store));
    } catch (RejectedException e) {
      throw new Refusal(e.rejection());
    }
  }

  private @Nullable String[] values(StoredFile file, JsonNode row) {
    Iterator<String> parent =
        ResultIds.split(file.parent(), Collections.frequency(destination.sources, FileTable.PARENT))
            .iterator();
    return Stream.concat(
            destination.sources.stream()
                .map(
                    source ->
                        switch (source) {
                          case BlobDestination.BYTES -> Blobs.valueOf(file);
                          case FileTable.PARENT -> parent.hasNext() ? parent.next() : null;
                          case FileTable.CONTENT_TYPE -> file.contentType();
                          case FileTable.SIZE -> Long.toString(file.size());
                          default -> Json.text(row.get(source));
                        }),
            destination.constants.stream())
        .toArray(String[]::new);
  }

  /**
   * Checks the stored bytes. If they are wrong, the whole transaction must fail, because they have
   * been written.
   */
  private WriteOutcome verified(WriteOutcome outcome, StoredFile file) {
    if (!(outcome instanceof StoredRecord record)) {
      return outcome;
    }
    StoredRecord storedFile = asFile(record);
    JsonNode arrived = Json.read(storedFile.json());
    file.requireArrived(
        arrived.path(FileTable.SIZE).asLong(), arrived.path(FileTable.SHA256).asText());
    return storedFile;
  }

  private StoredRecord asFile(StoredRecord record) {
    JsonNode row = Json.read(record.json());
    ObjectNode file =
        Json.object().put(FileTable.ID, record.resultId()).put(FileTable.PARENT, record.resultId());
    List<String> parent = new ArrayList<>();
    for (int i = 1; i < destination.sources.size(); i++) {
      String value = Json.text(row.get(destination.target.fieldNames().get(i)));
      if (destination.sources.get(i).equals(FileTable.PARENT) && value != null) {
        parent.add(value);
        value = ResultIds.join(parent);
      }
      file.put(destination.sources.get(i), value);
    }
    byte[] bytes = bytes(row);
    return new StoredRecord(
        record.resultId(),
        Json.write(
            file.put(FileTable.SIZE, bytes == null ? -1 : bytes.length)
                .put(FileTable.SHA256, bytes == null ? null : Digest.of(bytes))));
  }

  private byte @Nullable [] bytes(JsonNode row) {
    String text = Json.text(row.get(destination.target.fieldNames().get(0)));
    return text == null ? null : Blobs.bytesOf(text);
  }

  private static <T> List<WriteOutcome> writeEach(List<T> items, Function<T, WriteOutcome> write) {
    return items.stream()
        .map(
            item -> {
              try {
                return write.apply(item);
              } catch (Refusal e) {
                return e.rejection;
              }
            })
        .toList();
  }

  /**
   * Fails one file before anything is written. Unlike a {@link RejectedException}, it does not fail
   * the transaction.
   */
  private static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final transient Rejection rejection;

    Refusal(Rejection rejection) {
      super(rejection.subject(), null, false, false);
      this.rejection = rejection;
    }
  }
}
