package dev.layover.connector.http.rest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.http.rest.table.FieldSpellings;
import dev.layover.connector.http.rest.table.RecordReads;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.connector.http.rest.table.Route;
import dev.layover.run.StoppedException;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Operation;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.JsonValues;
import dev.layover.spi.schema.Table;
import dev.layover.text.Json;
import dev.layover.text.JsonPaths;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Reads single records of one table, gives them the columns that the project writes, and compares
 * two readings of a record. Thread-safe.
 */
final class RestRecordReader {
  /**
   * A member of a record's JSON that lists the fields which the API never showed. They are assumed
   * to be as they were sent.
   */
  private static final String ASSUMED = "layover:assumed";

  private final RestTable table;
  private final Route route;
  private final ExistingRecordGuard guard;
  private final ItemPath itemPath;
  private final AutomaticFields automaticFields;

  private final Set<String> writtenColumns = ConcurrentHashMap.newKeySet();
  private final EmbeddedFields embedded = new EmbeddedFields(writtenColumns);

  /** The written columns whose names are JSON paths, such as {@code due.date}. */
  private final Set<String> nestedColumns = ConcurrentHashMap.newKeySet();

  RestRecordReader(RestTable table, ExistingRecordGuard guard) {
    this.table = table;
    this.guard = guard;
    route = table.route();
    itemPath = new ItemPath(table);
    automaticFields = new AutomaticFields(table);
  }

  AutomaticFields automaticFields() {
    return automaticFields;
  }

  void addColumns(Table written) {
    for (Column column : written.columns()) {
      if (writtenColumns.add(column.name()) && column.name().matches(".*[.\\[].*")) {
        nestedColumns.add(column.name());
      }
    }
  }

  Set<String> nestedColumns() {
    return nestedColumns;
  }

  /** Returns whether a record that the list has shown can also be read by its id alone. */
  boolean isReadable(StoredRecord listed) {
    List<Call> read = table.definition().calls(Operation.READ);
    return !read.isEmpty()
        && table
            .definition()
            .id()
            .containsAll(
                table.columnsIn(read).stream().filter(table.columnNames()::contains).toList())
        && itemPath.shows(listed.resultId(), Json.read(listed.json()));
  }

  /** Returns whether the record may hold a column's value where Layover cannot read it. */
  boolean mayHide(JsonNode record, String column) {
    return table.isDescribed() ? !record.has(column) : embedded.mayHide(record, column);
  }

  /** Reads a record that is being written, with only the members that the API shows. */
  ObjectNode readAsShown(StoredRecord stored) {
    JsonNode earlierJson = Json.read(stored.json());
    RecordReads.Reading reading =
        requireAnswer(itemPath.get(stored.resultId(), earlierJson), earlierJson);
    if (shownIn(reading, earlierJson) == null) {
      throw gone(stored.resultId());
    }
    return requireNonNull(reading.record());
  }

  /** Reads a record that has just been given these values. */
  ObjectNode readAfterWrite(String id, ObjectNode values) {
    StoredRecord after = read(new StoredRecord(id, Json.write(values)), true);
    if (after == null) {
      throw gone(id);
    }
    return (ObjectNode) Json.read(after.json());
  }

  /** Returns a new record that its list has shown, as it shows when it is read. */
  StoredRecord whole(StoredRecord listed, JsonNode sent) {
    ObjectNode row = (ObjectNode) Json.read(listed.json());
    boolean isAsSent =
        sent.properties().stream()
            .allMatch(
                field ->
                    !row.has(field.getKey())
                        || field.getValue().isNull()
                        || JsonValues.same(field.getValue(), row.get(field.getKey())));
    return isAsSent && !table.definition().can(Operation.READ)
        ? listed
        : requireNonNullElse(
            readIfPossible(
                new StoredRecord(listed.resultId(), Json.write(row.setAll((ObjectNode) sent)))),
            listed);
  }

  /** See {@link ItemPath#listsNothing}. */
  boolean listsNothing(StoredRecord sought) {
    return itemPath.listsNothing(Json.read(sought.json()));
  }

  private static RejectedException gone(String id) {
    return new RejectedException(
        new Rejection(
            StatusCodes.RECORD_MISSING,
            "its record went while it was being updated: \"" + id + "\""));
  }

