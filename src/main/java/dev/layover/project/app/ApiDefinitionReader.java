package dev.layover.project.app;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.project.model.ModelTable;
import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlNode;
import dev.layover.spi.ApiSettings;
import dev.layover.spi.app.ApiDefinition;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.FieldDefinition;
import dev.layover.spi.app.Operation;
import dev.layover.spi.app.TableDefinition;
import dev.layover.spi.app.Template;
import dev.layover.spi.file.FileTable;
import dev.layover.text.Jq;
import dev.layover.text.Messages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the calls and fields of an application that has a web API. */
public final class ApiDefinitionReader {
  private static final String FILES = "files";
  private static final String EMBEDDED = "embedded";
  private static final List<String> TABLE_SETTINGS =
      Stream.concat(
              CallReader.LAYOUT_KEYS.stream(),
              Stream.of("marker", "idempotency_keys", "volatile", "update_method"))
          .toList();
  private static final List<String> SHARED_KEYS =
      Stream.of(
              TABLE_SETTINGS,
              Stream.of(Operation.values()).map(Operation::word).toList(),
              List.of("id", CallReader.ITEM, "query", "fields", "identify"))
          .flatMap(List::stream)
          .toList();
  private static final List<String> TABLE_KEYS =
      Stream.concat(
              SHARED_KEYS.stream(),
              Stream.of(
                  EMBEDDED,
                  "watch",
                  "derived",
                  "incidental",
                  FILES,
                  Application.AS_SOURCE,
                  Application.AS_DESTINATION))
          .toList();

  /** The columns that a definition may give for a file. */
  private static final Map<String, String> FILE_TYPES =
      Map.of(
          FileTable.NAME,
          "text",
          FileTable.CONTENT_TYPE,
          "text",
          FileTable.SIZE,
          "numeric",
          FileTable.SHA256,
          "text",
          "version",
          "text");

  private final Application application;
  private final Map<String, TableDefinition> tables = new HashMap<>();
  private final Set<String> reading = new HashSet<>();

  private ApiDefinitionReader(Application application) {
    this.application = application;
  }

  public static ApiDefinition read(Application application) {
    YamlNode root = application.root();
    ApiDefinitionReader reader = new ApiDefinitionReader(application);
    Map<String, TableDefinition> tables = new LinkedHashMap<>();
    for (String name : application.model().tables().keySet()) {
      application.table(name).ifPresent(entry -> tables.put(name, reader.table(entry)));
    }
    return new ApiDefinition(
        application.title(),
        root.find("path").map(path -> ApiSettings.normalizePath(path.text())).orElse(""),
        root.find("me")
            .map(
                new CallReader(
                        application,
                        root.without(List.of("query")),
                        List.of(),
                        column -> Optional.empty())
                    ::read)
            .orElse(null),
        application.variables(),
        root.itemsOf("errors").stream().map(ApiDefinitionReader::errorRule).toList(),
        root.itemsOf("unread").stream().map(YamlNode::text).toList(),
        root.find("ids")
            .map(ids -> ids.choice(List.of("number", "text")).equals("text"))
            .orElse(false),
        tables);
  }

  private TableDefinition table(YamlNode node) {
    TableDefinition known = tables.get(node.name());
    if (known != null) {
      return known;
    }
    if (!reading.add(node.name())) {
      throw node.place().refuse("\"" + node.name() + "\" is embedded in itself.");
    }
    ModelTable model =
        requireNonNull(application.model().tables().get(node.only(TABLE_KEYS).name()));
    TableDefinition table =
        table(
            node,
            model.types(),
            model::referredBy,
            List.of(),
            node.find(FILES)
                .filter(files -> !files.isNone())
                .map(files -> files(files, node.name()))
                .orElse(null));
    tables.put(node.name(), table);
    return table;
  }

  private TableDefinition files(YamlNode node, String owner) {
    node.only(SHARED_KEYS).get("fields").get(FileTable.NAME);
    YamlNode withParent =
        node.overlaid(Yaml.read("fields: {parent_id: {}}"), 2).named("files of " + owner);
    return table(
        withParent,
        FILE_TYPES,
        column -> Optional.of(owner).filter(any -> column.equals(FileTable.PARENT)),
        FILE_TYPES.keySet(),
        null);
  }

