package dev.layover.suggest;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.column.ColumnPairing;
import dev.layover.profile.Content;
import dev.layover.project.model.Model;
import dev.layover.project.model.ModelTable;
import dev.layover.setup.app.Samples;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.suggest.name.NameReader;
import dev.layover.suggest.name.Phrase;
import dev.layover.text.Names;
import dev.layover.value.ColumnType;
import dev.layover.value.ValueKind;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A table of a destination or a model, as proposals see it.
 *
 * @param columns those that a project may fill
 * @param records how many records it has, as far as a sample shows
 */
record TargetTable(Table table, Phrase phrase, List<Target> columns, int records) {
  /**
   * One column.
   *
   * @param phrase its name within its table
   * @param parent the table that it refers to, if any
   * @param held the values that the table's records have in it, in lower case
   */
  record Target(
      Column column,
      Phrase phrase,
      Content content,
      @Nullable String parent,
      @Nullable AllowedValues allowed,
      boolean isUnique,
      Set<String> held) {
    String name() {
      return column.name();
    }

    boolean isRequired() {
      return !column.nullable() && column.filled() == Column.Filled.NEVER;
    }
  }

  String name() {
    return table.shortName();
  }

  static List<TargetTable> ofDestination(
      DestinationReader reader, List<Table> tables, NameReader names) {
    return of(
        tables,
        names,
        reader::sample,
        table -> reader.constraintsOf(table).unique().values(),
        (table, column) -> reader.parentOf(table, column).map(Table::shortName),
        reader::allowed);
  }

  static List<TargetTable> ofModel(Model model, NameReader names) {
    Function<Table, ModelTable> modelled =
        table -> requireNonNull(model.tables().get(table.name()));
    return of(
        tablesOf(model),
        names,
        table -> Samples.Sample.NONE,
        table -> List.of(),
        (table, column) -> modelled.apply(table).referredBy(column),
        (table, column) ->
            column.type().kind() == ValueKind.BOOLEAN
                ? Optional.of(AllowedValues.FLAG)
                : Optional.ofNullable(modelled.apply(table).values().get(column.name()))
                    .map(values -> AllowedValues.of(values.keySet())));
  }

  /** Returns a model's tables as those of a destination that generates its keys. */
  static List<Table> tablesOf(Model model) {
    return model.tables().values().stream()
        .map(
            table ->
                new Table(
                    "",
                    table.name(),
                    false,
                    false,
                    table.types().entrySet().stream()
                        .map(
                            column ->
                                new Column(
                                    column.getKey(),
                                    ColumnType.of(column.getValue(), column.getValue()),
                                    true,
                                    column.getKey().equals(ModelTable.KEY)
                                        ? Column.Filled.BY_GENERATOR
                                        : Column.Filled.NEVER,
                                    Set.of()))
                        .toList(),
                    List.of(ModelTable.KEY),
                    List.of()))
        .toList();
  }

  private static List<TargetTable> of(
      List<Table> tables,
      NameReader names,
      Function<Table, Samples.Sample> samples,
      Function<Table, Collection<List<String>>> uniqueKeys,
      BiFunction<Table, String, Optional<String>> parents,
      BiFunction<Table, Column, Optional<AllowedValues>> allowed) {
    Map<String, Phrase> tableNames = names.tables(tables.stream().map(Table::name).toList());
    return tables.stream()
        .map(
            table -> {
              Phrase phrase = requireNonNull(tableNames.get(table.name()));
              Map<String, Phrase> columnNames = names.columns(table.columnNames());
              Samples.Sample sample = samples.apply(table);
              List<String> generated = ColumnPairing.generated(table);
              List<Target> columns =
                  table.columns().stream()
                      .filter(
                          column ->
                              column.filled() != Column.Filled.COMPUTED
                                  && !generated.contains(column.name())
                                  && !column.local())
                      .map(
                          column -> {
                            Phrase own = requireNonNull(columnNames.get(column.name()));
                            String parent = parents.apply(table, column.name()).orElse(null);
                            AllowedValues values = allowed.apply(table, column).orElse(null);
                            return new Target(
                                column,
                                parent == null ? own.within(phrase) : own,
                                values != null && values.isFlag()
                                    ? Content.FLAG
                                    : contentOf(column, own),
                                parent,
                                values,
                                table.key().equals(List.of(column.name()))
                                    || uniqueKeys.apply(table).contains(List.of(column.name())),
                                sample.values(column.name()).stream()
                                    .filter(value -> !value.isBlank())
                                    .map(value -> value.strip().toLowerCase(Locale.ROOT))
                                    .collect(Collectors.toSet()));
                          })
                      .toList();
              return new TargetTable(table, phrase, columns, sample.rows().size());
            })
        .toList();
  }

  /** A text column's name may say more of its values than its type does. */
  private static Content contentOf(Column column, Phrase name) {
    ValueKind kind = column.type().intended();
    if (kind != ValueKind.TEXT && kind != ValueKind.MEMBER) {
      return Content.ofKind(kind);
    }
    if (name.mentions("email") || name.mentions("phone", "fax")) {
      return name.mentions("email") ? Content.EMAIL : Content.PHONE;
    }
    return Names.snake(column.name()).matches(".*_(at|on|date)|date(_.*)?")
        ? Content.DATE
        : kind == ValueKind.MEMBER ? Content.OTHER : Content.TEXT;
  }
}
