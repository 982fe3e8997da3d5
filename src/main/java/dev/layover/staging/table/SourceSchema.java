package dev.layover.staging.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.layover.project.StagedNames;
import dev.layover.run.Problems;
import dev.layover.run.RefusedException;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.schema.CollationFolding;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.value.ValueKind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns and keys that a source reported for a table at backup, under their staged names. It
 * is stored as JSON.
 *
 * @param sources the values of {@code row_source} in the table: the connections that its rows were
 *     first read from
 * @param sourceTable the table's full name in the first source; empty for a query
 * @param key the staged names of the primary key's columns
 * @param emptied the cells that each source's last read turned into null
 * @param hadUnreadableValues whether any backup has staged the marker of a value that could not be
 *     read. It stays true, because a copy of the marker may outlast the original
 */
public record SourceSchema(
    List<String> sources,
    TextOrigin origin,
    String sourceTable,
    List<SourceColumn> columns,
    List<String> key,
    List<SourceReference> foreignKeys,
    List<Emptied> emptied,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean hadUnreadableValues) {
  /** Defaults the emptied cells, which are missing from JSON that an earlier version stored. */
  public SourceSchema {
    emptied = Objects.requireNonNullElse(emptied, List.of());
  }

  public SourceSchema(
      List<String> sources,
      TextOrigin origin,
      String sourceTable,
      List<SourceColumn> columns,
      List<String> key,
      List<SourceReference> foreignKeys) {
    this(sources, origin, sourceTable, columns, key, foreignKeys, List.of(), false);
  }

  /** How many cells of a file's column show an error, such as #N/A, and were staged as null. */
  public record Emptied(String source, String column, long cells) {}

  /** A column, with its staged name and its name in the source. */
  public record SourceColumn(
      String name, String sourceName, String declared, String type, Set<CollationFolding> folds) {
    public SourceColumn withType(String other) {
      return new SourceColumn(name, sourceName, declared, other, folds);
    }
  }

  /**
   * A foreign key: this table's staged columns, and the source's names for the other table and its
   * columns.
   */
  public record SourceReference(List<String> columns, String sourceTable, List<String> referred) {}

  /** Returns the schema of a table that no source has described. */
  public static SourceSchema empty(String source) {
    return new SourceSchema(
        List.of(source), TextOrigin.DATABASE, "", List.of(), List.of(), List.of());
  }

  /**
   * Builds the schema of a source table or, if {@code table} is null, of a query, and gives each
   * column its staged name.
   *
   * @param earlier the columns of an earlier backup or another source, which keep their names
   * @param taken other names that a new column must not get
   */
  public static SourceSchema of(
      String source,
      TextOrigin textOrigin,
      @Nullable Table table,
      List<Column> read,
      List<SourceColumn> earlier,
      Collection<String> taken) {
    @Nullable String[] kept = new String[read.size()];
    List<SourceColumn> unclaimed = new ArrayList<>(earlier);
    // The next export may spell a header in another letter case.
    for (UnaryOperator<String> spelling :
        List.<UnaryOperator<String>>of(name -> name, Names::loose)) {
      Map<String, Deque<SourceColumn>> offered =
          unclaimed.stream()
              .collect(
                  Collectors.groupingBy(
                      sourceColumn -> spelling.apply(sourceColumn.sourceName()),
                      Collectors.toCollection(ArrayDeque::new)));
      for (int i = 0; i < kept.length; i++) {
        SourceColumn same =
            kept[i] != null
                ? null
                : offered
                    .getOrDefault(spelling.apply(read.get(i).name()), new ArrayDeque<>())
                    .poll();
        if (same != null) {
          kept[i] = same.name();
          unclaimed.remove(same);
        }
      }
    }
    List<String> added =
        IntStream.range(0, read.size())
            .filter(i -> kept[i] == null)
            .mapToObj(i -> read.get(i).name())
            .toList();
    Iterator<String> newNames =
        StagedNames.distinct(
                added,
                StagedNames::column,
                Stream.concat(earlier.stream().map(SourceColumn::name), taken.stream()).toList())
            .iterator();
    List<SourceColumn> parts = new ArrayList<>();
    Map<String, String> staged = new HashMap<>();
    for (int i = 0; i < read.size(); i++) {
      Column column = read.get(i);
      parts.add(
          new SourceColumn(
              Objects.requireNonNullElseGet(kept[i], newNames::next),
              column.name(),
              column.type().declared(),
              column.type().staged(),
              column.folds()));
      staged.put(column.name(), parts.get(i).name());
    }
    if (table == null) {
      return new SourceSchema(List.of(source), textOrigin, "", parts, List.of(), List.of());
    }
    UnaryOperator<List<String>> rename =
        names -> names.stream().map(name -> requireNonNull(staged.get(name))).toList();
    List<SourceReference> links =
        table.foreignKeys().stream()
            .map(
                key ->
                    new SourceReference(rename.apply(key.columns()), key.table(), key.referred()))
            .toList();
    return new SourceSchema(
        List.of(source), textOrigin, table.fullName(), parts, rename.apply(table.key()), links);
  }

  /** Returns the first source. A row that is added in staging belongs to it. */
  public String source() {
    return sources.get(0);
  }

  /**
   * Merges in another schema's sources and columns, with types that can hold the values of both.
   */
  public SourceSchema with(SourceSchema other) {
    Map<String, SourceColumn> parts = new LinkedHashMap<>();
    Stream.concat(columns.stream(), other.columns.stream())
        .forEach(
            sourceColumn ->
                parts.merge(
                    sourceColumn.name(),
                    sourceColumn,
                    (first, second) ->
                        (first.declared().isEmpty() ? second : first)
                            .withType(common(first.type(), second.type()))));
    return new SourceSchema(
        Stream.concat(sources.stream(), other.sources.stream()).distinct().toList(),
        origin == TextOrigin.DATABASE || other.origin == TextOrigin.FILE ? other.origin : origin,
        sourceTable,
        List.copyOf(parts.values()),
        key,
        foreignKeys,
        Stream.concat(
                emptied.stream(),
                other.emptied.stream().filter(cells -> !sources.contains(cells.source())))
            .toList(),
        hadUnreadableValues || other.hadUnreadableValues);
  }

  /** Returns a copy with the given types, which are keyed by staged column name. */
  public SourceSchema withTypes(Map<String, String> types) {
    return new SourceSchema(
        sources,
        origin,
        sourceTable,
        columns.stream()
            .map(
                sourceColumn ->
                    sourceColumn.withType(
                        types.getOrDefault(sourceColumn.name(), sourceColumn.type())))
            .toList(),
        key,
        foreignKeys,
        emptied,
        hadUnreadableValues);
  }

  /** Returns a copy that has had unreadable values. */
  public SourceSchema withUnreadableValues() {
    return new SourceSchema(sources, origin, sourceTable, columns, key, foreignKeys, emptied, true);
  }

  /**
   * Returns a copy with its source's counts of emptied cells, which are keyed by the file's column
   * names.
   */
  public SourceSchema withEmptied(Map<String, Long> cells) {
    return new SourceSchema(
        sources,
        origin,
        sourceTable,
        columns,
        key,
        foreignKeys,
        cells.entrySet().stream()
            .map(column -> new Emptied(source(), column.getKey(), column.getValue()))
            .toList(),
        hadUnreadableValues);
  }

  public List<String> names() {
    return columns.stream().map(SourceColumn::name).toList();
  }

  public Optional<SourceColumn> column(String name) {
    return columns.stream().filter(sourceColumn -> sourceColumn.name().equals(name)).findFirst();
  }

  /**
   * Finds which of the present staged columns a name means. The name may be staging's or the
   * source's.
   */
  public Optional<String> resolve(String name, Collection<String> present) {
    if (present.contains(name)) {
      return Optional.of(name);
    }
    return Names.find(name, columns, SourceColumn::sourceName)
        .map(SourceColumn::name)
        .filter(present::contains)
        .or(() -> Names.find(name, present));
  }

  /**
   * Resolves each name of a setting in {@code layover.yml} to a staged column. Throws a refusal
   * that suggests the closest column if one is unknown.
   */
  public List<String> resolve(
      List<String> names, Collection<String> present, Function<String, RefusedException> refusal) {
    return Problems.mapAll(
        names,
        name ->
            resolve(name, present)
                .orElseThrow(
                    () ->
                        refusal.apply(
                            "has no column \"" + name + "\". " + Messages.suggest(name, present))));
  }

  /** Returns the narrowest staging type that can hold the values of both types. */
  private static String common(String one, String other) {
    if (one.equals(other)) {
      return one;
    }
    List<String> both = List.of(one, other);
    List<String> whole = List.of("bool", "int2", "int4", "int8");
    if (whole.containsAll(both)) {
      return whole.get(Math.max(whole.indexOf(one), whole.indexOf(other)));
    }
    if (both.stream()
        .allMatch(type -> whole.contains(type) || ValueKind.ofStaged(type).isNumber())) {
      return "numeric";
    }
    return both.contains("bytea") ? "bytea" : "text";
  }
}
