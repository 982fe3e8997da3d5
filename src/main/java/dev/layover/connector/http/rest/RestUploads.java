package dev.layover.connector.http.rest;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.call.Resource;
import dev.layover.connector.call.Uploads;
import dev.layover.connector.http.rest.table.RecordReads;
import dev.layover.connector.http.rest.table.RecordWrites;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.connector.http.rest.table.Route;
import dev.layover.run.RefusedException;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Operation;
import dev.layover.spi.file.FileStore;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.file.StoredFile;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Table;
import dev.layover.text.Json;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Uploads files: by the calls that a definition gives for a table's files, or to a path that names
 * their parent record, such as {@code /matters/{parent_id}/files}.
 */
final class RestUploads implements Resource {
  private final RestTable files;
  private final Route route;
  private final Table table;
  private final FileStore store;
  private final CreateRequest createRequest;
  private final ExistingRecordGuard guard;
  private final SiblingSearch siblings;
  private final FileFacts facts;
  private final AtomicBoolean warned = new AtomicBoolean();

  RestUploads(RestTable files, Table table, FileStore store) {
    this.files = files;
    this.table = table;
    this.store = store;
    route = files.route();
    createRequest = new CreateRequest(files);
    guard = new ExistingRecordGuard(files.api().client(), route);
    facts = new FileFacts(route);
    List<String> identify = files.definition().identify();
    // A server may rewrite a file's name, so its size tells it best.
    siblings =
        new SiblingSearch(
            files,
            identify.isEmpty() && files.columnNames().contains(FileTable.SIZE)
                ? List.of(FileTable.SIZE)
                : identify);
    if (!files.isDescribed()
        && (route.placeholders().stream().filter(name -> !name.equals(FileTable.NAME)).count() != 1
            || route.placeholders().contains("id"))) {
      throw new RefusedException(
          "The upload path "
              + route.path()
              + " must say which record a file belongs to, as in /matters/{parent_id}/files.");
    }
  }

  @Override
  public Table table() {
    return table;
  }

  @Override
  public ObjectNode claim(ObjectNode values) {
    StoredFile file = StoredFile.of(values, store);
    files.writes().requirePath(valuesOf(file));
    return siblings.extend(
        createRequest.claim(values.put(FileTable.SIZE, file.size())), valuesOf(file));
  }

  @Override
  public void release(JsonNode claim, boolean isSettled) {
    siblings.release(claim, isSettled);
  }

  @Override
  public StoredRecord create(JsonNode claim, Consumer<Boolean> inFlight) {
    StoredFile file = StoredFile.of(claim.path("values"), store);
    RecordWrites.Write write = prepare(file);
    ExistingRecordGuard.Before before = guard.beforeCreate();
    return finished(createRequest.send(claim, write, null, inFlight), before, file, claim);
  }

  @Override
  public Optional<StoredRecord> settle(JsonNode claim, LostReply loss) {
    StoredFile file = StoredFile.of(claim.path("values"), store);
    Optional<CreateRequest.Reply> reply =
        createRequest.repeat(claim, loss, () -> prepare(file), null);
    if (reply.isPresent()) {
      return Optional.of(finished(reply.get(), ExistingRecordGuard.Before.of(claim), file, claim));
    }
    if (!SiblingSearch.covers(claim)) {
      throw createRequest.doubt(loss, valuesOf(file), "No idempotency key could tell.");
    }
    Optional<StoredRecord> found =
        siblings.find(claim, loss, listed -> isUnfinished(listed) || hasBytesOf(listed, file));
    if (found.filter(this::isUnfinished).isPresent()) {
      // The steps that send its bytes need the lost reply.
      discard(found.get().resultId(), file);
      return Optional.empty();
    }
    return found.map(
        listed ->
            Uploads.checked(
                this, recordOf(listed.resultId(), Json.read(listed.json()), file), claim));
  }

  /**
   * Reads a file's size and hash again. Whatever the API does not report is assumed to be
   * unchanged.
   */
  @Override
  public @Nullable StoredRecord read(StoredRecord stored, boolean exact) {
    if (stored.json().isEmpty()) {
      return null;
    }
    ObjectNode file = (ObjectNode) Json.read(stored.json());
    RecordReads.Reading reading = files.reads().read(stored.resultId(), inPath(file));
    if (reading.outcome() == RecordReads.Outcome.GONE
        || reading.outcome() == RecordReads.Outcome.NOT_FOUND) {
      return null;
    }
    JsonNode row =
        requireNonNullElse(
            (files.isDescribed() ? reading.requireAnswer(files.api().client()) : reading).row(),
            Json.object());
    facts.sizeOf(row).ifPresent(size -> file.put(FileTable.SIZE, size));
    hashOf(stored, row, exact)
        .ifPresent(hash -> file.put(FileTable.SHA256, hash.toLowerCase(Locale.ROOT)));
    return new StoredRecord(stored.resultId(), Json.write(file));
  }

