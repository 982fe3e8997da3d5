package dev.layover.connector.http.rest.table;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.http.ApiClient;
import dev.layover.connector.http.ApiRequest;
import dev.layover.connector.http.ApiResponse;
import dev.layover.run.RefusedException;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Operation;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.StatusCodes;
import dev.layover.text.Jq;
import dev.layover.text.Json;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one table's records, singly or as lists, and gives them as rows. Thread-safe. */
public final class RecordReads {
  /** What came of asking for one record. */
  public enum Outcome {
    FOUND,
    /** The answer was 404, which a wrong path gives too. */
    NOT_FOUND,
    GONE,
    /** The API cannot be asked for one record, or not with the values at hand. */
    NO_WAY,
    FAILED
  }

  /**
   * One reading of a record.
   *
   * @param record the record as the API gave it; null unless it was found, as is {@code row}
   * @param failure the response, if the read failed
   */
  public record Reading(
      Outcome outcome,
      @Nullable ObjectNode row,
      @Nullable ObjectNode record,
      @Nullable ApiResponse failure) {
    static Reading of(Outcome outcome) {
      return new Reading(outcome, null, null, null);
    }

    /** Returns this reading, or stops the run if it failed. */
    public Reading requireAnswer(ApiClient client) {
      if (failure != null) {
        throw client.unreadable(failure);
      }
      return this;
    }
  }

  /** Receives each page of a list, and returns whether to read the next. */
  public interface Visitor {
    boolean visit(URI page, List<ObjectNode> rows);
  }

  /**
   * What to list.
   *
   * @param values those of the placeholders
   * @param query further parameters
   * @param wanted is given each row and its record, and picks those that are worth the further
   *     calls which a list makes for each
   */
  public record Listing(
      JsonNode values, JsonNode query, BiPredicate<ObjectNode, ObjectNode> wanted) {
    public static Listing of(JsonNode values) {
      return new Listing(values, Json.object(), (row, record) -> true);
    }
  }

  private final RestTable table;
  private final Requests requests;

  RecordReads(RestTable table, Requests requests) {
    this.table = table;
    this.requests = requests;
  }

  /** Returns the narrowest list that these values are enough to ask for. */
  public Optional<List<Call>> listFor(JsonNode values) {
    return Stream.of(Operation.FIND, Operation.LIST)
        .map(table.definition()::calls)
        .filter(
            calls ->
                !calls.isEmpty() && table.columnsIn(calls).stream().allMatch(values::hasNonNull))
        .findFirst();
  }

  /** Reads a record by its own call or, if the table has none, from its list. */
  public Reading read(String id, JsonNode context) {
    ObjectNode values = table.withId(id, context);
    Optional<Call> call = table.definition().call(Operation.READ);
    try {
      return call.isPresent() ? readAlone(call.get(), values) : readFromList(id, values);
    } catch (RejectedException e) {
      return switch (e.rejection().code()) {
        case StatusCodes.PARENT_MISSING -> Reading.of(Outcome.GONE);
        case StatusCodes.VALUE_WOULD_CHANGE -> Reading.of(Outcome.NO_WAY);
        default -> throw e;
      };
    }
  }

  /**
   * Passes on each row of some lists, once, until the receiver returns false. A list that does not
   * exist counts as empty if another does.
   *
   * @throws NoListException if none exists, or one may not be read
   */
  public void list(List<Call> calls, Listing listing, Predicate<ObjectNode> receiver) {
    Set<String> seen = new HashSet<>();
    Predicate<ObjectNode> isNew =
        row -> calls.size() == 1 || seen.add(String.valueOf(table.route().idOf(row)));
    AtomicBoolean goesOn = new AtomicBoolean(true);
    int absent = 0;
    for (int i = 0; i < calls.size() && goesOn.get(); i++) {
      try {
        walk(
            calls.get(i),
            listing,
            null,
            0,
            (page, rows) -> {
              goesOn.set(rows.stream().filter(isNew).allMatch(receiver));
              return goesOn.get();
            });
      } catch (NoListException e) {
        boolean isEmpty =
            Integer.toString(e.response().status())
                .equals(calls.get(i).settings().get(Call.EMPTY_ON));
        if (!isEmpty && (!e.response().isAbsent() || ++absent == calls.size())) {
          throw e;
        }
      }
    }
  }

  /**
   * Reads one list page by page.
   *
   * @param start the page to resume at, or null for the first
   * @param before the number of records on the pages before it
   */
  public void walk(Call call, Listing listing, @Nullable URI start, long before, Visitor visitor) {
    ObjectNode values = copyOf(listing.values());
    walkRecords(
        call,
        values,
        listing.query(),
        start,
        before,
        (page, records) ->
            visitor.visit(
                page,
                records.stream()
                    .flatMap(record -> listed(call, record, values, listing.wanted()).stream())
                    .toList()));
  }

  /** Returns whether a list exists and has any record. */
  public boolean listsAny(Call call, JsonNode values) {
    try {
      return !records(call, values).isEmpty();
    } catch (NoListException e) {
      return false;
    }
  }

  /** Returns a list's records as the API gives them, and not as rows. */
  public List<ObjectNode> records(Call call, JsonNode values) {
    return addRecords(call, values, new ArrayList<>());
  }

  /**
   * Adds the records that a call lists, so that the caller has those of the first pages if a later
   * one fails.
   */
  public List<ObjectNode> addRecords(Call call, JsonNode values, List<ObjectNode> all) {
    walkRecords(
        call,
        copyOf(values),
        Json.object(),
        null,
        0,
        (page, records) -> {
          all.addAll(records);
          return true;
        });
    return all;
  }

