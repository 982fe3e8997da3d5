package dev.layover.connector.http.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.call.Resource;
import dev.layover.connector.http.rest.table.RecordWrites;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.connector.http.rest.table.Route;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Operation;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.ReferringColumns;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Table;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates, updates and deletes the records of one table of a REST API. Thread-safe. */
final class RestRecords implements Resource {
  private final RestTable table;
  private final Route route;
  private final CreateRequest createRequest;
  private final ExistingRecordGuard guard;
  private final RestRecordReader reader;
  private final RestRecordSearch search;
  private final LostCreateSearch lostCreates;
  private final SiblingSearch siblings;
  private final CreateSteps steps;
  private final UsualComments comments;

  RestRecords(RestTable table) {
    this.table = table;
    route = table.route();
    createRequest = new CreateRequest(table);
    guard = new ExistingRecordGuard(table.api().client(), route);
    reader = new RestRecordReader(table, guard);
    search = new RestRecordSearch(table, reader, this);
    lostCreates = new LostCreateSearch(table, reader, search);
    siblings = new SiblingSearch(table, table.definition().identify());
    steps = new CreateSteps(table, reader, siblings, guard);
    comments = new UsualComments(table, reader.automaticFields());
  }

  /** Registers the columns that the project writes. */
  void addColumns(Table written) {
    reader.addColumns(written);
  }

  @Override
  public Table table() {
    return table.forWriting();
  }

  @Override
  public JsonNode key(String resultId) {
    return table.api().key(resultId);
  }

  /** Fills the marker field with a unique value, unless the row has a value for it. */
  @Override
  public ObjectNode claim(ObjectNode values) {
    table.writes().requirePath(withFallbacks(values));
    Optional<String> marker =
        route.get("marker").filter(name -> Json.text(values.get(name)) == null);
    marker.ifPresent(name -> values.put(name, "layover-" + UUID.randomUUID()));
    ObjectNode claim = createRequest.claim(values);
    if (route.get("marker").isPresent()) {
      claim.put("marked", marker.isPresent());
    }
    return table.givenId(values) == null ? siblings.extend(claim, values) : claim;
  }

  @Override
  public void release(JsonNode claim, boolean isSettled) {
    siblings.release(claim, isSettled);
  }

  @Override
  public StoredRecord create(JsonNode claim, Consumer<Boolean> inFlight) {
    JsonNode values = claim.path("values");
    RecordWrites.Write write = prepare(values);
    ExistingRecordGuard.Before before = guard.beforeCreate();
    StoredRecord record =
        accept(createRequest.send(claim, write, table.givenId(values), inFlight), claim, before);
    lostCreates.noteCreated(values);
    return record;
  }

  @Override
  public Optional<StoredRecord> settle(JsonNode claim, LostReply loss) {
    ObjectNode values = (ObjectNode) claim.path("values");
    String givenId = table.givenId(values);
    Optional<CreateRequest.Reply> repeated =
        createRequest.repeat(claim, loss, () -> prepare(values), givenId);
    if (repeated.isPresent()) {
      return Optional.of(accept(repeated.get(), claim, ExistingRecordGuard.Before.of(claim)));
    }
    boolean isMarked = givenId != null || route.get("marker").filter(values::has).isPresent();
    if (!isMarked && !SiblingSearch.covers(claim)) {
      throw createRequest.doubt(
          loss,
          values,
          table.isDescribed()
              ? "The definition has no \"identify:\" for it, or its list could not be read."
              : "The project names no marker, and no idempotency key could tell.");
    }
    return (isMarked
            ? lostCreates.find(claim, loss)
            : siblings
                .findRecord(claim, loss, withFallbacks(values))
                .map(listed -> reader.whole(listed, withFallbacks(values))))
        .map(found -> completed(steps.resume(found, withFallbacks(values), loss), values));
  }

  @Override
  public @Nullable StoredRecord read(StoredRecord stored, boolean exact) {
    return reader.read(stored, exact);
  }

