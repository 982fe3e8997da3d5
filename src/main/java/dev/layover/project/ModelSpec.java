package dev.layover.project;

import dev.layover.project.app.Losses;
import dev.layover.project.model.ModelTable;
import dev.layover.project.yaml.YamlLocation;
import dev.layover.project.yaml.YamlNode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One table of a universal model, and how a project fills it.
 *
 * @param sources what fills each model column for which the project or a definition says so
 * @param feeds the overrides under {@code per_source:}, by connection name
 * @param isUnused whether the project leaves the table out, so that it stays empty
 * @param losses null unless the table goes to an application
 */
public record ModelSpec(
    ModelTable table,
    Map<String, ValueSpec> sources,
    Map<String, Feed> feeds,
    boolean isUnused,
    @Nullable Losses losses) {
  /** How one source fills the table. {@code from} is null if the table's own setting applies. */
  public record Feed(
      YamlLocation location,
      @Nullable String from,
      @Nullable String query,
      Map<String, ValueSpec> sources) {}

  static final List<String> FEED_KEYS = List.of("from", "columns");
  static final List<String> COLUMN_KEYS = List.of("from", "constant", "sql", "map", "default");

  public static final String KEY = ModelTable.KEY;
  public static final String EXTRA = "extra";

  static ModelSpec unused(ModelTable model) {
    return new ModelSpec(model, Map.of(), Map.of(), true, null);
  }

  static ModelSpec read(ModelTable model, YamlNode table, @Nullable Losses losses) {
    Map<String, Feed> feeds = new LinkedHashMap<>();
    Map<String, ValueSpec> sources = columns(table, model);
    for (YamlNode feed : table.entriesOf("per_source")) {
      Optional<YamlNode> from = feed.find("from");
      feeds.put(
          feed.name(),
          new Feed(
              feed.place(),
              from.map(value -> value.isMap() ? feed.name() : value.text()).orElse(null),
              from.filter(YamlNode::isMap)
                  .map(value -> value.only(TableReader.FROM_KEYS).get("query").text())
                  .orElse(null),
              feed.find("columns").isPresent() ? columns(feed, model) : sources));
    }
    table
        .find("key")
        .ifPresent(
            key -> {
              throw key.place()
                  .refuse(
                      "the key of a model's table is id. Say which source column that is: columns: {id: COLUMN}");
            });
    return new ModelSpec(model, sources, feeds, false, losses);
  }

  /** Returns the staging type of each of the model's columns. */
  public Map<String, String> types() {
    return table.types();
  }

  /** Returns whether a total is one that the model itself gives the table. */
  public boolean hasTotal(VerificationSpec.Total total) {
    return table.settings().itemsOf("totals").stream()
        .anyMatch(
            own ->
                Objects.equals(own.textOf("sum"), total.sum())
                    && Objects.equals(own.textOf("by"), total.by()));
  }

  /** Returns a copy in which a source's own columns fill the table. */
  ModelSpec fedBy(Feed feed) {
    return new ModelSpec(table, feed.sources(), Map.of(), false, losses);
  }

  private static Map<String, ValueSpec> columns(YamlNode owner, ModelTable model) {
    Map<String, ValueSpec> sources = new HashMap<>();
    for (YamlNode column :
        owner
            .find("columns")
            .map(columns -> columns.only(List.copyOf(model.types().keySet())).entries())
            .orElse(List.of())) {
      ValueSpec value = ValueReader.read(column.isMap() ? column.only(COLUMN_KEYS) : column);
      if (column.name().equals(KEY) && !(value instanceof ValueSpec.Name)) {
        throw column
            .place()
            .refuse(
                "the model's id is a column of the source. To compute it, read the table by a query.");
      }
      sources.put(column.name(), value);
    }
    return sources;
  }
}
