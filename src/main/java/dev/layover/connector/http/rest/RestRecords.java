package dev.layover.connector.http.rest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.Codes;
import dev.layover.connector.Column;
import dev.layover.connector.Held;
import dev.layover.connector.JsonValues;
import dev.layover.connector.Loss;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Rejection;
import dev.layover.connector.Table;
import dev.layover.connector.call.Index;
import dev.layover.connector.call.Resource;
import dev.layover.connector.http.Call;
import dev.layover.connector.http.Http;
import dev.layover.connector.http.Reply;
import dev.layover.connector.http.Site;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.text.Json;
import dev.layover.text.JsonPaths;
import dev.layover.text.Words;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The records at one path. */
final class RestRecords implements Resource {
  /**
   * In a record's JSON: the fields that a reply left out, and that are taken to be as they were
   * sent.
   */
  private static final String ASSUMED = "layover:assumed";

  private static final Pattern BOOKKEEPING =
      Pattern.compile(
          "(?i)_?(last_?)?(updated|modified)(_?(at|on|time|date))?|_?etag|_rev|_?links|.*_count");

  private static final Pattern NUMBER = Pattern.compile("0|-?[1-9]\\d{0,30}");

  private final Http http;
  private final Route route;
  private final AtomicBoolean quotesIds;
  private final Creation creation;
  private final Index index;

  /** The columns whose names are paths. */
  private final Set<String> nested = ConcurrentHashMap.newKeySet();

  private final Set<String> ours = ConcurrentHashMap.newKeySet();
  private volatile boolean ignoresQueries;
  private volatile boolean findsMarkers;
  private volatile @Nullable JsonNode lastSent;

  RestRecords(Http http, Route route, AtomicBoolean quotesIds) {
    this.http = http;
    this.route = route;
    this.quotesIds = quotesIds;
    creation = new Creation(http, route);
    index =
        new Index(
            this,
            (fields, receiver) ->
                list(
                    Json.object(),
                    Json.object(),
                    fields,
                    record -> {
                      receiver.accept(record);
                      return true;
                    }));
  }

  void know(Table table) {
    for (Column column : table.columns()) {
      if (ours.add(column.name()) && column.name().matches(".*[.\\[].*")) {
        nested.add(column.name());
      }
    }
  }

  @Override
  public Table table() {
    return route.table();
  }

  @Override
  public JsonNode key(String resultId) {
    return Json.read(!quotesIds.get() && isNumber(resultId) ? resultId : Json.write(resultId));
  }

  /** A marker field that the row does not fill gets a value that nothing else has. */
  @Override
  public ObjectNode claim(ObjectNode values) {
    route.collection(values);
    Optional<String> marker =
        route.get("marker").filter(name -> Json.text(values.get(name)) == null);
    marker.ifPresent(name -> values.put(name, "layover-" + UUID.randomUUID()));
    ObjectNode claim = creation.claim(values);
    return route.get("marker").isPresent() ? claim.put("marked", marker.isPresent()) : claim;
  }

  @Override
  public Held create(JsonNode claim, Consumer<Boolean> leaving) {
    JsonNode values = claim.path("values");
    Held held = held(creation.send(claim, call(values), route.idOf(values), leaving), values);
    lastSent = values;
    return index.note(held);
  }

  @Override
  public Optional<Held> settle(JsonNode claim, Loss loss) {
    ObjectNode values = (ObjectNode) claim.path("values");
    String givenId = route.idOf(values);
    Optional<ObjectNode> repeated = creation.repeat(claim, loss, () -> call(values), givenId);
    if (repeated.isPresent()) {
      return Optional.of(index.note(held(repeated.get(), values)));
    }
    Optional<String> marker = route.get("marker").filter(values::has);
    if (marker.isEmpty() && givenId == null) {
      throw creation.doubt(
          loss,
          route.collection(values),
          "The project names no marker, and no idempotency key could tell.");
    }
    Optional<Held> found =
        http.await(
            loss,
            () -> {
              try {
                return marker.isPresent()
                    ? marked(marker.get(), values, loss)
                    : Optional.ofNullable(
                        read(
                            new Held(
                                requireNonNull(givenId),
                                Json.write(values.deepCopy().retain(route.placeholders()))),
                            true));
              } catch (RejectedException e) {
                throw e.rejection().code().equals(Codes.IN_DOUBT)
                    ? e
                    : loss.doubt("It cannot be looked for: " + e.rejection().subject());
              }
            });
    // A value of the row's own may be somebody else's record's too.
    if (found.isPresent()
        && !claim.path("marked").asBoolean()
        && !values.properties().stream()
            .allMatch(
                field -> {
                  JsonNode there = Json.read(found.get().json()).get(field.getKey());
                  return there == null || JsonValues.same(field.getValue(), there);
                })) {
      throw loss.doubt(
          "Record "
              + found.get().resultId()
              + " has its "
              + marker.orElse(route.id())
              + ", but other values.");
    }
    return found.map(index::note);
  }