  @Override
  public StoredRecord tweak(StoredRecord record, ObjectNode values, List<String> mapped) {
    guard.requireUpdatable(record);
    JsonNode current = Json.read(record.json());
    List<String> hidden = namesOf(values).filter(name -> reader.mayHide(current, name)).toList();
    if (!hidden.isEmpty()) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.CANNOT_CHANGE,
              (table.isDescribed()
                      ? "the definition does not say how to read a field"
                      : "the API shows a field under another name")
                  + ", so others' edits would not show: \""
                  + Messages.list(hidden)
                  + "\"",
              "Change it in the application, and take the edit back in staging."));
    }
    return update(record, values);
  }

  @Override
  public StoredRecord update(StoredRecord record, ObjectNode values) {
    requireChangeable(values);
    ObjectNode current = (ObjectNode) Json.read(record.json());
    new RecordUpdate(table, reader).send(record, table.spellings().forUpdate(values, current));
    ObjectNode after = reader.readAfterWrite(record.resultId(), current.setAll(values));
    // The application ignores such a value, and gets there once the records that it comes from are
    // written.
    table.definition().derived().stream()
        .filter(values::has)
        .forEach(column -> after.set(column, values.get(column)));
    siblings.taken(after, record.resultId());
    return search.remember(
        new StoredRecord(
            record.resultId(), Json.write(table.spellings().hidingDefaults(after, values))));
  }

  @Override
  public void delete(StoredRecord record) {
    if (table.definition().goesWithParent()) {
      return;
    }
    JsonNode json = Json.read(record.json());
    requireNothingUnder(table.withId(record.resultId(), json));
    guard.beforeDelete(record.resultId(), json);
    table.writes().delete(record.resultId(), json);
    siblings.forget();
    search.forget(record.resultId());
  }

  @Override
  public List<StoredRecord> find(ObjectNode values, boolean ignoreCase) {
    return search.find(values, ignoreCase);
  }

  @Override
  public boolean isIncidental() {
    return table.definition().isIncidental();
  }

  @Override
  public List<String> edits(String earlier, String later) {
    return reader.edits(earlier, later);
  }

  @Override
  public List<String> activityFields(String record) {
    return reader.automaticFields().activityIn(Json.read(record));
  }

  @Override
  public Optional<Rejection> hiddenComments(StoredRecord record, List<ReferringColumns> children) {
    return comments.ifHidden(table.withId(record.resultId(), Json.read(record.json())), children);
  }

  @Override
  public boolean mayShowActivity() {
    return reader.automaticFields().mayShowActivity();
  }

  private void requireChangeable(ObjectNode values) {
    if (!table.definition().can(Operation.UPDATE)) {
      throw table.writes().cannot(Operation.UPDATE);
    }
    for (String name : namesOf(values).toList()) {
      boolean isInPath = name.equals(route.id()) || route.placeholders().contains(name);
      if (isInPath || !table.spellings().isUpdatable(name)) {
        throw new RejectedException(
            new Rejection(
                StatusCodes.CANNOT_CHANGE,
                name
                    + (isInPath
                        ? " is in its record's path, and cannot be changed"
                        : " cannot be changed once its record exists"),
                "To create the record anew, set result_id to null."));
      }
    }
  }

  /** An application deletes what belongs to a record with it. Layover's own have gone by now. */
  private void requireNothingUnder(ObjectNode values) {
    comments.requireNone(values);
    JsonNode parent = Json.object().set(FileTable.PARENT, values.get("id"));
    if (table
        .files()
        .filter(
            files ->
                files.definition().calls(Operation.LIST).stream()
                    .anyMatch(list -> files.reads().listsAny(list, parent)))
        .isPresent()) {
      throw new RejectedException(ReferringColumns.referredBy("files"));
    }
    for (Call list :
        table
            .definition()
            .call(Operation.DELETE)
            .map(call -> call.steps().unless())
            .orElse(List.of())) {
      if (table.reads().listsAny(list, values)) {
        throw new RejectedException(ReferringColumns.referredBy(list.path()));
      }
    }
  }

  private StoredRecord accept(
      CreateRequest.Reply reply, JsonNode claim, ExistingRecordGuard.Before before) {
    JsonNode values = claim.path("values");
    ObjectNode sent = withFallbacks(values);
    ObjectNode row = reply.row();
    StoredRecord record =
        row == null
            ? reader.whole(siblings.confirm(claim, reply.response()), sent)
            : guard.examine(reader.complete(row, sent), sent, reply, before);
    if (table.isDescribed() && !record.json().contains(ExistingRecordGuard.MARK)) {
      table.newIds().add(record.resultId());
    }
    return completed(steps.make(record, reply.write().values(), reply.record()), values);
  }

  private StoredRecord completed(StoredRecord record, JsonNode values) {
    if (!table.isDescribed()) {
      return search.remember(record);
    }
    siblings.taken(values, record.resultId());
    table.listedIds().add(record.resultId());
    return search.remember(
        new StoredRecord(
            record.resultId(),
            Json.write(
                table.spellings().hidingDefaults((ObjectNode) Json.read(record.json()), values))));
  }

  private RecordWrites.Write prepare(JsonNode values) {
    ObjectNode sent = withFallbacks(values);
    return table
        .writes()
        .prepare(
            Operation.CREATE,
            sent,
            () -> table.spellings().written(Json.object(), sent, sent, true),
            null);
  }

  private ObjectNode withFallbacks(JsonNode values) {
    return table.spellings().withFallbacks(values, table.columnNames());
  }

  private static Stream<String> namesOf(JsonNode values) {
    return values.properties().stream().map(Map.Entry::getKey);
  }
}
