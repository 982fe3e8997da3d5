package dev.layover.connector.tree;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.call.Resource;
import dev.layover.run.StoppedException;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.file.StoredFile;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Table;
import dev.layover.spi.tree.FileTree;
import dev.layover.spi.tree.TreeEntry;
import dev.layover.spi.tree.TreePaths;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import dev.layover.value.DateTimes;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * Writes files into a tree, exactly once and over nothing that is there. A file's path is its
 * result id, and a subclass chooses it.
 */
public abstract class TreeFiles implements Resource {
  /** The member of a record that has the entry's {@link TreeEntry#tag}. */
  private static final String TAG = "modified";

  protected final FileTree tree;
  private final Table table;
  private final FileStore store;

  /**
   * The paths that threads are about to write, in lower case, since a system may not tell cases
   * apart.
   */
  private final Map<String, CompletableFuture<Void>> claimed = new ConcurrentHashMap<>();

  /** The paths whose writes may yet arrive, likewise. */
  private final Set<String> unsettled = ConcurrentHashMap.newKeySet();

  protected TreeFiles(Table table, FileTree tree, FileStore store) {
    this.table = table;
    this.tree = tree;
    this.store = store;
  }

  /**
   * Returns the path for a row's file, given the name that it should have and the paths that were
   * tried and are taken.
   */
  protected abstract String pathOf(JsonNode row, String name, List<String> taken);

  /**
   * Returns the columns that say where the file with this path is. {@code row} is what was last
   * known of it, and may be empty.
   */
  protected abstract ObjectNode placeOf(String path, JsonNode row);

  @Override
  public Table table() {
    return table;
  }

  @Override
  public ObjectNode claim(ObjectNode values) {
    String name = FileNames.suffixed(fileOf(values).name(), versionSuffix(values));
    dateOf(values);
    for (List<String> taken = new ArrayList<>(); ; ) {
      String path = pathOf(values, name, taken);
      tree.requireWritable(path);
      if (reserve(path)) {
        return values.deepCopy().put(FileTable.ID, path);
      }
      taken.add(path);
    }
  }

  @Override
  public void release(JsonNode claim, boolean isSettled) {
    String path = claim.path(FileTable.ID).asText();
    if (!isSettled) {
      unsettled.add(path.toLowerCase(Locale.ROOT));
    }
    release(path);
  }

  @Override
  public StoredRecord create(JsonNode claim, Consumer<Boolean> inFlight) {
    inFlight.accept(true);
    String path = claim.path(FileTable.ID).asText();
    return write(claim)
        .orElseThrow(
            () ->
                new RejectedException(
                    new Rejection(
                        StatusCodes.MATCH_FOUND,
                        "another file took its path while it was sent: \"" + path + "\"",
                        "Run: layover retry")));
  }

  /**
   * A file that is not there is sent again to the same path, since the first call may yet arrive.
   */
  @Override
  public Optional<StoredRecord> settle(JsonNode claim, LostReply loss) {
    String path = claim.path(FileTable.ID).asText();
    boolean isTaken =
        surely(
            () -> {
              tree.discardUnfinished(path);
              return tree.find(path).isPresent();
            });
    Optional<StoredRecord> record = isTaken ? arrived(claim) : write(claim);
    return Optional.of(
        record.orElseThrow(
            () ->
                loss.doubt(
                    "There is a file with other bytes at "
                        + path
                        + ". It may be this one, edited since.")));
  }

  @Override
  public @Nullable StoredRecord read(StoredRecord stored, boolean exact) {
    TreeEntry file =
        tree.find(stored.resultId())
            .filter(entry -> !entry.isFolder() && (entry.problem() == null || entry.size() >= 0))
            .orElse(null);
    JsonNode earlier = Json.read(stored.json());
    if (file == null || (!exact && earlier.path(TAG).asText().equals(file.tag()))) {
      return file == null ? null : stored;
    }
    return describe(file, earlier, download(file, Digest::of));
  }

  @Override
  public StoredRecord update(StoredRecord record, ObjectNode values) {
    // A file that the source has lost may have lost its name and subfolder too.
    if (values.path(FileTable.SHA256).isNull()) {
      fileOf(values);
    }
    if (Stream.of(
            FileTable.PARENT,
            TreeTables.PARENT,
            FileTable.NAME,
            FileTable.SUBFOLDER,
            FileTable.VERSION)
        .anyMatch(values::has)) {
      throw FileTable.cannotChange("moved or renamed");
    }
    String path = record.resultId();
    ObjectNode wanted = ((ObjectNode) Json.read(record.json())).setAll(values);
    Instant date = dateOf(wanted);
    if (!values.has(FileTable.SHA256) && (date == null || !values.has(FileTable.MODIFIED_AT))) {
      return record;
    }
    String sha256 = wanted.path(FileTable.SHA256).asText();
    if (!values.has(FileTable.SHA256) && tree.setDate(path, requireNonNull(date))) {
      return describe(tree.find(path).orElseThrow(), wanted, sha256);
    }
    // An undo puts back what is replaced, so the store must have it.
    if (store.find(Json.read(record.json()).path(FileTable.SHA256).asText()).isEmpty()) {
      tree.find(path)
          .ifPresent(file -> download(file, bytes -> store.put(bytes, file.size(), () -> {})));
    }
    StoredFile file =
        fileOf(wanted.without(values.has(FileTable.SIZE) ? List.of() : List.of(FileTable.SIZE)));
    return describe(tree.write(path, file, date, true).orElseThrow(), wanted, sha256);
  }