  /** Opens a file's bytes. */
  public InputStream download(JsonNode file) {
    Call call = table.definition().call(Operation.DOWNLOAD).orElseThrow();
    ObjectNode values = copyOf(file);
    requests.run(call.steps().before(), values, null).ifPresent(ApiResponse::orReject);
    return table.api().client().download(requests.build(call, values, null, null));
  }

  private Reading readAlone(Call call, ObjectNode values) {
    ApiResponse response =
        requests
            .run(call.steps().before(), values, null)
            .orElseGet(() -> requests.read(call, values));
    if (response.status() == 405) {
      return Reading.of(Outcome.NO_WAY);
    }
    JsonNode record = table.routeOf(call).recordIn(response.json());
    boolean isLeftOut =
        table.isDescribed() && response.isOk() && response.size() >= 0 && !record.isObject();
    if (response.isAbsent() || isLeftOut) {
      return Reading.of(response.status() == 410 ? Outcome.GONE : Outcome.NOT_FOUND);
    }
    if (!response.isOk() || !(record instanceof ObjectNode object)) {
      return new Reading(Outcome.FAILED, null, null, response);
    }
    return new Reading(
        Outcome.FOUND, table.row(call, withReplies(call, object, values), values), object, null);
  }

  private Reading readFromList(String id, ObjectNode values) {
    Optional<List<Call>> calls = listFor(values).filter(any -> table.isDescribed());
    if (calls.isEmpty()) {
      return Reading.of(Outcome.NO_WAY);
    }
    List<ObjectNode> records = new ArrayList<>();
    BiPredicate<ObjectNode, ObjectNode> isSought =
        (row, record) -> id.equals(table.route().idOf(row)) && records.add(record);
    List<ObjectNode> found = new ArrayList<>();
    try {
      list(calls.get(), new Listing(values, Json.object(), isSought), row -> !found.add(row));
    } catch (NoListException e) {
      return e.response().isAbsent()
          ? Reading.of(Outcome.GONE)
          : new Reading(Outcome.FAILED, null, null, e.response());
    }
    return found.isEmpty()
        ? Reading.of(Outcome.GONE)
        : new Reading(Outcome.FOUND, found.get(0), records.get(0), null);
  }

  private void walkRecords(
      Call call,
      ObjectNode values,
      JsonNode query,
      @Nullable URI start,
      long before,
      Visitor visitor) {
    requests
        .run(call.steps().before(), values, null)
        .ifPresent(
            refusal -> {
              throw new NoListException(refusal);
            });
    Route route = table.routeOf(call);
    if (call.hook() != null || call.is(Call.SINGLE)) {
      ApiResponse response = requests.read(call, values);
      if (!response.isOk()) {
        throw new NoListException(response);
      }
      JsonNode record = route.recordIn(response.json());
      if (call.hook() == null && route.idOf(record) == null) {
        throw new RefusedException(
            route.path()
                + ": its reply has no record where Layover looks.\nName the record's path with \"record:\".");
      }
      visitor.visit(
          response.request().uri(),
          expanded(
              call,
              call.hook() == null ? List.of(record) : response.json().valueStream().toList(),
              values));
      return;
    }
    ApiRequest request = requests.build(call, values, null, null);
    RestPager pager =
        new RestPager(
            table.api().client(),
            route,
            request.to(request.method(), Requests.withQuery(request.uri(), query)),
            table.isDescribed() && route.get("total").isPresent());
    pager.walk(
        requireNonNullElse(start, pager.first()),
        before,
        (page, records) -> visitor.visit(page, expanded(call, records, values)));
  }

  /** Applies a call's {@code each}. A plain value becomes a record with the member "value". */
  private static List<ObjectNode> expanded(Call call, List<JsonNode> records, JsonNode values) {
    Jq each = call.each();
    return records.stream()
        .flatMap(
            record ->
                each == null
                    ? Stream.of(record)
                    : FieldSpellings.evaluating(call.path(), () -> each.all(record, values))
                        .stream())
        .map(RecordReads::asRecord)
        .toList();
  }

  static ObjectNode asRecord(JsonNode item) {
    return item instanceof ObjectNode record ? record : Json.object().set("value", item);
  }

  private Optional<ObjectNode> listed(
      Call call, ObjectNode record, ObjectNode values, BiPredicate<ObjectNode, ObjectNode> wanted) {
    ObjectNode row = table.row(call, record, values);
    if (!wanted.test(row, record)) {
      return Optional.empty();
    }
    return Optional.of(
        call.steps().then().isEmpty()
            ? row
            : table.row(call, withReplies(call, record, values), values));
  }

  /** Makes the further calls for a record, and returns it with their replies under their names. */
  private ObjectNode withReplies(Call call, ObjectNode record, ObjectNode context) {
    List<Call> steps = call.steps().then();
    if (steps.isEmpty()) {
      return record;
    }
    ObjectNode values = copyOf(context).setAll(table.row(call, record, context));
    requests
        .run(steps, values, null)
        .ifPresent(
            refusal -> {
              throw table.api().client().unreadable(refusal);
            });
    return copyOf(record).setAll(values.retain(steps.stream().map(Call::name).toList()));
  }

  private static ObjectNode copyOf(JsonNode values) {
    ObjectNode copy = Json.object();
    values.forEachEntry(copy::set);
    return copy;
  }
}
