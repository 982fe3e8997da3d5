package dev.layover.profile;

import static dev.layover.sql.Quoting.quoted;
import static java.util.Objects.requireNonNullElse;

import dev.layover.mapping.column.ReferenceName;
import dev.layover.sql.Sql;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.SqlTemplate;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds the columns that identify a table's rows, from its profile. */
public final class LikelyKeys {
  private static final int LONGEST_KEY = 64;
  private static final int PAIRED_COLUMNS = 4;

  private LikelyKeys() {}

  /**
   * Returns the columns in which every row has a value of its own, those named like a key first.
   */
  public static List<String> single(ColumnProfiler.Columns columns) {
    return columns.byName().values().stream()
        .filter(column -> columns.isUnique(column.column()) && mayBeKey(column))
        .map(ColumnProfile::column)
        .sorted(Comparator.comparing(name -> !isNamedLikeKey(name)))
        .toList();
  }

  /**
   * Returns the key to assume for each table that has a unique column which is named like a key or
   * comes first.
   */
  public static Map<String, List<String>> assumed(Map<String, ColumnProfiler.Columns> tables) {
    Map<String, List<String>> keys = new HashMap<>();
    tables.forEach(
        (table, columns) ->
            single(columns).stream()
                .filter(
                    name ->
                        isNamedLikeKey(name)
                            || name.equals(columns.byName().keySet().iterator().next()))
                .findFirst()
                .ifPresent(name -> keys.put(table, List.of(name))));
    return keys;
  }

  /** Returns the first pair of the leading columns that identifies the rows, if there is one. */
  static Optional<List<String>> pair(Sql sql, StagedTable table, ColumnProfiler.Columns columns) {
    List<ColumnProfile> full =
        columns.byName().values().stream()
            .filter(column -> column.filled() == columns.rows() && mayBeKey(column))
            .limit(PAIRED_COLUMNS)
            .toList();
    return IntStream.range(0, full.size())
        .boxed()
        .flatMap(
            second ->
                full.subList(0, second).stream()
                    .filter(
                        first ->
                            (double) first.distinct() * full.get(second).distinct()
                                >= columns.rows())
                    .map(first -> List.of(first.column(), full.get(second).column())))
        .filter(pair -> repeatedRows(sql, table, pair) == 0)
        .findFirst();
  }

  /** Returns how many rows lack the key, or have that of another row of their source. */
  static long repeatedRows(Sql sql, StagedTable table, List<String> key) {
    return sql.number(
        SqlTemplate.fill(
            "select coalesce(sum(n), 0) from (select count(*) as n from {stage} where {wanted} group by row_source, {key} having count(*) > 1 or num_nulls({key}) > 0) k",
            Map.of("stage", table.stage(), "wanted", RowConditions.WANTED, "key", quoted(key))));
  }

  private static boolean mayBeKey(ColumnProfile column) {
    return Set.of(Content.WHOLE_NUMBER, Content.UUID, Content.EMAIL, Content.PICK_LIST)
            .contains(column.content())
        || (column.content() == Content.TEXT
            && requireNonNullElse(column.longest(), 0L) <= LONGEST_KEY
            && column.commonest().stream().noneMatch(value -> value.value().strip().contains(" ")));
  }

  static boolean isNamedLikeKey(String column) {
    return column.matches("id|no|nr|key|code|ref|number") || new ReferenceName(column).saysKey();
  }
}