  @Override
  public void delete(StoredRecord record) {
    tree.delete(record.resultId());
  }

  @Override
  public List<String> edits(String earlier, String later) {
    return StoredRecord.differences(earlier, later).stream()
        .filter(field -> !field.equals(TAG) && !field.equals(FileTable.MODIFIED_AT))
        .toList();
  }

  /** Returns empty if another file has the claim's path. */
  private Optional<StoredRecord> write(JsonNode claim) {
    StoredFile file = fileOf(claim);
    try {
      return tree.write(claim.path(FileTable.ID).asText(), file, dateOf(claim), false)
          .map(entry -> describe(entry, claim, file.sha256()))
          .or(() -> arrived(claim));
    } catch (RejectedException e) {
      // What was refused may be the repeat of a call that had worked.
      return Optional.of(arrived(claim).orElseThrow(() -> e));
    }
  }

  private Optional<StoredRecord> arrived(JsonNode claim) {
    return Optional.ofNullable(
            surely(
                () ->
                    read(
                        new StoredRecord(claim.path(FileTable.ID).asText(), Json.write(claim)),
                        true)))
        .filter(
            there ->
                Json.read(there.json()).path(FileTable.SHA256).equals(claim.get(FileTable.SHA256)));
  }

  /**
   * Runs a look at a file that may have been written. A rejection would say that it was not, so the
   * command stops instead.
   */
  private <T extends @Nullable Object> T surely(Supplier<T> look) {
    try {
      return look.get();
    } catch (RejectedException e) {
      throw new StoppedException(
          "Cannot tell whether a file has arrived in "
              + tree.place()
              + ": "
              + e.rejection().subject()
              + ".",
          e);
    }
  }

  /** Waits for any other thread that is writing the path, and then takes it if it is free. */
  private boolean reserve(String path) {
    for (CompletableFuture<Void> other;
        (other = claimed.putIfAbsent(path.toLowerCase(Locale.ROOT), new CompletableFuture<>()))
            != null; ) {
      other.join();
    }
    boolean isFree = false;
    try {
      if (unsettled.contains(path.toLowerCase(Locale.ROOT))) {
        throw new StoppedException(
            "Another row's file may have gone to " + path + ".\nRun the command again.");
      }
      isFree = tree.find(path).isEmpty();
      return isFree;
    } finally {
      if (!isFree) {
        release(path);
      }
    }
  }

  private void release(String path) {
    Optional.ofNullable(claimed.remove(path.toLowerCase(Locale.ROOT)))
        .ifPresent(waiting -> waiting.complete(null));
  }

  /** The record has a date only if the row gave it one. */
  private StoredRecord describe(TreeEntry file, JsonNode row, String sha256) {
    ObjectNode record =
        placeOf(file.path(), row).put(FileTable.SIZE, file.size()).put(FileTable.SHA256, sha256);
    String suffix = versionSuffix(row);
    if (row.hasNonNull(FileTable.VERSION) && file.name().contains(suffix)) {
      record
          .put(FileTable.NAME, Strings.CS.replaceOnce(file.name(), suffix, ""))
          .set(FileTable.VERSION, row.get(FileTable.VERSION));
    }
    if (row.hasNonNull(FileTable.MODIFIED_AT)) {
      record.put(FileTable.MODIFIED_AT, FileTable.printTime(file.modifiedAt()));
    }
    return new StoredRecord(file.path(), Json.write(record.put(TAG, file.tag())));
  }

  private <T> T download(TreeEntry file, IOFunction<InputStream, T> reader) {
    try (InputStream bytes = file.content().get()) {
      return reader.apply(bytes);
    } catch (IOException | RejectedException e) {
      throw new StoppedException(
          "Cannot read "
              + file.path()
              + " in "
              + tree.place()
              + ": "
              + e.getMessage()
              + "\nCheck that you may read there.",
          e);
    }
  }

  private StoredFile fileOf(JsonNode row) {
    return StoredFile.of(
        row.has(FileTable.PARENT) ? row : row.<ObjectNode>deepCopy().put(FileTable.PARENT, ""),
        store);
  }

  private static String versionSuffix(JsonNode row) {
    return row.hasNonNull(FileTable.VERSION)
        ? " (v" + FileNames.safe(row.path(FileTable.VERSION).asText()) + ")"
        : "";
  }

  private static @Nullable Instant dateOf(JsonNode row) {
    String text = Json.text(row.get(FileTable.MODIFIED_AT));
    return text == null
        ? null
        : DateTimes.parse(text)
            .orElseThrow(
                () -> TreePaths.rejection("its modified_at is no time that a file can have", text))
            .toInstant();
  }
}
