package dev.layover.mapping.column;

import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Names;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Pairs staged columns with destination columns by name, and finds the keys that the destination
 * generates.
 */
public final class ColumnPairing {
  private static final Pattern ID = Pattern.compile("id_.+|.+id");

  private ColumnPairing() {}

  /**
   * Maps staged column names to the destination columns of the same name, ignoring case and
   * underscores. Exact matches come first, and no column is paired twice.
   */
  public static Map<String, Column> namesakes(
      SourceSchema schema, Collection<String> staged, Collection<Column> destination) {
    Map<String, Column> pairs = new HashMap<>();
    List<Column> free = new ArrayList<>(destination);
    List<BiPredicate<String, String>> comparisons =
        List.of(
            String::equals,
            (a, b) -> Names.snake(a).equals(Names.snake(b)),
            (a, b) -> !Names.loose(a).isEmpty() && Names.loose(a).equals(Names.loose(b)));
    for (BiPredicate<String, String> sameName : comparisons) {
      for (UnaryOperator<String> nameOf :
          List.<UnaryOperator<String>>of(
              name -> schema.column(name).map(SourceSchema.SourceColumn::sourceName).orElse(name),
              name -> name)) {
        for (String name : staged) {
          if (!pairs.containsKey(name)) {
            String spelling = nameOf.apply(name);
            List<Column> matches =
                free.stream()
                    .filter(column -> sameName.test(spelling, column.name()))
                    .filter(column -> !column.local() || schema.column(name).isEmpty())
                    .toList();
            if (matches.size() == 1) {
              pairs.put(name, matches.get(0));
              free.remove(matches.get(0));
            }
          }
        }
      }
    }
    return pairs;
  }

  /**
   * Returns the column of a file that matches the destination's key under another name, as {@code
   * Client ID} matches {@code clients.id} and {@code ID} matches {@code clients.client_id}.
   *
   * @param namesakes the pairs already made by name between {@code unsent} and {@code free}
   */
  static Optional<String> ownId(
      TableSpec spec,
      StagedTable staged,
      Table table,
      List<String> unsent,
      List<Column> free,
      Map<String, Column> namesakes) {
    TextOrigin textOrigin = staged.schema().origin();
    if (textOrigin == TextOrigin.DATABASE
        || textOrigin == TextOrigin.API
        || table.key().size() != 1) {
      return Optional.empty();
    }
    Column key = table.column(table.key().get(0));
    List<String> tables =
        Stream.of(spec.name(), table.name()).map(ReferenceName::plainTable).toList();
    if (!free.contains(key)
        || namesakes.containsValue(key)
        || key.filled() == Column.Filled.BY_DEFAULT
        || !isIdOf(tables, key.name())) {
      return Optional.empty();
    }
    List<String> declared = staged.key(spec);
    List<String> matches =
        unsent.stream()
            .filter(name -> !namesakes.containsKey(name) && isIdOf(tables, name))
            .filter(name -> declared.isEmpty() || declared.equals(List.of(name)))
            .filter(
                name ->
                    spec.references().stream()
                        .noneMatch(reference -> Names.find(name, reference.columns()).isPresent()))
            .toList();
    return matches.size() == 1 ? Optional.of(matches.get(0)) : Optional.empty();
  }

  private static boolean isIdOf(List<String> tables, String column) {
    return Names.loose(column).equals("id")
        || (ID.matcher(Names.snake(column)).matches()
            && new ReferenceName(column).match(tables, false) == ReferenceName.Match.EXACT);
  }

  /**
   * Returns the key columns that the destination can generate. A foreign key is never one of them.
   */
  public static List<String> generated(Table table) {
    return table.key().stream()
        .filter(
            name ->
                table.column(name).filled() == Column.Filled.BY_GENERATOR
                    || table.column(name).filled() == Column.Filled.COMPUTED)
        .filter(
            name ->
                table.foreignKeys().stream().noneMatch(key -> key.columns().equals(List.of(name))))
        .toList();
  }

  /**
   * Adds the columns that the project sends to a destination table that accepts any column. They
   * have their staged names, or their source names if the source is an API too.
   */
  public static Table withSentColumns(TableSpec spec, StagedTable staged, Table table) {
    List<String> fields =
        Stream.concat(
                spec.fields().stream().map(TableSpec.Field::name),
                Stream.ofNullable(spec.referenceCode()))
            .toList();
    List<String> omitted = ExtraMembers.omittedColumns(spec, staged);
    List<String> renamed =
        spec.fields().stream()
            .flatMap(
                field ->
                    field.value() instanceof ValueSpec.Name name
                        ? staged.resolveColumn(name.name()).stream()
                        : Stream.empty())
            .toList();
    List<String> key = staged.key(spec);

    boolean replaced =
        key.size() == 1
            && isSurrogate(spec, staged, key.get(0))
            && spec.references().stream().noneMatch(reference -> reference.columns().equals(key));
    Table named = table.with(fields);
    List<String> rest =
        staged.columns().keySet().stream()
            .filter(
                name ->
                    !omitted.contains(name)
                        && !renamed.contains(name)
                        && !(replaced && key.contains(name)))
            .toList();
    Set<String> paired = namesakes(staged.schema(), rest, named.columns()).keySet();
    return named.with(
        rest.stream()
            .filter(name -> !paired.contains(name))
            .map(
                name -> {
                  String source =
                      staged
                          .schema()
                          .column(name)
                          .map(SourceSchema.SourceColumn::sourceName)
                          .orElse(name);
                  return staged.schema().origin() == TextOrigin.API
                      ? source
                      : name.equals(Names.snake(source) + "_") ? Names.snake(source) : name;
                })
            .toList());
  }

  /**
   * Returns whether a key column is a surrogate key, such as a number or a UUID. Unlike a code, it
   * has no meaning once the record has a new key.
   */
  public static boolean isSurrogate(TableSpec spec, StagedTable staged, String name) {
    return spec.model() != null
        || Set.of(ValueKind.INTEGER, ValueKind.UUID).contains(ValueKind.ofStaged(staged.type(name)))
        || staged
            .schema()
            .column(name)
            .filter(sourceColumn -> sourceColumn.declared().matches("(?i)\\w*int(eger)?"))
            .isPresent();
  }
}
