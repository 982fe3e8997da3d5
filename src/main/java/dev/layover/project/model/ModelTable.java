package dev.layover.project.model;

import dev.layover.project.yaml.YamlNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One table of a model.
 *
 * @param types the staging type of each column, starting with the key
 * @param optional the columns that only {@code columns:} fills, and never a source's namesake
 * @param values for each column that has standard values, each value with those nearest to it. The
 *     first is the most neutral
 * @param settings the keys that it gives a project's table: references, parent, order, rules and
 *     totals
 */
public record ModelTable(
    String name,
    Map<String, String> types,
    Set<String> optional,
    Map<String, Map<String, List<String>>> values,
    YamlNode settings) {
  public static final String KEY = "id";

  static ModelTable read(YamlNode table, YamlNode everyTable) {
    Map<String, String> types = new LinkedHashMap<>(Map.of(KEY, "text"));
    table.entriesOf("columns").forEach(column -> types.put(column.name(), column.text()));
    Set<String> optional = new HashSet<>();
    for (YamlNode owner : List.of(table, everyTable)) {
      for (YamlNode column : owner.entriesOf("optional")) {
        if (types.putIfAbsent(column.name(), column.text()) == null) {
          optional.add(column.name());
        }
      }
    }
    Map<String, Map<String, List<String>>> values = new HashMap<>();
    for (YamlNode column : table.entriesOf("values")) {
      Map<String, List<String>> nearest = new LinkedHashMap<>();
      column.entries().forEach(value -> nearest.put(value.name(), value.names()));
      values.put(column.name(), nearest);
    }
    YamlNode settings =
        table
            .overlaid(everyTable, 2)
            .named(table.name())
            .without(List.of("columns", "optional", "values"));
    return new ModelTable(table.name(), types, optional, values, settings);
  }

  /** Returns the table that a column refers to, unless it refers to none or to one of several. */
  public Optional<String> referredBy(String column) {
    return settings
        .get("references")
        .find(column)
        .filter(reference -> !reference.isMap())
        .map(YamlNode::text);
  }
}
