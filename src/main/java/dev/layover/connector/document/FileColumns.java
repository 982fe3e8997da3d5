package dev.layover.connector.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.spi.Session;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.file.StoredFile;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Table;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;

/**
 * The columns of one destination that are filled with files. Outside the database's session, such a
 * column's value is the file's SHA-256, so that no journal, baseline or chunk holds a file.
 *
 * @param byTable the columns, by their table's full name
 */
public record FileColumns(Map<String, Set<String>> byTable, FileStore store) {
  private static final int HASH_BYTES = 32;

  public Set<String> of(Table table) {
    return byTable.getOrDefault(table.fullName(), Set.of());
  }

  /** Returns a session that takes and gives hashes in these columns. */
  public Session exchangingIn(Session session) {
    return byTable.isEmpty() ? session : new FileColumnSession(session, this);
  }

  /**
   * Returns the file that a column's value stands for, or throws a {@link RejectedException}. Any
   * value but a hash is the reason why there is no file.
   */
  public StoredFile fileOf(String value) {
    byte[] bytes = Blobs.bytesOf(value);
    ObjectNode row = Json.object().put(FileTable.PARENT, "").put(FileTable.NAME, "file");
    StoredFile file;
    try {
      file =
          StoredFile.of(
              bytes.length == HASH_BYTES
                  ? row.put(FileTable.SHA256, HexFormat.of().formatHex(bytes))
                  : row.put(FileTable.PROBLEM, new String(bytes, UTF_8).strip()),
              store);
    } catch (RejectedException e) {
      throw new RejectedException(
          new Rejection(
              e.rejection().code(),
              e.rejection().subject(),
              "Put the file in place, and then run layover backup and layover retry"));
    }
    return Blobs.requireFits(file);
  }

  /** Returns a record of the database with hashes in place of its files. */
  StoredRecord hashed(Table table, StoredRecord record) {
    if (of(table).isEmpty() || record.json().isEmpty()) {
      return record;
    }
    ObjectNode json = (ObjectNode) Json.read(record.json());
    of(table).stream()
        .filter(json::hasNonNull)
        .forEach(
            column ->
                json.put(column, "\\x" + Digest.of(Blobs.bytesOf(json.get(column).asText()))));
    return new StoredRecord(record.resultId(), Json.write(json));
  }

  /**
   * Copies a database record's files into the store, so that an undo can put them back. It rejects
   * a file that is too large for that.
   */
  void keep(Table table, StoredRecord record) {
    JsonNode json = Json.read(record.json());
    for (String column : of(table).stream().filter(json::hasNonNull).toList()) {
      byte[] bytes = Blobs.bytesOf(json.get(column).asText());
      String sha256 = Digest.of(bytes);
      try {
        if (store.find(sha256).isEmpty()) {
          store.put(new ByteArrayInputStream(bytes), bytes.length, () -> {});
        }
        fileOf("\\x" + sha256);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