  /** {@code otherNames} may stand in placeholders without being among the table's fields. */
  private TableDefinition table(
      YamlNode node,
      Map<String, String> types,
      Function<String, Optional<String>> referredBy,
      Collection<String> otherNames,
      @Nullable TableDefinition files) {
    List<YamlNode> entries =
        node.get("fields").entries().stream().filter(field -> !field.isNone()).toList();
    List<String> columns = entries.stream().map(YamlNode::name).toList();
    CallReader reader =
        new CallReader(
            application,
            node,
            Stream.concat(columns.stream(), otherNames.stream()).toList(),
            referredBy);
    Map<Operation, List<Call>> calls = calls(node, reader, referredBy);
    Set<String> inCreate =
        calls.getOrDefault(Operation.CREATE, List.of()).stream()
            .flatMap(Call::names)
            .map(Template::headOf)
            .collect(Collectors.toSet());
    node.find(EMBEDDED).ifPresent(embedded -> inCreate.add(embedded.get("in").text()));
    List<FieldDefinition> fields = new ArrayList<>();
    for (YamlNode entry : entries) {
      FieldDefinition field =
          FieldReader.read(
              entry,
              types.get(entry.name()),
              referredBy.apply(entry.name()).orElse(null),
              inCreate.contains(entry.name()),
              reader);
      requireUsable(entry, field, types, node);
      fields.add(field);
    }
    Map<String, String> settings = RestKeys.read(node, TABLE_SETTINGS);
    List<String> id = node.namesOf("id");
    boolean isComposite = id.size() > 1;
    if (node.find(EMBEDDED).isPresent()
        && !isComposite
        && node.find("identify").isEmpty()
        && node.find("create").filter(YamlNode::isNone).isEmpty()) {
      throw node.place()
          .refuse(
              "an embedded table needs \"id:\" with the columns that tell its items apart or, if each item gets an id of its own, \"identify:\". If it is only read, say \"create: none\".");
    }
    settings.put("id", id.size() == 1 ? id.get(0) : "id");
    return new TableDefinition(
        node.name(),
        isComposite ? columnsAt(node, "id", columns) : List.of(),
        settings,
        calls,
        fields,
        columnsAt(node, "identify", columns),
        node.namesOf("watch"),
        columnsAt(node, "derived", columns),
        node.find("incidental").map(YamlNode::flag).orElse(false),
        node.find(EMBEDDED).map(embedded -> embedding(embedded, node)).orElse(null),
        files);
  }

  private Map<Operation, List<Call>> calls(
      YamlNode table, CallReader reader, Function<String, Optional<String>> referredBy) {
    Map<Operation, List<Call>> calls = new EnumMap<>(Operation.class);
    if (table.find(CallReader.ITEM).isPresent()) {
      String update =
          table
              .find("update_method")
              .or(
                  () ->
                      application
                          .root()
                          .find("connection")
                          .flatMap(keys -> keys.find("update_method")))
              .map(YamlNode::text)
              .orElse("PATCH");
      Map.of(Operation.READ, "GET", Operation.UPDATE, update, Operation.DELETE, "DELETE")
          .forEach((operation, method) -> calls.put(operation, List.of(reader.ofItem(method))));
    }
    table
        .find(EMBEDDED)
        .ifPresent(
            embedded -> {
              List<Call> list = List.of(embeddedList(embedded, reader, referredBy));
              calls.putAll(Map.of(Operation.LIST, list, Operation.FIND, list));
            });
    for (Operation operation : Operation.values()) {
      table
          .find(operation.word())
          .ifPresent(node -> calls.put(operation, readCalls(operation, node, reader)));
    }
    return calls;
  }

  private static List<Call> readCalls(Operation operation, YamlNode node, CallReader reader) {
    List<Call> calls = reader.readAll(node);
    if (calls.size() > 1 && operation != Operation.LIST && operation != Operation.FIND) {
      throw node.place()
          .refuse(
              "\""
                  + node.name()
                  + "\" is one call. Put the other steps under its \"before:\" or \"then:\".");
    }
    return calls;
  }

  private Call embeddedList(
      YamlNode embedded, CallReader reader, Function<String, Optional<String>> referredBy) {
    YamlNode column = embedded.only(List.of("in", "list", "query", "of_values")).get("in");
    TableDefinition parent =
        referredBy
            .apply(column.text())
            .flatMap(application::table)
            .map(this::table)
            .orElseThrow(
                () ->
                    column
                        .place()
                        .refuse(
                            "\"in\" needs the column that refers to the record which has the list, in a table of the definition."));
    Call read =
        parent
            .call(Operation.READ)
            .orElseThrow(
                () ->
                    column
                        .place()
                        .refuse(
                            "\""
                                + parent.name()
                                + "\" needs \"item:\" or \"read:\" for a list to be embedded in it."));
    Map<String, String> layout = new HashMap<>(Map.of("wrap", YamlNode.NONE));
    layout.putAll(parent.settings());
    layout.keySet().retainAll(List.of("record", "wrap", "id"));
    return reader.ofEmbedded(embedded, read, layout);
  }