  @Override
  public StoredRecord update(StoredRecord record, ObjectNode values) {
    throw FileTable.cannotChange("changed there");
  }

  @Override
  public void delete(StoredRecord record) {
    JsonNode file = Json.read(record.json());
    ObjectNode marked = inPath(file);
    Optional.ofNullable(file.get(ExistingRecordGuard.MARK))
        .ifPresent(mark -> marked.set(ExistingRecordGuard.MARK, mark));
    guard.beforeDelete(record.resultId(), marked);
    if (!files.definition().can(Operation.DELETE)) {
      throw new RejectedException(
          new Rejection(StatusCodes.CANNOT_CHANGE, "the project gives no path for one file"));
    }
    files.writes().delete(record.resultId(), marked);
    siblings.forget();
  }

  /** Makes the steps after a create, and checks the size and hash where the API reports them. */
  private StoredRecord finished(
      CreateRequest.Reply reply,
      ExistingRecordGuard.Before before,
      StoredFile file,
      JsonNode claim) {
    JsonNode row =
        reply.row() != null
            ? reply.row()
            : Json.read(siblings.confirm(claim, reply.response()).json());
    String id = files.requireId(row);
    Call call = reply.write().call();
    try {
      files
          .writes()
          .finish(
              call,
              files.withId(id, reply.write().values()).set("created", reply.record()),
              file,
              () -> {});
    } catch (RejectedException refusal) {
      discard(id, file);
      throw refusal;
    }
    if (!call.steps().then().isEmpty() || (!facts.areIn(row) && !warned.get())) {
      row = requireNonNullElse(files.reads().read(id, valuesOf(file)).row(), row);
    }
    if (!facts.areIn(row) && !warned.getAndSet(true)) {
      files
          .api()
          .client()
          .endpoint()
          .userChannel()
          .notes()
          .accept(
              route.path()
                  + " tells neither size nor hash of a file, so uploads are not checked. If it does, name their paths with \"size:\" or \"sha256:\".");
    }
    siblings.taken(valuesOf(file), id);
    StoredRecord upload = recordOf(id, row, file);
    return Uploads.checked(
        this,
        reply.row() == null ? upload : guard.examine(upload, valuesOf(file), reply, before),
        claim);
  }

  private void discard(String id, StoredFile file) {
    try {
      files.writes().delete(id, valuesOf(file));
      siblings.removed(valuesOf(file), id);
    } catch (RejectedException e) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.IN_DOUBT,
              "an unfinished upload could not be deleted again: \"" + id + "\"",
              e.rejection().subject()));
    }
  }

  /** Returns whether a file has been created, and its bytes are still to come in a later step. */
  private boolean isUnfinished(StoredRecord listed) {
    return files.columnNames().contains(FileTable.SIZE) && !facts.areIn(Json.read(listed.json()));
  }

  /** Somebody else may have added a file that looks the same in the list. */
  private boolean hasBytesOf(StoredRecord listed, StoredFile file) {
    JsonNode row = Json.read(listed.json());
    return hashOf(listed, row, true).map(file.sha256()::equalsIgnoreCase).orElse(true);
  }

  /** Returns the hash that the API reports, or else see {@link Uploads#hashOf}. */
  private Optional<String> hashOf(StoredRecord stored, JsonNode row, boolean exact) {
    return facts
        .hashOf(row)
        .or(
            () ->
                Optional.ofNullable(
                    Uploads.hashOf(
                        stored,
                        exact && files.definition().can(Operation.DOWNLOAD),
                        () -> files.reads().download(row))));
  }

  private StoredRecord recordOf(String id, JsonNode row, StoredFile file) {
    String name = files.isDescribed() ? row.path(FileTable.NAME).asText(file.name()) : file.name();
    return FileTable.storedRecord(
        id, file.parent(), name, facts.sizeOf(row).orElse(-1L), facts.hashOf(row).orElse(null));
  }

  private RecordWrites.Write prepare(StoredFile file) {
    return files.writes().prepare(Operation.CREATE, valuesOf(file), () -> null, file);
  }

  private ObjectNode valuesOf(StoredFile file) {
    return inPath(
            Json.object().put(FileTable.PARENT, file.parent()).put(FileTable.NAME, file.name()))
        .put(FileTable.CONTENT_TYPE, file.contentType())
        .put(FileTable.SIZE, file.size())
        .put(FileTable.SHA256, file.sha256());
  }

  /** A path with no definition may call the parent anything. */
  private ObjectNode inPath(JsonNode file) {
    JsonNode parent = files.api().key(file.path(FileTable.PARENT).asText());
    ObjectNode values = Json.object().set(FileTable.PARENT, parent);
    route.placeholders().forEach(name -> values.set(name, parent));
    return values.set(FileTable.NAME, file.path(FileTable.NAME));
  }
}
