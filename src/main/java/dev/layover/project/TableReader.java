package dev.layover.project;

import static java.util.Objects.requireNonNull;

import dev.layover.project.app.TableDefaults;
import dev.layover.project.model.Model;
import dev.layover.project.model.ModelTable;
import dev.layover.project.yaml.YamlLocation;
import dev.layover.project.yaml.YamlNode;
import dev.layover.run.Problems;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the entries of {@code tables:}. */
final class TableReader {
  static final List<String> KEYS =
      Stream.of(
              List.of(
                  "source",
                  "from",
                  "destination",
                  "to",
                  "restore",
                  "key",
                  "ids",
                  "references",
                  "parent",
                  "order",
                  "fields",
                  "omit",
                  "reference_code",
                  "match",
                  "create",
                  "filter",
                  "limit"),
              ProjectFile.FILE_KEYS,
              List.of(
                  "first_year",
                  "currency",
                  ZoneSetting.ZONE,
                  ZoneSetting.AMBIGUOUS,
                  "variables",
                  "rules",
                  "script",
                  "pre_insert",
                  "post_insert",
                  "timeout",
                  "on_error",
                  "max_errors",
                  "attachments",
                  "columns",
                  "per_source",
                  "verify_sample",
                  "totals",
                  "sensitive"))
          .flatMap(List::stream)
          .toList();
  static final List<String> PER_SOURCE_KEYS =
      Stream.concat(ModelSpec.FEED_KEYS.stream(), ProjectFile.FILE_KEYS.stream()).toList();
  static final List<String> MATCH_KEYS =
      List.of("by", "then", "ignore_case", "copy_empty", "pairs", "otherwise");
  static final List<String> FROM_KEYS = List.of("query");
  static final List<String> REFERENCE_KEYS = List.of("table", "columns", "by", "tables", "none");
  static final List<String> FIELD_KEYS =
      Stream.concat(ValueReader.KEYS.stream(), Stream.of("references", "verify", "on_null", "file"))
          .toList();

  private final Map<String, ConnectionSpec> connections;
  private final List<String> tables;
  private final Map<String, ModelTable> model;
  private final Set<String> fileTables = new HashSet<>();
  private final List<ConnectionSpec> sources;
  private final Optional<String> destination;
  private final Problems problems;

  /** Faults go to {@code problems}, and a default takes the place of each faulty setting. */
  TableReader(YamlNode root, Map<String, ConnectionSpec> connections, Problems problems) {
    this.connections = connections;
    this.problems = problems;
    model = root.find("model").map(name -> Model.named(name).tables()).orElse(Map.of());
    tables =
        Stream.concat(
                root.entriesOf("tables").stream().map(YamlNode::name), model.keySet().stream())
            .distinct()
            .toList();
    sources = setting(root, "source", this::sources).orElse(List.of());
    destination = connection(root, "destination");
  }

  /** Returns the project's tables, followed by the tables of its model that it does not list. */
  List<TableSpec> readAll(YamlNode root) {
    List<String> listed = root.entriesOf("tables").stream().map(YamlNode::name).toList();
    return Stream.concat(
            problems.map(root.entriesOf("tables"), this::read).stream().flatMap(read -> read),
            model.values().stream()
                .filter(table -> !listed.contains(table.name()))
                .map(
                    table ->
                        table(
                            table.settings().at(root.get("model").place()),
                            ModelSpec.unused(table))))
        .toList();
  }

  /** Returns a table, followed by the table of its attachments if it has any. */
  private Stream<TableSpec> read(YamlNode node) {
    problems.check(() -> node.only(KEYS));
    boolean isOwn = node.find("key").isPresent() && node.find("columns").isEmpty();
    ModelTable definition = isOwn ? null : model.get(node.name());
    if (definition == null && node.find("columns").isPresent()) {
      throw node.get("columns")
          .place()
          .refuse(
              model.isEmpty()
                  ? "\"columns\" fills a table of a model. Name one with \"model:\", or use \"fields:\"."
                  : "the model has no table \""
                      + node.name()
                      + "\". "
                      + Messages.suggest(node.name(), model.keySet()));
    }
    TableDefaults.Merged merged =
        definition == null ? new TableDefaults.Merged(node, null) : withDefaults(definition, node);
    YamlNode keys = merged.keys();
    problems.check(() -> keys.only(KEYS));
    TableSpec table =
        table(
            keys,
            definition == null
                ? null
                : problems
                    .attempt(() -> ModelSpec.read(definition, keys, merged.losses()))
                    .orElse(ModelSpec.unused(definition)));
    AttachmentsSpec files = table.attachments();
    if (files != null && (tables.contains(files.table()) || !fileTables.add(files.table()))) {
      throw files.refuse(
          "would be staged as \""
              + files.table()
              + "\", which is another table's name. Give them another with \"table:\".");
    }
    return files == null
        ? Stream.of(table)
        : Stream.of(table, files.spec(keys.get("attachments"), table));
  }