  private static TableDefinition.Embedding embedding(YamlNode embedded, YamlNode table) {
    String list = embedded.get("list").text();
    Set<Operation> rewriting =
        Stream.of(Operation.CREATE, Operation.UPDATE, Operation.DELETE)
            .filter(
                operation ->
                    Jq.isPath(list)
                        && table.find(operation.word()).isEmpty()
                        && table.find(CallReader.ITEM).isEmpty())
            .collect(Collectors.toSet());
    return new TableDefinition.Embedding(
        embedded.get("in").text(),
        list,
        embedded.find("of_values").map(YamlNode::flag).orElse(false),
        rewriting);
  }

  private void requireUsable(
      YamlNode entry, FieldDefinition field, Map<String, String> types, YamlNode table) {
    if (field.name().equals("id")) {
      throw entry
          .place()
          .refuse(
              "a record's id is no field. If the API calls it something else, give the table \"id: NAME\".");
    }
    if (!field.name().matches("[a-z][a-z0-9_]*")) {
      throw entry
          .place()
          .refuse(
              "a field is named as its column in staging, in lower snake case. "
                  + Messages.suggest(field.name(), types.keySet()));
    }
    Set<String> standard =
        Optional.ofNullable(application.model().tables().get(table.name()))
            .map(model -> model.values().get(field.name()))
            .map(Map::keySet)
            .orElse(Set.of());
    if (Collections.disjoint(standard, field.values().keySet())
        && field.values().values().stream().map(JsonNode::asText).anyMatch(standard::contains)) {
      throw entry
          .place()
          .refuse(
              "under \"values\", the model's value comes first, as in {open: todo}. The model has: "
                  + String.join(", ", standard)
                  + ".");
    }
    boolean takesOnlyValues =
        !field.values().isEmpty()
            && field.choices() == null
            && !field.is(FieldDefinition.Trait.OTHER_VALUES);
    if (takesOnlyValues
        && field.fallback().isValueNode()
        && !field.values().containsKey(field.fallback().asText())) {
      throw entry
          .place()
          .refuse(
              "the default of \""
                  + field.name()
                  + "\" is one of the values as staging has them: "
                  + String.join(", ", field.values().keySet())
                  + ".");
    }
    String referred = field.references();
    if (referred != null && application.table(referred).isEmpty()) {
      throw entry
          .place()
          .refuse(
              "\""
                  + field.name()
                  + "\" refers to \""
                  + referred
                  + "\", which the definition lacks. Describe that table, or remove the field.");
    }
    boolean waitsForUpdate = field.is(FieldDefinition.Trait.NOT_IN_CREATE);
    if (waitsForUpdate && table.find("create").flatMap(create -> create.find("then")).isEmpty()) {
      throw entry
          .place()
          .refuse(
              "\""
                  + field.name()
                  + "\" has \"create: false\", so the table's create needs \"then: [update]\".");
    }
  }

  private static List<String> columnsAt(YamlNode table, String key, List<String> columns) {
    for (String name : table.namesOf(key)) {
      if (!columns.contains(name)) {
        throw table
            .get(key)
            .place()
            .refuse(
                "\""
                    + key
                    + "\" names \""
                    + name
                    + "\", which is not under \"fields\". "
                    + Messages.suggest(name, columns));
      }
    }
    return table.namesOf(key);
  }

  private static ApiDefinition.ErrorRule errorRule(YamlNode node) {
    node.only(List.of("status", "text", "retry", "advice"));
    List<Integer> statuses =
        node.find("status").stream()
            .flatMap(status -> status.asItems().stream())
            .map(status -> (int) status.positive(599))
            .toList();
    String text = requireNonNullElse(node.textOf("text"), "");
    if (statuses.isEmpty() && text.isEmpty()) {
      throw node.place().refuse("an error needs its \"status\", or some \"text\" of its reply.");
    }
    return new ApiDefinition.ErrorRule(
        statuses,
        text,
        node.find("retry").map(YamlNode::flag).orElse(false),
        requireNonNullElse(node.textOf("advice"), ""));
  }
}