  @Override
  public @Nullable Held read(Held known, boolean exact) {
    JsonNode was = Json.read(known.json());
    Optional<String> path = route.item(known.resultId(), was);
    Reply reply = path.map(item -> http.read(Call.get(http.site().at(item)))).orElse(null);
    if (reply == null || reply.status() == 405) {
      if (exact) {
        throw new RejectedException(
            new Rejection(
                Codes.CANNOT_CHANGE,
                "its record cannot be read, so others' edits would not show",
                "Give the path of one record with \"item:\"."));
      }
      return known.json().isEmpty() ? null : known;
    }
    if (reply.isAbsent()) {
      return null;
    }
    if (!reply.isOk() || !(route.recordIn(reply.json()) instanceof ObjectNode record)) {
      throw http.unreadable(reply);
    }
    flatten(record, was);
    if (route.idOf(record) == null) {
      record.put(route.id(), known.resultId());
    }
    if (was.has(Creation.EARLIER)) {
      record.put(Creation.EARLIER, true);
    }
    Set<String> assumed =
        was.path(ASSUMED).valueStream().map(JsonNode::asText).collect(Collectors.toSet());
    was.properties().stream()
        .map(Map.Entry::getKey)
        .filter(name -> !record.has(name) && ours.contains(name) && !assumed.contains(name))
        .forEach(record::putNull);
    return new Held(known.resultId(), Json.write(record));
  }

  @Override
  public Held update(Held record, ObjectNode values) {
    ObjectNode now = (ObjectNode) Json.read(record.json());
    Stream.concat(route.placeholders().stream(), Stream.of(route.id()))
        .filter(values::has)
        .findFirst()
        .ifPresent(
            name -> {
              throw new RejectedException(
                  new Rejection(
                      Codes.CANNOT_CHANGE,
                      name + " is in its record's path, and cannot be changed",
                      "To create the record anew, set result_id to null."));
            });
    String method = route.get("update_method", "patch").toUpperCase(Locale.ROOT);
    ObjectNode base = now.deepCopy().without(nested);
    base.remove(Creation.EARLIER);
    if (!method.equals("PUT")) {
      // Many servers replace a nested object whole, so its other members go along.
      base.retain(
          values.properties().stream()
              .map(Map.Entry::getKey)
              .filter(nested::contains)
              .map(name -> JsonPaths.plain(name).replaceFirst("\\..*", ""))
              .toList());
    }
    Reply reply =
        http.write(Call.json(method, itemOf(record), route.body(base, values))).orReject();
    if (Reply.saysNo(reply.json()) && route.idOf(route.recordIn(reply.json())) == null) {
      throw reply.refusal();
    }
    Held after = read(new Held(record.resultId(), Json.write(now.setAll(values))), true);
    return index.note(
        Optional.ofNullable(after)
            .orElseThrow(
                () ->
                    new RejectedException(
                        new Rejection(
                            Codes.RECORD_MISSING,
                            "its record is gone since it was updated: \""
                                + record.resultId()
                                + "\""))));
  }

  @Override
  public void delete(Held record) {
    if (Json.read(record.json()).has(Creation.EARLIER)) {
      throw new RejectedException(
          new Rejection(
              Codes.SHARED,
              "its record may have been there before: the API answered 200, and says 201 of new ones"));
    }
    http.delete(itemOf(record));
  }

  @Override
  public List<Held> find(ObjectNode values, boolean ignoreCase) {
    if (!route.placeholders().stream().allMatch(values::has)) {
      throw new RejectedException(
          new Rejection(
              Codes.CANNOT_SEARCH,
              route.path()
                  + " can only be searched by "
                  + Words.list(route.placeholders())
                  + " as well"));
    }
    return (ignoreCase || ignoresQueries) && route.placeholders().isEmpty()
        ? index.find(values, ignoreCase)
        : search(values, values, ignoreCase);
  }

  /** A field that a record has gained is an edit too, unless it was known only in part. */
  @Override
  public List<String> edits(String earlier, String later) {
    JsonNode was = Json.read(earlier);
    Stream<String> gained =
        was.has(ASSUMED) || earlier.isEmpty()
            ? Stream.empty()
            : Json.read(later).properties().stream()
                .filter(
                    field ->
                        !was.has(field.getKey())
                            && (!field.getValue().isEmpty()
                                || !field.getValue().asText("").isEmpty()))
                .map(Map.Entry::getKey);
    List<String> named = List.of(route.get("volatile", "").split(",", -1));
    JsonNode now = Json.read(later);
    return Stream.concat(
            Held.differences(earlier, later).stream()
                .filter(name -> !JsonValues.same(was.get(name), now.get(name))),
            gained)
        .filter(
            name ->
                !named.contains(name)
                    && (ours.contains(name) || !BOOKKEEPING.matcher(name).matches()))
        .toList();
  }

  private Optional<Held> marked(String marker, ObjectNode values, Loss loss) {
    List<Held> found = search(values, Json.object().set(marker, values.get(marker)), false);
    if (found.size() > 1) {
      throw loss.doubt("Several records have its " + marker + ".");
    }
    return found.isEmpty() && !findsMarkers
        ? doubleChecked(marker, values, loss)
        : found.stream().findFirst();
  }

