package dev.layover.profile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.reference.StagedKeyValues;
import dev.layover.run.OrderedExecutor;
import dev.layover.run.StopSignal;
import dev.layover.sql.CopyText;
import dev.layover.sql.Sql;
import dev.layover.staging.Staging;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.SqlTemplate;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Profiles every column of some tables. Staging groups the rows by each of a few columns in one
 * scan, and streams the distinct values with their counts. So the figures are exact, and the heap
 * needed does not grow with the rows. Excluded, merged and gone rows are left out.
 */
public final class ColumnProfiler {
  private static final int THREADS = Math.min(4, Runtime.getRuntime().availableProcessors());
  private static final int SAMPLE = 1_000;
  private static final int MOST_COLUMNS_IN_A_SCAN = 24;

  /** A larger table is scanned for fewer columns at a time, so that all threads share its work. */
  private static final int SMALL_TABLE = 50_000;

  private static final String SCAN =
      """
      select k, n, v, {parsed} from (
        select case {positions} end as k, count(*) as n, coalesce({texts}) as v
        from (select {columns} from {stage} where {wanted}) s group by grouping sets ({sets})) g
      where v is not null""";

  /** A table's number of rows, and its columns' profiles by name. */
  public record Columns(long rows, Map<String, ColumnProfile> byName) {
    /** Returns whether every row has a value of its own in a column. */
    public boolean isUnique(String column) {
      return rows > 0 && requireNonNull(byName.get(column)).distinct() == rows;
    }
  }

  private final Staging staging;
  private final StopSignal stop;

  public ColumnProfiler(Staging staging, StopSignal stop) {
    this.staging = staging;
    this.stop = stop;
  }

  /** Returns the profiles by table name, in the order given. */
  public Map<String, Columns> profile(Collection<StagedTable> tables) {
    Map<String, Map<String, ColumnProfile>> profiles = new LinkedHashMap<>();
    Map<String, Long> rows = new ConcurrentHashMap<>();
    tables.forEach(table -> profiles.put(table.name(), new LinkedHashMap<>()));
    try (OrderedExecutor<Map.Entry<String, List<ColumnProfile>>> scans =
        new OrderedExecutor<>(
            THREADS,
            done ->
                done.getValue()
                    .forEach(
                        column ->
                            requireNonNull(profiles.get(done.getKey()))
                                .put(column.column(), column)))) {
      for (StagedTable table : tables) {
        List<String> names = List.copyOf(table.columns().keySet());
        int step =
            table.rowsRead() < SMALL_TABLE
                ? MOST_COLUMNS_IN_A_SCAN
                : Math.min(MOST_COLUMNS_IN_A_SCAN, Math.max(2, names.size() / 8));
        for (int from = 0; from < names.size(); from += step) {
          List<String> some = names.subList(from, Math.min(names.size(), from + step));
          scans.add(() -> Map.entry(table.name(), staging.borrow(sql -> scan(sql, table, some))));
        }
        rows.put(
            table.name(),
            staging
                .sql()
                .number(
                    "select count(*) from " + table.stage() + " where " + RowConditions.WANTED));
      }
      scans.finish();
    }
    Map<String, Columns> all = new LinkedHashMap<>();
    profiles.forEach(
        (table, columns) -> all.put(table, new Columns(rows.getOrDefault(table, 0L), columns)));
    return all;
  }

  private List<ColumnProfile> scan(Sql sql, StagedTable table, List<String> names) {
    stop.check();
    List<ColumnTally> tallies = tallies(sql, table, names);
    Function<IntFunction<String>, String> each =
        part -> IntStream.range(0, names.size()).mapToObj(part).collect(joining(", "));
    String parsed =
        IntStream.range(0, names.size())
            .boxed()
            .flatMap(
                i ->
                    tallies
                        .get(i)
                        .parsedSql("v")
                        .map(call -> " when " + i + " then " + call)
                        .stream())
            .collect(joining());
    sql.copyOut(
        SqlTemplate.fill(
            SCAN,
            Map.of(
                "parsed", parsed.isEmpty() ? "null" : "case k" + parsed + " end",
                "positions",
                    IntStream.range(0, names.size())
                        .mapToObj(i -> "when grouping(c" + i + ") = 0 then " + i)
                        .collect(joining(" ")),
                "texts", each.apply(i -> "c" + i + "::text collate \"default\""),
                "columns", each.apply(i -> tallies.get(i).groupedSql() + " as c" + i),
                "stage", table.stage(),
                "wanted", RowConditions.WANTED,
                "sets", each.apply(i -> "(c" + i + ")"))),
        line -> {
          @Nullable String[] values = CopyText.decode(new String(line, 0, line.length - 1, UTF_8));
          tallies
              .get(Integer.parseInt(requireNonNull(values[0])))
              .add(requireNonNull(values[2]), Long.parseLong(requireNonNull(values[1])), values[3]);
        });
    return tallies.stream().map(ColumnTally::result).toList();
  }

  private static List<ColumnTally> tallies(Sql sql, StagedTable table, List<String> names) {
    List<String> texts =
        names.stream().filter(name -> Content.ofType(table.type(name)) == Content.TEXT).toList();
    List<@Nullable String[]> sample =
        texts.isEmpty()
            ? List.of()
            : new StagedKeyValues(sql, Map.of(table.name(), table))
                .presentRows(table.name(), texts, SAMPLE)
                .values();
    return names.stream()
        .map(
            name -> {
              int at = texts.indexOf(name);
              return new ColumnTally(
                  table,
                  name,
                  at < 0
                      ? List.of()
                      : sample.stream().flatMap(row -> Stream.ofNullable(row[at])).toList());
            })
        .toList();
  }
}
