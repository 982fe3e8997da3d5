package dev.layover.suggest.edit;

import static java.util.stream.Collectors.joining;

import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlNode;
import dev.layover.project.yaml.YamlText;
import dev.layover.run.RefusedException;
import dev.layover.suggest.Suggestion;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A field of {@code layover.yml} in the parts that a form has.
 *
 * @param origin the key that gives its value, such as {@code from} or {@code sql}
 * @param text the value of that key; null only for a constant
 * @param map its value map; empty for none
 * @param otherwise the map's default, whose {@code from} is unused; null for none
 * @param more its other keys, such as {@code lookup}, as YAML on one line and without braces
 */
public record FieldForm(
    String origin, @Nullable String text, List<Pair> map, @Nullable Pair otherwise, String more) {
  static final String FROM = "from";
  static final String MAP = "map";
  static final String DEFAULT = "default";
  static final List<String> ORIGINS =
      List.of(FROM, "constant", "variable", "sql", "formula", "file");

  /** One entry of a value map. */
  public record Pair(String from, @Nullable String to) {}

  static FieldForm ofColumn(String column) {
    return new FieldForm(FROM, column, List.of(), null, "");
  }

  static FieldForm of(YamlNode entry) {
    if (!entry.isMap()) {
      return ofColumn(entry.text());
    }
    Optional<YamlNode> origin = entry.oneOf(ORIGINS);
    return new FieldForm(
        origin.map(YamlNode::name).orElse(FROM),
        origin.isPresent() ? origin.get().textOrNull() : entry.name(),
        entry.entriesOf(MAP).stream()
            .map(pair -> new Pair(pair.name(), pair.textOrNull()))
            .toList(),
        entry.find(DEFAULT).map(value -> new Pair("", value.textOrNull())).orElse(null),
        withoutBraces(entry.without(ORIGINS).without(List.of(MAP, DEFAULT))));
  }

  /** Returns what a suggestion would write if it were taken whole. */
  public static FieldForm of(Suggestion.Field field) {
    Map<String, String> keys = new LinkedHashMap<>(field.keys());
    if (!keys.containsKey("sql") && !field.from().isEmpty()) {
      keys.put(FROM, YamlText.scalar(field.from().get(0)));
    }
    FieldForm form =
        of(
            Yaml.read(
                keys.entrySet().stream()
                    .map(key -> key.getKey() + ": " + key.getValue())
                    .collect(joining(", ", "{", "}"))));
    return new FieldForm(
        form.origin,
        form.text,
        field.values().stream()
            .filter(value -> value.to() != null)
            .map(value -> new Pair(value.value(), value.to()))
            .toList(),
        form.otherwise,
        form.more);
  }

  /** Returns whether it sends a staged column as it is. */
  boolean isPlain() {
    return origin.equals(FROM)
        && map.isEmpty()
        && otherwise == null
        && !more.matches("(?s)(.*, )?(lookup|references):.*");
  }

  /** Returns its keys as {@code layover.yml} would have them. Refuses what is no field. */
  YamlNode asEntry() {
    YamlNode others = Yaml.read("{" + more + "\n}", "Other keys");
    if (!ORIGINS.contains(origin)
        || !others.json().equals(others.without(ORIGINS).without(List.of(MAP, DEFAULT)).json())) {
      throw new RefusedException(
          "Give the value, the map and its default in their own boxes, and not among the other keys.");
    }
    StringJoiner keys = new StringJoiner(", ", "{", "}").add(origin + ": " + scalar(text));
    if (!map.isEmpty() || otherwise != null) {
      keys.add(
          MAP
              + ": "
              + map.stream()
                  .map(pair -> scalar(pair.from()) + ": " + scalar(pair.to()))
                  .collect(joining(", ", "{", "}")));
    }
    if (otherwise != null) {
      keys.add(DEFAULT + ": " + scalar(otherwise.to()));
    }
    if (!others.entries().isEmpty()) {
      keys.add(withoutBraces(others));
    }
    return Yaml.read(keys.toString(), "The field");
  }

  private static String scalar(@Nullable String text) {
    return text == null ? "null" : YamlText.scalar(text);
  }

  private static String withoutBraces(YamlNode map) {
    String line = YamlText.inOneLine(map);
    return line.substring(1, line.length() - 1);
  }
}
