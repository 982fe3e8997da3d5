package dev.layover.project.app;

import static java.util.stream.Collectors.joining;

import dev.layover.project.model.ModelTable;
import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlLocation;
import dev.layover.project.yaml.YamlNode;
import dev.layover.spi.app.ApiDefinition;
import dev.layover.spi.app.FieldDefinition;
import dev.layover.spi.app.Operation;
import dev.layover.spi.app.TableDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a model table of a project the keys that its applications' definitions have for it. The
 * project's own keys override them.
 */
public final class TableDefaults {
  /** The key with SQL that {@code init} puts into the playbook. */
  public static final String PLAYBOOK = "playbook";

  private static final String ATTACHMENTS = "attachments";

  /** The keys whose items add up. In any other key, the later setting wins. */
  private static final List<String> CUMULATIVE = List.of("rules", "totals", "omit");

  /** The keys whose entries are overridden one by one. */
  private static final Map<String, Integer> MERGE_DEPTHS =
      Map.of(
          "references", 1, "fields", 1, "columns", 1, ATTACHMENTS, 1, "match", 1, "per_source", 3);

  /**
   * A connection that has a definition.
   *
   * @param api its calls; null if it describes another connector's tables
   */
  public record Side(String connection, Application application, @Nullable ApiDefinition api) {
    Optional<TableDefinition> calls(String table) {
      return Optional.ofNullable(api).map(definition -> definition.tables().get(table));
    }

    /** Returns the keys under a table's {@code as_source:} or {@code as_destination:}. */
    public Optional<YamlNode> keys(String table, String role) {
      return application
          .table(table)
          .map(
              entry ->
                  api == null
                      ? entry.only(List.of(Application.AS_SOURCE, Application.AS_DESTINATION))
                      : entry)
          .flatMap(entry -> entry.find(role))
          .filter(keys -> !keys.isNone());
    }

    public boolean reads(String table) {
      return api == null
          ? keys(table, Application.AS_SOURCE).isPresent()
          : calls(table).filter(calls -> calls.can(Operation.LIST)).isPresent();
    }

    /** Returns whether the table's rows can be created, or at least matched. */
    public boolean takes(String table) {
      return keys(table, Application.AS_DESTINATION).isPresent()
          || calls(table).filter(calls -> calls.can(Operation.CREATE)).isPresent();
    }

    boolean takesFiles(String table) {
      return hasFiles(table, Operation.CREATE)
          || keys(table, Application.AS_DESTINATION)
              .flatMap(keys -> keys.find(ATTACHMENTS))
              .isPresent();
    }

    boolean hasFiles(String table, Operation operation) {
      return calls(table)
          .map(TableDefinition::files)
          .filter(files -> files.can(operation))
          .isPresent();
    }
  }

  /**
   * A table's keys, from all that give any.
   *
   * @param losses null unless the table goes to an application
   */
  public record Merged(YamlNode keys, @Nullable Losses losses) {}

  private TableDefaults() {}

  /**
   * Merges a table's entry with its model's and its applications' keys.
   *
   * @param sources the table's sources that are applications
   * @param sourceCount how many sources it has in all
   */
  public static Merged of(
      ModelTable model,
      YamlNode entry,
      List<Side> sources,
      int sourceCount,
      @Nullable Side destination) {
    YamlNode keys = model.settings().at(entry.place());
    for (Side source : sources) {
      boolean namesItsOwn =
          entry.find("from").isPresent()
              || entry
                  .find("per_source")
                  .flatMap(all -> all.find(source.connection()))
                  .flatMap(own -> own.find("from"))
                  .isPresent();
      if (!namesItsOwn) {
        keys = merged(keys, ofSource(model, entry, source, sourceCount > 1));
      }
    }
    if (destination == null || entry.find("to").isPresent()) {
      return new Merged(merged(keys, entry), null);
    }
    String name = model.name();
    String title = destination.application().title();
    if (!destination.takes(name)) {
      String reason =
          destination.application().lossReason(name).orElse(title + " has no place for them");
      return new Merged(
          merged(merged(keys, entry), Yaml.read("restore: false").at(entry.place())).named(name),
          new Losses(title, reason, null, Map.of(), List.of(), List.of(), Map.of()));
    }
    return withDestination(
        model,
        entry,
        merged(keys, sharedExtras(model, entry.place(), sources, destination)),
        destination);
  }

  /**
   * Returns the fields that send the members of {@code extra} which a source and the destination
   * both know.
   */
  private static YamlNode sharedExtras(
      ModelTable model, YamlLocation place, List<Side> sources, Side destination) {
    String fields =
        destination.calls(model.name()).stream()
            .flatMap(table -> table.fields().stream())
            .filter(
                field ->
                    field.is(FieldDefinition.Trait.SENT)
                        && !model.types().containsKey(field.name()))
            .filter(
                field ->
                    sources.stream()
                        .anyMatch(
                            source ->
                                source
                                    .calls(model.name())
                                    .flatMap(table -> table.field(field.name()))
                                    .isPresent()))
            .map(
                field ->
                    field.name()
                        + ": {sql: \"(extra ->> '"
                        + field.name()
                        + "')::"
                        + field.type()
                        + "\"}")
            .collect(joining(", "));
    return Yaml.read(fields.isEmpty() ? "{}" : "fields: {" + fields + "}")
        .at(place)
        .named(model.name());
  }

