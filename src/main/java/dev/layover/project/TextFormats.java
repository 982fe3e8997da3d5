package dev.layover.project;

import dev.layover.project.yaml.YamlNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A table's settings for parsing dates and numbers from text. Each map is keyed by a column's name
 * as the user typed it, or by {@link #EVERY_COLUMN}.
 *
 * @param dateOrder {@code dmy}, {@code mdy} or {@code ymd}
 * @param firstYear the earliest year that two digits can mean
 * @param currency the currency symbol that amounts may have
 * @param times the zone of times that have none, in the source or the destination
 * @param perSource the settings under {@code per_source:}, by connection name
 */
public record TextFormats(
    Map<String, String> dateOrder,
    Map<String, String> decimalMark,
    Map<String, String> firstYear,
    Map<String, String> currency,
    Map<String, ZoneSetting> times,
    Map<String, TextFormats> perSource) {
  public static final String EVERY_COLUMN = "";
  public static final TextFormats UNSTATED =
      new TextFormats(Map.of(), Map.of(), Map.of(), Map.of(), Map.of(), Map.of());

  /** Returns the settings that are for every column, and so for the table's attachments too. */
  TextFormats ofEveryColumn() {
    return new TextFormats(
        ofEvery(dateOrder), Map.of(), ofEvery(firstYear), Map.of(), ofEvery(times), Map.of());
  }

  private static <T> Map<String, T> ofEvery(Map<String, T> byColumn) {
    return byColumn.containsKey(EVERY_COLUMN)
        ? Map.of(EVERY_COLUMN, byColumn.get(EVERY_COLUMN))
        : Map.of();
  }

  static TextFormats read(YamlNode table) {
    Map<String, ZoneSetting> times =
        new HashMap<>(
            byColumn(
                table, ZoneSetting.ZONE, node -> new ZoneSetting(ZoneSetting.zone(node), null)));
    byColumn(table, ZoneSetting.AMBIGUOUS, node -> new ZoneSetting(null, ZoneSetting.choice(node)))
        .forEach((column, setting) -> times.merge(column, setting, ZoneSetting::withDefaults));
    return new TextFormats(
        byColumn(table, "date_order", node -> node.choice(List.of("dmy", "mdy", "ymd"))),
        byColumn(
            table,
            "decimal_mark",
            node ->
                node.choice(List.of(",", ".", "comma", "point"))
                    .replace("comma", ",")
                    .replace("point", ".")),
        byColumn(table, "first_year", node -> Long.toString(node.positive(9_900))),
        byColumn(table, "currency", YamlNode::text),
        times,
        table.entriesOf("per_source").stream()
            .collect(Collectors.toMap(YamlNode::name, TextFormats::read)));
  }

  private static <T> Map<String, T> byColumn(
      YamlNode table, String key, Function<YamlNode, T> value) {
    return table
        .find(key)
        .filter(node -> !node.isEmpty())
        .map(
            node ->
                node.isMap()
                    ? node.entries().stream().collect(Collectors.toMap(YamlNode::name, value))
                    : Map.of(EVERY_COLUMN, value.apply(node)))
        .orElse(Map.of());
  }
}
