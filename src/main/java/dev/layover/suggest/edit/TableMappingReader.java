package dev.layover.suggest.edit;

import static java.util.Objects.requireNonNull;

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
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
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
        staged.columns().keySet().stream()
            .map(
                name ->
                    new TableMapping.Source(
                        name, staged.type(name), TableMapping.Use.LEFT_BEHIND, false, null))
            .toList(),
        rules(),
        problem);
  }

  private TableMapping describe(DestinationReader reader, Table found, List<String> choices) {
    boolean takesAny = reader.destination().has(Capability.ANY_COLUMN);
    Table table = takesAny ? ColumnPairing.withSentColumns(spec, staged, found) : found;
    ColumnLayout layout = new ColumnLayout(spec, staged, table);
    List<TableMapping.Target> targets =
        table.columns().stream().map(column -> target(reader, layout, column)).toList();
    List<String> read =
        Stream.concat(
                ReadWords.of(entry),
                spec.fields().stream().flatMap(field -> field.value().column().stream()))
            .flatMap(word -> staged.resolveColumn(word).stream())
            .toList();
    Map<String, TableMapping.Use> uses = uses(layout, targets, read);
    Map<String, Column> namesakes =
        ColumnPairing.namesakes(staged.schema(), staged.columns().keySet(), table.columns());
    List<TableMapping.Source> sources =
        staged.columns().keySet().stream()
            .map(
                name ->
                    new TableMapping.Source(
                        name,
                        staged.type(name),
                        uses.getOrDefault(name, TableMapping.Use.REPLACED),
                        read.contains(name),
                        Optional.ofNullable(namesakes.get(name))
                            .map(Column::name)
                            .orElse(takesAny ? name : null)))
            .toList();
    return new TableMapping(
        spec.name(), Digest.of(text), table.shortName(), choices, targets, sources, rules(), null);
  }

  /** A later use takes the place of an earlier one. */
  private Map<String, TableMapping.Use> uses(
      ColumnLayout layout, List<TableMapping.Target> targets, List<String> read) {
    Map<String, TableMapping.Use> uses = new HashMap<>();
    BiConsumer<Collection<String>, TableMapping.Use> mark =
        (names, use) ->
            names.forEach(
                name -> staged.resolveColumn(name).ifPresent(column -> uses.put(column, use)));
    mark.accept(
        layout.lost(read),
        spec.model() == null ? TableMapping.Use.UNPLACED : TableMapping.Use.LEFT_BEHIND);
    mark.accept(spec.omit(), TableMapping.Use.LEFT_BEHIND);
    mark.accept(read, TableMapping.Use.IN_FIELD);
    mark.accept(entry.namesOf("omit"), TableMapping.Use.OMITTED);
    mark.accept(
        targets.stream()
            .filter(target -> target.filling() == TableMapping.Filling.NAMESAKE)
            .map(target -> requireNonNull(layout.sent().get(target.name())))
            .toList(),
        TableMapping.Use.SENT);
    return uses;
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

  private List<Map<String, String>> rules() {
    return entry.itemsOf("rules").stream()
        .map(
            rule ->
                rule.entries().stream()
                    .collect(Collectors.toMap(YamlNode::name, YamlNode::textOrEmpty)))
        .toList();
  }
}
