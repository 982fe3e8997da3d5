package dev.layover.setup;

import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.column.DeclaredReferences;
import dev.layover.project.yaml.YamlText;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.Source;
import dev.layover.spi.schema.Table;
import dev.layover.spi.schema.Target;
import dev.layover.staging.table.SourceSchema;
import dev.layover.text.Messages;
import dev.layover.value.ColumnType;
import dev.layover.value.ValueKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the YAML under {@code tables:} for a new project, with notes on what the user should check
 * in each table.
 */
final class TableEntries {
  private final StringBuilder yaml = new StringBuilder("tables:\n");
  private final Source source;
  private final @Nullable Destination destination;
  private final boolean creates;
  private final DraftLayouts layouts;
  private final ZoneSurvey zoneSurvey;
  private final List<String> notes;

  /**
   * Starts with no tables.
   *
   * @param creates whether the restore will create the destination's tables
   * @param zoneSurvey is told of each column that is sent
   * @param notes receives the notes
   */
  TableEntries(
      Source source,
      @Nullable Destination destination,
      boolean creates,
      DraftLayouts layouts,
      ZoneSurvey zoneSurvey,
      List<String> notes) {
    this.source = source;
    this.destination = destination;
    this.creates = creates;
    this.layouts = layouts;
    this.zoneSurvey = zoneSurvey;
    this.notes = notes;
  }

  String yaml() {
    return yaml.toString();
  }

  /** Appends a table's entry. The survey is null unless the source table is a file. */
  void add(TablePairs.Pair pair, @Nullable FileSurvey file) {
    DeclaredReferences.ProjectTable table = layouts.table(pair.name());
    Table to = table.table();
    yaml.append("  ").append(pair.name()).append(":\n");

    (file == null ? List.of("from: " + YamlText.scalar(pair.from().shortName())) : file.layout())
        .forEach(this::line);
    if (to != null) {
      line("to: " + YamlText.scalar(to.shortName()));
    } else if (creates) {
      line("ids: keep  # or generate");
    } else if (destination != null) {
      line("restore: false  " + DraftComments.NO_TABLE);
    }
    if (!table.key().isEmpty()) {
      line("key: " + table.key());
    }
    ColumnLayout layout = layouts.layout(pair.name());
    // A key that may refer to another table gets its value from that table.
    if (layout != null
        && !layout.generated().isEmpty()
        && layouts.likely(pair.name()).stream()
            .noneMatch(finding -> table.key().equals(List.of(finding.column())))) {
      line("ids: generate  # or keep");
    }
    DraftReferences references = layouts.references(pair.name(), notes);
    block("references", references.entries);
    references.open.forEach(this::line);
    note(
        table.name()
            + ": these refer to tables that the project does not have, so they are not sent (\"omit:\"): ",
        references.strays,
        ".");
    List<String> order = source.order(pair.from());
    if (!order.isEmpty()) {
      line("order: " + order);
    }
    if (source.parentColumns(pair.from()).isEmpty()
        && source.attachments(pair.from(), 1).isPresent()) {
      boolean restorable =
          to == null || (destination != null && destination.has(Capability.NATIVE_ATTACHMENTS));
      line(
          restorable
              ? "attachments: true"
              : "attachments: {restore: false}  # or say where they go, under \"to:\"");
    }
    if (layout != null && to != null && !table.schema().columns().isEmpty()) {
      writeColumns(pair, to, table.schema(), layout, references.strays);
      if (file != null) {
        file.formats(pair.name(), table.schema(), kindsToParse(pair.name(), layout))
            .forEach(this::line);
      }
    }
    if (file != null) {
      notes.addAll(file.notes);
    }
  }

  /**
   * Returns the kind of value that each sent column must become. References are left out, since
   * they are translated.
   */
  private Map<String, ValueKind> kindsToParse(String table, ColumnLayout layout) {
    Map<String, ValueKind> kinds = new HashMap<>();
    layout
        .sent()
        .forEach(
            (column, staged) -> kinds.put(staged, layout.table().column(column).type().intended()));
    layouts.declared(table).forEach(reference -> reference.columns().forEach(kinds::remove));
    layouts.likely(table).forEach(finding -> finding.columns().forEach(kinds::remove));
    return kinds;
  }

  private void writeColumns(
      TablePairs.Pair pair,
      Table to,
      SourceSchema schema,
      ColumnLayout layout,
      List<String> strays) {
    Roundings roundings = new Roundings(pair.name(), notes);
    layout
        .sent()
        .forEach(
            (name, staged) -> {
              ColumnType type = pair.from().columns().get(schema.names().indexOf(staged)).type();
              roundings.consider(staged, type, to, name);
              zoneSurvey.consider(pair.name() + "." + staged, type, to.column(name).type());
            });
    block("fields", roundings.fields);
    note(
        pair.name() + ": computed by the destination, so not sent: ",
        layout.computedByDestination(),
        ".");
    Optional.ofNullable(destination)
        .flatMap(connector -> connector.recordTraits().referenceCode(to))
        .filter(layout.sent()::containsKey)
        .ifPresent(
            code ->
                notes.add(
                    pair.name()
                        + ": "
                        + code
                        + " is sent as it is. If the destination has records of its own, add it to \"omit:\", or two may share one."));
    List<String> lost = layout.lost(List.of());
    List<String> omitted = Stream.concat(lost.stream(), strays.stream()).distinct().toList();
    if (!omitted.isEmpty()) {
      line(
          "omit: "
              + omitted
              + "  "
              + (strays.isEmpty()
                  ? DraftComments.NO_COLUMN
                  : "# nowhere to go in the destination: these stay in staging"));
    }
    if (!lost.isEmpty()) {
      notes.add(
          pair.name()
              + ": no namesake in the destination, so not sent (\"omit:\"): "
              + String.join(", ", lost)
              + ". To send one, move it to \"fields:\".");
    }
    Target target =
        new Target(
            to,
            layout.sent().keySet().stream()
                .map(name -> new Target.Field(to.column(name), ValueKind.OTHER))
                .toList(),
            layout.generated());
    target
        .unfilled()
        .ifPresent(
            obstacle -> notes.add(pair.name() + " cannot be restored yet: " + obstacle + "."));
  }

  private void block(String key, Map<String, String> entries) {
    if (!entries.isEmpty()) {
      line(key + ":");
      entries.forEach((name, value) -> line("  " + YamlText.scalar(name) + ": " + value));
    }
  }

  private void line(String text) {
    yaml.append("    ").append(text).append('\n');
  }

  private void note(String start, List<String> names, String end) {
    if (!names.isEmpty()) {
      notes.add(start + Messages.list(names) + end);
    }
  }
}