  private TableDefaults.Merged withDefaults(ModelTable definition, YamlNode node) {
    List<ConnectionSpec> from =
        node.namesOf("source").equals(List.of(TableSpec.PLAYBOOK))
            ? List.of()
            : node.find("source").map(this::sources).orElse(sources);
    Optional<ConnectionSpec> to =
        connection(node, "destination")
            .or(() -> destination)
            .filter(name -> node.find("restore").map(YamlNode::flag).orElse(true))
            .map(connections::get);
    return TableDefaults.of(
        definition,
        node,
        from.stream().flatMap(source -> source.side().stream()).toList(),
        from.size(),
        to.flatMap(ConnectionSpec::side).orElse(null));
  }

  private static void checkPerSource(YamlNode feeds, boolean isModelled) {
    for (YamlNode feed : feeds.entries()) {
      feed.only(PER_SOURCE_KEYS);
      for (String key : ModelSpec.FEED_KEYS) {
        if (!isModelled && feed.find(key).isPresent()) {
          throw feed.get(key)
              .place()
              .refuse("\"" + key + "\" under \"per_source\" is for the tables of a \"model:\".");
        }
      }
    }
  }

  private TableSpec table(YamlNode node, @Nullable ModelSpec modelled) {
    String name = node.name();
    String staged = StagedNames.table(name);
    if (!staged.equals(name)) {
      problems.add(
          node.place()
              .refuse(
                  "a staged table's name is lower snake case and no SQL keyword. Call this one \""
                      + staged
                      + "\", with \"from: "
                      + name
                      + "\" under it."));
    }
    Optional<YamlNode> from = node.find("from");
    boolean restored =
        (modelled == null || !modelled.isUnused())
            && setting(node, "restore", YamlNode::flag).orElse(true);
    boolean byPlaybook = node.namesOf("source").equals(List.of(TableSpec.PLAYBOOK));
    String destinationName =
        restored ? connection(node, "destination").or(() -> destination).orElse(null) : null;
    Map<String, YamlLocation> places = new HashMap<>();
    node.entries().forEach(entry -> places.put(entry.name(), entry.place()));
    ExtractSpec extractSpec =
        byPlaybook
            ? ExtractSpec.NOTHING
            : problems
                .attempt(
                    () ->
                        ExtractSpec.read(
                            node, node.find("source").map(this::sources).orElse(sources)))
                .orElse(ExtractSpec.NOTHING);
    // Staging keeps the rows of a source that is off the list, and still parses them.
    List<String> feeds =
        List.copyOf((modelled == null ? connections : extractSpec.sources()).keySet());
    problems.check(
        () ->
            node.find("per_source")
                .ifPresent(given -> checkPerSource(given.only(feeds), modelled != null)));
    return new TableSpec(
        name,
        node.place(),
        byPlaybook,
        extractSpec,
        problems.attempt(() -> TextFormats.read(node)).orElse(TextFormats.UNSTATED),
        setting(node, "from", value -> value.isMap() ? name : value.text()).orElse(name),
        from.filter(YamlNode::isMap)
            .flatMap(value -> problems.attempt(() -> value.only(FROM_KEYS).get("query").text()))
            .orElse(null),
        destinationName,
        setting(node, "to", YamlNode::text).orElse(name),
        modelled != null && byPlaybook ? List.of(ModelSpec.KEY) : names(node, "key"),
        setting(node, "ids", ids -> ids.choice(TableSpec.Ids.class)).orElse(null),
        entries(
                node,
                "references",
                entry -> ReferenceReader.withNone(entry, references(entry)).toList())
            .stream()
            .flatMap(List::stream)
            .toList(),
        setting(node, "parent", YamlNode::names)
            .map(parent -> parent.equals(List.of(TableSpec.NONE)) ? List.<String>of() : parent)
            .orElse(null),
        names(node, "order"),
        entries(node, "fields", this::field),
        names(node, "omit"),
        setting(node, "reference_code", YamlNode::text).orElse(null),
        setting(node, "match", TableReader::match).orElse(null),
        setting(node, "create", YamlNode::flag).orElse(true),
        problems.attempt(() -> RowLogicSpec.read(node)).orElse(RowLogicSpec.NONE),
        problems
            .attempt(() -> AttachmentsSpec.read(node, destinationName, connections.keySet()))
            .orElse(null),
        modelled,
        problems.attempt(() -> VerificationSpec.read(node)).orElse(VerificationSpec.NONE),
        places);
  }

