package dev.layover.suggest.edit;

import dev.layover.mapping.Mapper;
import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.column.ColumnPairing;
import dev.layover.project.TableSpec;
import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlNode;
import dev.layover.run.RefusedException;
import dev.layover.spi.Capability;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.staging.table.StagedTable;
import dev.layover.suggest.DestinationReader;
import dev.layover.suggest.ReadWords;
import dev.layover.text.Digest;
import dev.layover.text.Names;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Describes one table's mapping from the project's text, staging and the destination's catalogue.
 */
public final class TableMappingReader {
  private final TableSpec spec;
  private final StagedTable staged;
  private final String text;
  private final YamlNode entry;
  private final Function<String, DestinationReader> destinations;

  public TableMappingReader(
      String text,
      TableSpec spec,
      StagedTable staged,
      Function<String, DestinationReader> destinations) {
    this.text = text;
    this.spec = spec;
    this.staged = staged;
    this.destinations = destinations;
    entry = MappingWriter.entryOf(text, spec);
  }

  public TableMapping read() {
    String connection =
        Stream.of(
                spec.destination(),
                entry.textOf("destination"),
                Yaml.read(text).textOf("destination"))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    if (connection == null || spec.isAttachmentTable()) {
      return withoutTable(
          List.of(),
          connection == null
              ? "The project has no destination. Add one under \"connections:\" in layover.yml, and name it with \"destination:\"."
              : "Files go with their records, and have no fields to map.");
    }
    DestinationReader reader = destinations.apply(connection);
    List<String> choices = reader.destination().catalog().names();
    if (spec.destination() == null) {
      return withoutTable(
          choices,
          "This table is only backed up. To restore it, choose the table that it goes to.");
    }
    try {
      return describe(reader, Mapper.destinationTable(spec, reader.destination()), choices);
    } catch (RefusedException e) {
      return withoutTable(choices, String.valueOf(e.getMessage()));
    }
  }

  private TableMapping withoutTable(List<String> choices, String problem) {
    return new TableMapping(
        spec.name(),
        Digest.of(text),
        null,
        choices,
        List.of(),
        sources(name -> TableMapping.Use.LEFT_BEHIND, Set.of()),
        rules(),
        problem);
  }

  private TableMapping describe(DestinationReader reader, Table found, List<String> choices) {
    Table table =
        reader.destination().has(Capability.ANY_COLUMN)
            ? ColumnPairing.withSentColumns(spec, staged, found)
            : found;
    ColumnLayout layout = new ColumnLayout(spec, staged, table);
    List<String> read =
        Stream.concat(
                ReadWords.of(entry),
                spec.fields().stream().flatMap(field -> field.value().column().stream()))
            .flatMap(word -> staged.resolveColumn(word).stream())
            .toList();
    List<String> lost = layout.lost(read);
    Function<String, TableMapping.Use> use =
        name -> {
          if (read.contains(name)) {
            return TableMapping.Use.IN_FIELD;
          } else if (layout.sent().containsValue(name)) {
            return TableMapping.Use.SENT;
          } else if (lost.contains(name)) {

            return spec.model() == null ? TableMapping.Use.UNPLACED : TableMapping.Use.LEFT_BEHIND;
          }
          return isAmong(name, entry.namesOf("omit"))
              ? TableMapping.Use.OMITTED
              : isAmong(name, spec.omit())
                  ? TableMapping.Use.LEFT_BEHIND
                  : TableMapping.Use.REPLACED;
        };
    return new TableMapping(
        spec.name(),
        Digest.of(text),
        table.shortName(),
        choices,
        table.columns().stream().map(column -> target(reader, layout, column)).toList(),
        sources(
            use,
            reader.destination().has(Capability.ANY_COLUMN)
                ? staged.columns().keySet()
                : ColumnPairing.namesakes(
                        staged.schema(), staged.columns().keySet(), table.columns())
                    .keySet()),
        rules(),
        null);
  }

  private TableMapping.Target target(DestinationReader reader, ColumnLayout layout, Column column) {
    String name = column.name();
    Optional<YamlNode> own = Names.find(name, entry.entriesOf("fields"), YamlNode::name);
    Optional<TableSpec.Field> stated = Names.find(name, spec.fields(), TableSpec.Field::name);
    TableMapping.Filling filling =
        own.isPresent()
            ? TableMapping.Filling.FIELD
            : stated.isPresent()
                ? TableMapping.Filling.INHERITED
                : layout.sent().containsKey(name)
                    ? TableMapping.Filling.NAMESAKE
                    : unfilled(layout, column);
    FieldForm form =
        own.map(FieldForm::of)
            .or(
                () ->
                    stated
                        .flatMap(field -> field.value().column())
                        .or(() -> Optional.ofNullable(layout.sent().get(name)))
                        .map(FieldForm::ofColumn))
            .orElse(null);
    return new TableMapping.Target(
        name,
        column.type().declared(),
        !column.nullable(),
        filling,
        form,
        reader
            .listedValues(layout.table(), column)
            .map(allowed -> List.copyOf(allowed.labels().keySet()))
            .orElse(List.of()));
  }

  private static TableMapping.Filling unfilled(ColumnLayout layout, Column column) {
    if (layout.generated().contains(column.name()) || column.filled() == Column.Filled.COMPUTED) {
      return TableMapping.Filling.GENERATED;
    } else if (column.filled() != Column.Filled.NEVER) {
      return TableMapping.Filling.DEFAULT;
    }
    return column.nullable() ? TableMapping.Filling.EMPTY : TableMapping.Filling.MISSING;
  }

  private List<TableMapping.Source> sources(
      Function<String, TableMapping.Use> use, Set<String> withNamesakes) {
    return staged.columns().entrySet().stream()
        .map(
            column ->
                new TableMapping.Source(
                    column.getKey(),
                    column.getValue(),
                    use.apply(column.getKey()),
                    withNamesakes.contains(column.getKey())))
        .toList();
  }

  private boolean isAmong(String column, List<String> names) {
    return names.stream().anyMatch(name -> staged.resolveColumn(name).equals(Optional.of(column)));
  }

  private List<Map<String, String>> rules() {
    return entry.itemsOf("rules").stream()
        .map(
            rule ->
                rule.entries().stream()
                    .collect(Collectors.toMap(YamlNode::name, YamlNode::textOrEmpty)))
        .toList();
  }
}