  private static Merged withDestination(
      ModelTable model, YamlNode entry, YamlNode sourceKeys, Side destination) {
    String name = model.name();
    Application application = destination.application();
    boolean hasFiles =
        merged(sourceKeys, entry)
            .find(ATTACHMENTS)
            .filter(files -> files.isMap() || files.isEmpty() || files.flag())
            .isPresent();
    YamlNode keys = sourceKeys;
    for (YamlNode own : destination.keys(name, Application.AS_DESTINATION).stream().toList()) {
      keys =
          merged(
              keys,
              filled(
                  own.without(
                      hasFiles && own.find(ATTACHMENTS).filter(YamlNode::isMap).isPresent()
                          ? List.of(PLAYBOOK)
                          : List.of(PLAYBOOK, ATTACHMENTS)),
                  "to",
                  application));
    }
    keys = merged(keys, entry);
    boolean losesFiles =
        hasFiles && !destination.takesFiles(name) && keys.get(ATTACHMENTS).find("to").isEmpty();
    if (losesFiles) {
      keys = merged(keys, Yaml.read("attachments: {restore: false}").at(entry.place())).named(name);
    }
    Map<String, String> reasons = new HashMap<>();
    model
        .types()
        .keySet()
        .forEach(
            column ->
                application
                    .lossReason(name + "." + column, column)
                    .ifPresent(reason -> reasons.put(column, reason)));
    List<String> defaulted =
        destination.calls(name).stream()
            .flatMap(table -> table.fields().stream())
            .filter(field -> field.is(FieldDefinition.Trait.DEFAULTED))
            .map(FieldDefinition::name)
            .toList();
    Map<String, String> untilRestored = new TreeMap<>();
    destination.calls(name).stream()
        .flatMap(table -> table.fields().stream())
        .forEach(
            field ->
                Optional.ofNullable(field.untilRestored())
                    .ifPresent(value -> untilRestored.put(field.name(), value)));
    return new Merged(
        keys,
        new Losses(
            application.title(),
            null,
            losesFiles ? application.title() + " keeps no files with them" : null,
            reasons,
            application.partialLosses(name),
            defaulted,
            untilRestored));
  }

  private static YamlNode ofSource(
      ModelTable model, YamlNode entry, Side source, boolean isOneOfSeveral) {
    String name = model.name();
    YamlLocation place = entry.place();
    if (!source.reads(name)) {
      if (source.api() == null) {
        return YamlNode.ofEntries(name, place, List.of());
      }
      throw place.refuse(
          source.application().title()
              + " has no "
              + name
              + " to read. Remove the table, or give it another \"source:\".");
    }
    List<YamlNode> implied = new ArrayList<>();
    source
        .calls(name)
        .ifPresent(
            table ->
                implied.add(
                    YamlNode.ofEntries(
                        "columns",
                        place,
                        table.fields().stream()
                            .map(FieldDefinition::name)
                            .filter(model.optional()::contains)
                            .map(column -> YamlNode.ofText(column, place, column))
                            .toList())));
    if (source.hasFiles(name, Operation.DOWNLOAD)) {
      implied.add(YamlNode.ofText(ATTACHMENTS, place, "true"));
    }
    YamlNode keys = YamlNode.ofEntries(name, place, implied);
    for (YamlNode own : source.keys(name, Application.AS_SOURCE).stream().toList()) {
      keys = merged(keys, filled(own.without(List.of(PLAYBOOK)), "from", source.application()));
    }
    if (!isOneOfSeveral) {
      return keys;
    }
    List<YamlNode> feed =
        Stream.of("from", "columns").map(keys::find).flatMap(Optional::stream).toList();
    List<YamlNode> rest = new ArrayList<>(keys.without(List.of("from", "columns")).entries());
    rest.add(
        YamlNode.ofEntries(
            "per_source", place, List.of(YamlNode.ofEntries(source.connection(), place, feed))));
    return YamlNode.ofEntries(name, place, rest);
  }

  /** Fills in the variables in the name of a table. A query is left as it is. */
  private static YamlNode filled(YamlNode keys, String key, Application application) {
    return keys.find(key)
        .filter(name -> !name.isMap())
        .map(
            name ->
                keys.overlaid(
                    YamlNode.ofEntries(
                        keys.name(),
                        keys.place(),
                        List.of(YamlNode.ofText(key, name.place(), application.filled(name)))),
                    1))
        .orElse(keys);
  }

  /** Lays keys over others. The word "none" removes a key, or a field, that is beneath it. */
  private static YamlNode merged(YamlNode under, YamlNode over) {
    Map<String, YamlNode> keys = new LinkedHashMap<>();
    under.entries().forEach(key -> keys.put(key.name(), key));
    for (YamlNode key : over.entries()) {
      YamlNode earlier = keys.get(key.name());
      if (earlier != null
          && key.isNone()
          && (CUMULATIVE.contains(key.name()) || MERGE_DEPTHS.containsKey(key.name()))) {
        keys.remove(key.name());
      } else {
        keys.put(key.name(), earlier == null ? key : mergedKey(earlier, key));
      }
    }
    return YamlNode.ofEntries(over.name(), over.place(), keys.values());
  }

  private static YamlNode mergedKey(YamlNode under, YamlNode over) {
    if (CUMULATIVE.contains(over.name())) {
      return new YamlNode(
          over.name(),
          over.place(),
          null,
          Stream.of(under, over).flatMap(TableDefaults::items).toList(),
          null);
    }
    YamlNode both = under.overlaid(over, MERGE_DEPTHS.getOrDefault(over.name(), 0));
    if (!over.name().equals("fields")) {
      return both;
    }
    return both.without(
        over.entries().stream()
            .filter(field -> field.isNone() && under.find(field.name()).isPresent())
            .map(YamlNode::name)
            .toList());
  }

  private static Stream<YamlNode> items(YamlNode list) {
    return list.name().equals("omit")
        ? list.names().stream().map(name -> YamlNode.ofText(list.name(), list.place(), name))
        : list.asItems().stream().filter(item -> !item.isEmpty());
  }
}