  private RecordReads.Reading requireAnswer(RecordReads.Reading reading, JsonNode inPath) {
    boolean hasNoPath = reading.outcome() == RecordReads.Outcome.NO_WAY;
    if (hasNoPath || itemPath.isDoubtful(reading, inPath)) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.CANNOT_CHANGE,
              "its record cannot be read, so others' edits would not show",
              "Give the path of one record with \"item:\"."
                  + (hasNoPath
                      ? ""
                      : " The present one has answered only 404. If it is right and the record is gone, set result_id to null.")));
    }
    return reading;
  }

  private @Nullable ObjectNode shownIn(RecordReads.Reading reading, JsonNode earlierJson) {
    ObjectNode row = reading.requireAnswer(table.api().client()).row();
    if (row == null) {
      return null;
    }
    automaticFields.examine(row);
    return flatten(row, earlierJson);
  }

  /** Reads a record again. Returns null if the API does not have it. See {@code Resource#read}. */
  @Nullable StoredRecord read(StoredRecord stored, boolean exact) {
    JsonNode earlierJson = Json.read(stored.json());
    RecordReads.Reading reading = itemPath.get(stored.resultId(), earlierJson);
    if (exact) {
      requireAnswer(reading, earlierJson);
    }
    if (reading.outcome() == RecordReads.Outcome.NO_WAY) {
      return stored.json().isEmpty() ? null : stored;
    }
    ObjectNode record = shownIn(reading, earlierJson);
    if (record == null) {
      return null;
    }
    if (route.idOf(record) == null) {
      record.put(route.id(), stored.resultId());
    }
    if (earlierJson.has(ExistingRecordGuard.MARK)) {
      record.set(ExistingRecordGuard.MARK, earlierJson.get(ExistingRecordGuard.MARK));
    } else if (stored.json().isEmpty()) {
      guard.allowUpdates(stored.resultId(), record);
    }
    Set<String> assumed =
        earlierJson.path(ASSUMED).valueStream().map(JsonNode::asText).collect(Collectors.toSet());
    // Many APIs leave out the fields that are null.
    earlierJson.properties().stream()
        .map(Map.Entry::getKey)
        .filter(name -> !record.has(name) && writtenColumns.contains(name))
        .filter(name -> !assumed.contains(name) && !mayHide(record, name))
        .forEach(record::putNull);
    return new StoredRecord(stored.resultId(), Json.write(record));
  }

  /**
   * Returns the fields that someone has edited. A field that the record has gained counts too,
   * unless the earlier reading was incomplete.
   */
  List<String> edits(String earlier, String later) {
    JsonNode earlierJson = Json.read(earlier);
    JsonNode laterJson = Json.read(later);
    boolean showsActivity = AutomaticFields.hasActivityField(laterJson);
    Stream<String> gained =
        earlierJson.has(ASSUMED) || earlier.isEmpty()
            ? Stream.empty()
            : laterJson.properties().stream()
                .filter(field -> !earlierJson.has(field.getKey()) && !isBlank(field.getValue()))
                // The reply to a create may lack totals and flags that a read shows. Had someone
                // set one, the time of change would have moved.
                .filter(field -> !(showsActivity && isZeroOrFalse(field.getValue())))
                .map(Map.Entry::getKey);
    return Stream.concat(
            StoredRecord.differences(earlier, later).stream()
                .filter(name -> !JsonValues.same(earlierJson.get(name), laterJson.get(name))),
            gained)
        .filter(name -> !name.equals(FieldSpellings.DEFAULTS))
        .filter(name -> !embedded.isIdOfSameObject(name, earlierJson, laterJson))
        .filter(name -> automaticFields.showsEdit(name, writtenColumns.contains(name)))
        .toList();
  }

  private static boolean isBlank(JsonNode value) {
    return value.isEmpty() && value.asText("").isEmpty();
  }

  private static boolean isZeroOrFalse(JsonNode value) {
    return value.isNumber() ? value.decimalValue().signum() == 0 : value.equals(BooleanNode.FALSE);
  }

  /** Returns a record from a list, with the values of its path. */
  ObjectNode listed(String id, JsonNode record, JsonNode inPath) {
    ObjectNode flat = flatten(record.deepCopy(), inPath);
    guard.allowUpdates(id, flat);
    return flat;
  }

  /**
   * Returns a newly created record. It is read back if the reply left out a value that was sent, or
   * may not show the time of change as a read does.
   */
  StoredRecord complete(ObjectNode record, JsonNode sent) {
    flatten(record, sent);
    List<String> omitted =
        sent.properties().stream()
            .map(Map.Entry::getKey)
            .filter(
                name ->
                    !record.has(name)
                        || (table.isDescribed()
                            && record.get(name).isNull()
                            && sent.hasNonNull(name)))
            .toList();
    boolean isIdAlone = table.isDescribed() && record.size() == 1;
    omitted.forEach(name -> record.set(name, sent.get(name)));
    StoredRecord reported =
        new StoredRecord(requireNonNull(route.idOf(record)), Json.write(record));
    boolean showsAllSent = !isIdAlone && omitted.stream().noneMatch(sent::hasNonNull);
    if (showsAllSent && !automaticFields.needsReading(record)) {
      automaticFields.examine(record);
      return reported;
    }
    // Only the whole record shows which values the API dropped, and later which fields others have
    // added.
    StoredRecord whole = readIfPossible(reported);
    if (whole == null
        && table.isDescribed()
        && !table.definition().id().isEmpty()
        && isGone(reported)) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.NOT_STORED, "the destination accepted it, and does not show it"));
    }
    automaticFields.compare(record, whole == null ? record : Json.read(whole.json()));
    if (whole != null || showsAllSent) {
      return requireNonNullElse(whole, reported);
    }
    omitted.forEach(record.putArray(ASSUMED)::add);
    return new StoredRecord(reported.resultId(), Json.write(record));
  }

  private boolean isGone(StoredRecord record) {
    return itemPath.get(record.resultId(), Json.read(record.json())).outcome()
        == RecordReads.Outcome.GONE;
  }

  /** Reads a new record. A failure must not fail its row, which would then be sent again. */
  @Nullable StoredRecord readIfPossible(StoredRecord created) {
    try {
      return read(created, true);
    } catch (RejectedException | StoppedException e) {
      LoggerFactory.getLogger(RestRecordReader.class)
          .info("A new record cannot be read: {}", e.getMessage());
      return null;
    }
  }

  /**
   * Copies a record's nested values, the ids that it shows as objects, and the values in its path,
   * to members named after their columns.
   */
  private ObjectNode flatten(ObjectNode record, JsonNode inPath) {
    if (table.isDescribed()) {
      return record;
    }
    nestedColumns.stream()
        .filter(name -> !JsonPaths.at(record, name).isMissingNode())
        .forEach(name -> record.set(name, JsonPaths.at(record, name)));
    route.placeholders().stream()
        .filter(inPath::has)
        .forEach(name -> record.set(name, inPath.get(name)));
    embedded.addIds(record, inPath);
    if (record.size() > 1 + route.placeholders().size()) {
      table.api().noteId(record.path(route.id()));
    }
    return record;
  }
}