  /** Reads one key. Returns empty if it is missing or faulty. */
  private <T> Optional<T> setting(YamlNode owner, String key, Function<YamlNode, T> reader) {
    return owner.find(key).flatMap(node -> problems.attempt(() -> reader.apply(node)));
  }

  private List<String> names(YamlNode owner, String key) {
    return setting(owner, key, YamlNode::names).orElse(List.of());
  }

  private <T> List<T> entries(YamlNode owner, String key, Function<YamlNode, T> reader) {
    return problems.map(setting(owner, key, YamlNode::entries).orElse(List.of()), reader);
  }

  private static TableSpec.Match match(YamlNode node) {
    List<String> by = node.only(MATCH_KEYS).get("by").names();
    if (by.isEmpty()) {
      throw node.place().refuse("\"by\" needs the fields to match on, as in by: [email]");
    }
    Map<String, String> pairs = new HashMap<>();
    node.entriesOf("pairs").forEach(pair -> pairs.put(pair.name(), pair.text()));
    TableSpec.Match match =
        new TableSpec.Match(
            by,
            node.find("then")
                .map(then -> then.choice(TableSpec.Then.class))
                .orElse(TableSpec.Then.LINK),
            node.find("ignore_case").map(YamlNode::flag).orElse(false),
            node.find("copy_empty").map(YamlNode::flag).orElse(false),
            pairs,
            node.textOf("otherwise"));
    if (match.choosesRecords() && (by.size() > 1 || match.then() != TableSpec.Then.LINK)) {
      throw node.place()
          .refuse("\"pairs\" and \"otherwise\" need one field under \"by\", and \"then: link\".");
    }
    return match;
  }

  private Optional<String> connection(YamlNode node, String key) {
    return setting(node, key, name -> ProjectFile.connectionName(name, connections.keySet()));
  }

  private List<ConnectionSpec> sources(YamlNode node) {
    return node.names().stream()
        .map(
            name ->
                requireNonNull(
                    connections.get(ProjectFile.connectionName(node, name, connections.keySet()))))
        .toList();
  }

  /**
   * Reads one entry of {@code references:}. A polymorphic entry yields a reference for each value
   * of its type column.
   */
  private Stream<TableSpec.Reference> references(YamlNode node) {
    List<String> columns = YamlNode.split(node.name());
    if (node.isMap()
        && node.only(REFERENCE_KEYS).find("by").or(() -> node.find("tables")).isPresent()) {
      node.oneOf(List.of("by", "table"));
      String by = node.get("by").text();
      if (node.get("tables").entries().isEmpty()
          || columns.size() > 1
          || node.get("tables").entries().stream().anyMatch(YamlNode::isNone)) {
        throw node.place()
            .refuse(
                "a reference with \"by\" is one column, and names a table for each type, as in {by: parent_type, tables: {Matter: matters, Contact: contacts}}");
      }
      return node.entriesOf("tables").stream()
          .map(
              entry ->
                  new TableSpec.Reference(
                      entry.place(),
                      columns,
                      tableName(entry),
                      node.namesOf("columns"),
                      new TableSpec.Choice(by, entry.name())));
    }
    return Stream.of(
        new TableSpec.Reference(
            node.place(),
            columns,
            tableName(node.isMap() ? node.get("table") : node),
            node.namesOf("columns"),
            null));
  }

  private TableSpec.Field field(YamlNode node) {
    if (node.isMap() && node.find("file").isPresent()) {
      String column =
          node.named(node.name() + ", with a file").only(List.of("file")).get("file").text();
      return new TableSpec.Field(
          node.place(), node.name(), new ValueSpec.File(new ValueSpec.Name(column)), null);
    }
    return new TableSpec.Field(
        node.place(),
        node.name(),
        node.isMap()
                && !node.entries().isEmpty()
                && node.without(List.of("verify", "on_null")).entries().isEmpty()
            ? new ValueSpec.Name(node.name())
            : ValueReader.read(node.isMap() ? node.only(FIELD_KEYS) : node),
        node.find("references").map(this::tableName).orElse(null),
        node.find("on_null")
            .map(choice -> choice.choice(List.of("default", "send")))
            .equals(Optional.of("default")));
  }

  private String tableName(YamlNode node) {
    String name = node.text();
    if (name.equalsIgnoreCase(TableSpec.NONE)) {
      return TableSpec.NONE;
    }
    return Names.find(name, tables)
        .orElseThrow(
            () ->
                node.place()
                    .refuse(
                        "\"tables\" has no \""
                            + name
                            + "\" to refer to. "
                            + Messages.suggest(name, tables)));
  }
}
