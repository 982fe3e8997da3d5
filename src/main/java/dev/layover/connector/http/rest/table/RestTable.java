package dev.layover.connector.http.rest.table;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.run.RefusedException;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.FieldDefinition;
import dev.layover.spi.app.TableDefinition;
import dev.layover.spi.app.Template;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.text.Json;
import dev.layover.text.JsonPaths;
import dev.layover.value.ColumnType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One kind of record of a REST API. The rest of the connector sees its records as rows: objects
 * with a member for each column. With no definition, a record is its own row. Thread-safe.
 */
public final class RestTable {
  private static final String ID = "id";

  private final RestApi api;
  private final Route route;
  private final TableDefinition definition;
  private final List<String> columnNames;
  private final FieldSpellings spellings;
  private final RecordReads reads;
  private final RecordWrites writes;
  private final ListedIds listedIds = new ListedIds(this);
  private final Map<List<Call>, List<String>> pathColumns =
      Collections.synchronizedMap(new IdentityHashMap<>());
  private final NewIds newIds = new NewIds();
  private final @Nullable RestTable files;
  private final Map<Call, Route> routes = Collections.synchronizedMap(new IdentityHashMap<>());

  RestTable(RestApi api, Route route, TableDefinition definition) {
    this.api = api;
    this.route = route;
    this.definition = definition;
    columnNames = definition.fields().stream().map(FieldDefinition::name).toList();
    spellings = new FieldSpellings(this, api, definition);
    Requests requests = new Requests(this, api);
    reads = new RecordReads(this, requests);
    writes = new RecordWrites(this, requests);
    files = definition.files() == null ? null : described(api, definition.files());
  }

  static RestTable described(RestApi api, TableDefinition definition) {
    Map<String, String> settings = new TreeMap<>(api.client().endpoint().api().settingsOf("/"));
    settings.putAll(definition.settings());
    settings.remove(ID);
    return new RestTable(api, Route.of(definition.name(), settings, List.of()), definition);
  }

  public RestApi api() {
    return api;
  }

  /** Returns the table's name and settings. Its id is that of a row. */
  public Route route() {
    return route;
  }

  public TableDefinition definition() {
    return definition;
  }

  /** Returns whether a definition names the table's columns. */
  public boolean isDescribed() {
    return !definition.fields().isEmpty();
  }

  /** Returns the columns that a definition names. */
  public List<String> columnNames() {
    return columnNames;
  }

  public FieldSpellings spellings() {
    return spellings;
  }

  public RecordReads reads() {
    return reads;
  }

  public RecordWrites writes() {
    return writes;
  }

  public ListedIds listedIds() {
    return listedIds;
  }

  public NewIds newIds() {
    return newIds;
  }

  public Optional<RestTable> files() {
    return Optional.ofNullable(files);
  }

  /** Returns the table with the columns that can be read. */
  public Table forReading() {
    return table(field -> true);
  }

  /** Returns the table with the columns that can be written. */
  public Table forWriting() {
    return table(field -> field.is(FieldDefinition.Trait.SENT));
  }

  /** Returns the layout of one call's body and reply. */
  public Route routeOf(Call call) {
    return !isDescribed()
        ? route
        : routes.computeIfAbsent(
            call,
            same -> {
              Map<String, String> settings = new TreeMap<>(route.settings());
              settings.putAll(definition.settings());
              settings.putAll(call.settings());
              if ("none".equals(settings.get("paging"))) {
                settings.keySet().removeAll(List.of("page_size", "size_parameter"));
              }
              return Route.of(call.path(), settings, List.of());
            });
  }

  /**
   * Returns the columns whose values one of the definition's lists of calls needs for its paths.
   */
  public List<String> columnsIn(List<Call> calls) {
    return pathColumns.computeIfAbsent(calls, this::findColumnsIn);
  }

  private List<String> findColumnsIn(List<Call> calls) {
    Stream<String> names = calls.stream().flatMap(Call::namesInPaths);
    return (isDescribed()
            ? names.map(Template::headOf).filter(name -> definition.field(name).isPresent())
            : names)
        .distinct()
        .toList();
  }

  /**
   * Returns a record as a row.
   *
   * @param context what is known of the record already, such as its parent or an earlier reading
   */
  public ObjectNode row(Call call, ObjectNode record, JsonNode context) {
    if (!isDescribed()) {
      return record;
    }
    ObjectNode row = Json.object().putNull(ID).setAll(spellings.read(record, context));
    return row.set(
        ID,
        definition.id().isEmpty()
            ? JsonPaths.field(record, routeOf(call).id())
            : row.textNode(givenId(row)));
  }

  /** Returns the id that a row's own values give its record, or null if the API chooses it. */
  public @Nullable String givenId(JsonNode values) {
    if (definition.id().isEmpty()) {
      return route.idOf(values);
    }
    return definition.id().stream().allMatch(values::hasNonNull)
        ? definition.id().stream()
            .map(part -> values.path(part).asText().replace("%", "%25").replace(":", "%3A"))
            .collect(joining(":"))
        : null;
  }

  /** Returns a copy of a record's values, with its id and the columns that the id is made of. */
  public ObjectNode withId(String id, JsonNode values) {
    ObjectNode all = Json.object();
    values.forEachEntry(all::set);
    String[] parts = id.split(":", -1);
    for (int i = 0; parts.length == definition.id().size() && i < parts.length; i++) {
      String part = parts[i].replace("%3A", ":").replace("%25", "%");
      all.set(definition.id().get(i), api.key(part));
    }
    all.set(route.id(), api.key(id));
    return all.set(ID, api.key(id));
  }

  /** Returns those of a row's values that the calls need for their paths. */
  public ObjectNode valuesIn(List<Call> calls, JsonNode values) {
    ObjectNode inPath = Json.object();
    columnsIn(calls).stream()
        .filter(values::has)
        .forEach(column -> inPath.set(column, values.get(column)));
    return inPath;
  }

  /** Returns the id of a row from a list. */
  public String requireId(JsonNode row) {
    String id = route.idOf(row);
    if (id == null) {
      throw new RefusedException(route.path() + ": a record has no " + route.id());
    }
    return id;
  }

  /** Returns the table whose ids a column holds. */
  public Optional<RestTable> referredBy(String column) {
    return definition.field(column).map(FieldDefinition::references).map(api::table);
  }

  /** With no definition, a table has only the columns that are certain: its id and its path's. */
  private Table table(Predicate<FieldDefinition> isIncluded) {
    List<Column> columns = new ArrayList<>();
    columns.add(
        new Column(
            route.id(),
            isDescribed() ? ColumnType.of("text", "text") : ColumnType.MEMBER,
            false,
            Column.Filled.BY_GENERATOR,
            Set.of()));
    route.placeholders().stream()
        .filter(name -> !name.equals(route.id()))
        .forEach(
            name ->
                columns.add(
                    new Column(name, ColumnType.MEMBER, false, Column.Filled.NEVER, Set.of())));
    List<FieldDefinition> fields = definition.fields().stream().filter(isIncluded).toList();
    fields.forEach(field -> columns.add(field.column()));
    List<Table.ForeignKey> references =
        fields.stream()
            .flatMap(
                field ->
                    Stream.ofNullable(field.references())
                        .map(
                            other ->
                                new Table.ForeignKey(List.of(field.name()), other, List.of(ID))))
            .toList();
    return new Table("", route.path(), false, false, columns, List.of(route.id()), references);
  }
}
