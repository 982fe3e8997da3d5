package dev.layover.connector.http.rest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.call.RecordIndex;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.connector.http.rest.table.Route;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.JsonValues;
import dev.layover.text.Json;
import dev.layover.text.JsonPaths;
import dev.layover.text.Messages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a create whose reply was lost has made a record, by the record's marker field
 * or by the id that the row gave it. Thread-safe.
 */
final class LostCreateSearch {
  /** The words in the names of fields by which a list may hide records unless it is asked. */
  private static final Pattern STATE =
      Pattern.compile(
          "(?i)status|state|closed|open|archived|active|enabled|disabled|deleted|published|draft|hidden|locked|completed|resolved");

  private final RestTable table;
  private final Route route;
  private final RestRecordReader reader;
  private final RestRecordSearch search;

  /** Whether a search by marker has been shown to find a record that exists. */
  private volatile boolean findsMarkers;

  private volatile @Nullable JsonNode lastCreated;

  LostCreateSearch(RestTable table, RestRecordReader reader, RestRecordSearch search) {
    this.table = table;
    route = table.route();
    this.reader = reader;
    this.search = search;
  }

  /** Remembers the values of a record that certainly exists, to test the search with. */
  void noteCreated(JsonNode values) {
    lastCreated = values;
  }

  /**
   * Returns the claim's record, or empty if it was not created. The claim must have a marker or an
   * id. See {@code Resource#settle}.
   */
  Optional<StoredRecord> find(JsonNode claim, LostReply loss) {
    ObjectNode values = (ObjectNode) claim.path("values");
    Optional<String> marker = route.get("marker").filter(values::has);
    Supplier<Optional<StoredRecord>> lookUp =
        () -> marker.isPresent() ? byMarker(marker.get(), values, loss) : byId(values);
    Optional<StoredRecord> record =
        table
            .api()
            .client()
            .awaitRecord(loss, () -> orDoubt(lookUp, loss))
            .or(() -> marker.flatMap(name -> orDoubt(() -> amongHidden(name, values, loss), loss)));
    // Unless Layover generated the marker, somebody else's record may have the same one.
    if (record.isPresent() && !claim.path("marked").asBoolean() && !agrees(record.get(), values)) {
      throw loss.doubt(
          "Record "
              + record.get().resultId()
              + " has its "
              + marker.orElse(route.id())
              + ", but other values.");
    }
    return record;
  }

  private static Optional<StoredRecord> orDoubt(
      Supplier<Optional<StoredRecord>> search, LostReply loss) {
    try {
      return search.get();
    } catch (RejectedException e) {
      throw e.rejection().code().equals(StatusCodes.IN_DOUBT)
          ? e
          : loss.doubt("It cannot be looked for: " + e.rejection().subject());
    }
  }

  private Optional<StoredRecord> byId(ObjectNode values) {
    String inPath =
        Json.write(table.isDescribed() ? values : values.deepCopy().retain(route.placeholders()));
    StoredRecord sought = new StoredRecord(requireNonNull(table.givenId(values)), inPath);
    try {
      return Optional.ofNullable(reader.read(sought, true));
    } catch (RejectedException e) {
      // No path can have shown a record before the first is created.
      if (reader.listsNothing(sought)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private Optional<StoredRecord> byMarker(String marker, ObjectNode values, LostReply loss) {
    List<StoredRecord> records = search.search(values, only(marker, values), false);
    if (records.size() > 1) {
      throw loss.doubt("Several records have its " + marker + ".");
    }
    return records.isEmpty() && !findsMarkers
        ? doubleCheck(marker, values, loss)
        : records.stream().findFirst();
  }

  /**
   * Confirms a search that found nothing. An API may drop the marker, so the search is trusted only
   * once it has found another record. Until then the whole list is read.
   */
  private Optional<StoredRecord> doubleCheck(String marker, ObjectNode values, LostReply loss) {
    JsonNode existing = lastCreated;
    findsMarkers =
        existing != null && !search.search(existing, only(marker, existing), false).isEmpty();
    if (findsMarkers) {
      return Optional.empty();
    }
    List<StoredRecord> matches = new ArrayList<>();
    AtomicBoolean anyRecord = new AtomicBoolean(existing != null);
    AtomicBoolean anyMarker = new AtomicBoolean();
    search.list(
        values,
        Json.object(),
        List.of(marker),
        record -> {
          anyRecord.set(true);
          if (Json.text(JsonPaths.field(Json.read(record.json()), marker)) != null) {
            anyMarker.set(true);
          }
          if (RecordIndex.has(record, only(marker, values), false)) {
            matches.add(record);
          }
          return matches.isEmpty();
        });
    if (anyRecord.get() && !anyMarker.get()) {
      throw loss.doubt("No record shows a " + marker + ", so the API may not keep that marker.");
    }
    return matches.stream().findFirst();
  }

  /**
   * Confirms a search that found nothing, for a row with a state. Many lists hide closed or
   * archived records, so a search counts only if the same search shows some record in the row's
   * state.
   */
  private Optional<StoredRecord> amongHidden(String marker, ObjectNode values, LostReply loss) {
    ObjectNode state = Json.object();
    values.properties().stream()
        .filter(field -> isState(field.getKey()) && !field.getKey().equals(marker))
        .filter(field -> field.getValue().isValueNode() && !field.getValue().isNull())
        .forEach(field -> state.set(field.getKey(), field.getValue()));
    if (state.isEmpty() || firstListed(values, Json.object(), state).isPresent()) {
      return Optional.empty();
    }
    ObjectNode marked = only(marker, values);
    Optional<StoredRecord> record = firstListed(values, state.deepCopy().setAll(marked), marked);
    if (record.isEmpty() && firstListed(values, state, state).isEmpty()) {
      throw loss.doubt(
          "The list shows no record with its "
              + Messages.list(state.properties().stream().map(Map.Entry::getKey).toList())
              + ", so it may hide this one too.");
    }
    return record;
  }

  private static boolean isState(String field) {
    return Stream.of(StringUtils.splitByCharacterTypeCamelCase(field))
        .anyMatch(STATE.asMatchPredicate());
  }

  /** Returns the first record with the wanted values in the list that a query gives. */
  private Optional<StoredRecord> firstListed(JsonNode inPath, ObjectNode query, ObjectNode wanted) {
    List<StoredRecord> matches = new ArrayList<>();
    search.list(
        inPath,
        query,
        wanted.properties().stream().map(Map.Entry::getKey).toList(),
        record -> !(RecordIndex.has(record, wanted, false) && matches.add(record)));
    return matches.stream().findFirst();
  }

  /** Returns whether the record has the values that were sent, in every field that it shows. */
  private boolean agrees(StoredRecord record, ObjectNode sent) {
    JsonNode stored = Json.read(record.json());
    return sent.properties().stream()
        .allMatch(
            field ->
                !stored.has(field.getKey())
                    || (table.isDescribed() && field.getValue().isNull())
                    || JsonValues.same(field.getValue(), stored.get(field.getKey())));
  }

  private static ObjectNode only(String field, JsonNode values) {
    return Json.object().set(field, values.get(field));
  }
}