  /**
   * An API may drop the marker, so that finding nothing counts only once another record is found by
   * its own.
   */
  private Optional<Held> doubleChecked(String marker, ObjectNode values, Loss loss) {
    JsonNode known = lastSent;
    findsMarkers =
        known != null
            && !search(known, Json.object().set(marker, known.get(marker)), false).isEmpty();
    if (findsMarkers) {
      return Optional.empty();
    }
    List<Held> own = new ArrayList<>();
    long[] all = {0, 0};
    list(
        values,
        Json.object(),
        List.of(marker),
        record -> {
          all[0]++;
          all[1] += Json.text(JsonPaths.field(Json.read(record.json()), marker)) == null ? 0 : 1;
          return !Index.has(record, Json.object().set(marker, values.get(marker)), false)
              || !own.add(record);
        });
    if (all[1] == 0 && (all[0] > 0 || known != null)) {
      throw loss.doubt("No record shows a " + marker + ", so the API may not keep that marker.");
    }
    return own.stream().findFirst();
  }

  /** Asks with a parameter for each value, and checks what comes: a server may ignore them. */
  private List<Held> search(JsonNode inPath, ObjectNode values, boolean ignoreCase) {
    List<Held> found = new ArrayList<>();
    list(
        inPath,
        ignoreCase ? Json.object() : values,
        values.properties().stream().map(Map.Entry::getKey).toList(),
        record -> {
          if (Index.has(record, values, ignoreCase)) {
            found.add(record);
          } else {
            ignoresQueries = true;
          }
          return found.size() < 2;
        });
    return found;
  }

  /** A list may show less of a record than it has, so one that lacks a wanted field is read. */
  private void list(
      JsonNode inPath, ObjectNode query, List<String> wanted, Predicate<Held> receiver) {
    Pages pages = new Pages(http, route);
    URI uri = pages.first(route.collection(inPath));
    for (Map.Entry<String, JsonNode> field : query.properties()) {
      uri =
          route.placeholders().contains(field.getKey())
              ? uri
              : Site.with(uri, field.getKey(), String.valueOf(Json.text(field.getValue())));
    }
    try {
      pages.walk(
          uri,
          0,
          (page, records) ->
              records.stream()
                  .allMatch(
                      record -> {
                        String id =
                            Optional.ofNullable(route.idOf(record))
                                .orElseThrow(
                                    () ->
                                        new RefusedException(
                                            route.path() + ": a record has no " + route.id()));
                        ObjectNode shown = flatten((ObjectNode) record.deepCopy(), inPath);
                        Held listed = new Held(id, Json.write(shown));
                        return receiver.test(
                            wanted.stream().allMatch(shown::has)
                                ? listed
                                : requireNonNullElse(read(listed, false), listed));
                      }));
    } catch (Pages.NoList | RefusedException e) {
      throw new RejectedException(
          new Rejection(
              Codes.CANNOT_SEARCH,
              "the destination cannot be searched: "
                  + (e instanceof Pages.NoList ? route.path() + " answers " : "")
                  + String.valueOf(e.getMessage()).replace('\n', ' ')));
    }
  }

  private Call call(JsonNode values) {
    return Call.json(
        route.get("create_method", "post").toUpperCase(Locale.ROOT),
        http.site().at(route.collection(values)),
        route.body(Json.object(), values));
  }

  private URI itemOf(Held record) {
    return http.site().at(route.item(record.resultId(), Json.read(record.json())).orElseThrow());
  }

  private Held held(ObjectNode record, JsonNode sent) {
    flatten(record, sent);
    List<String> left =
        sent.properties().stream()
            .map(Map.Entry::getKey)
            .filter(name -> !record.has(name))
            .toList();
    left.forEach(name -> record.set(name, sent.get(name)));
    Held told = new Held(requireNonNull(route.idOf(record)), Json.write(record));
    if (left.stream().noneMatch(sent::hasNonNull)) {
      return told;
    }
    // Only the whole record shows what was dropped, and later what others have added.
    try {
      Held whole = read(told, true);
      if (whole != null) {
        return whole;
      }
    } catch (RejectedException | StoppedException e) {
      LoggerFactory.getLogger(RestRecords.class)
          .info("A new record cannot be read: {}", e.getMessage());
    }
    left.forEach(record.putArray(ASSUMED)::add);
    return new Held(told.resultId(), Json.write(record));
  }

  /** Gives a record its nested values, and those of its path, under their columns' names too. */
  private ObjectNode flatten(ObjectNode record, JsonNode inPath) {
    nested.stream()
        .filter(name -> !JsonPaths.at(record, name).isMissingNode())
        .forEach(name -> record.set(name, JsonPaths.at(record, name)));
    route.placeholders().stream()
        .filter(inPath::has)
        .forEach(name -> record.set(name, inPath.get(name)));
    JsonNode id = record.path(route.id());
    if (id.isTextual()
        && isNumber(id.asText())
        && record.size() > 1 + route.placeholders().size()) {
      quotesIds.set(true);
    }
    return record;
  }

  private static boolean isNumber(String id) {
    return NUMBER.matcher(id).matches();
  }
}
