package dev.layover.staging.table;

import static dev.layover.sql.Quoting.quote;
import static java.util.stream.Collectors.joining;

import dev.layover.sql.Sql;
import dev.layover.text.SqlTemplate;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds rows by keys that are given as text by column. */
public final class RowFinder {
  private static final String FIND =
      "select k.n, min(s.row_id) from unnest({arrays}) with ordinality k({names}, n) join {rows} s on {equal} group by 1 having count(*) = 1";

  private RowFinder() {}

  /** Returns the id of the row of each key that exactly one row has. The columns must exist. */
  public static Map<Map<String, String>, Long> find(
      Sql sql, String rows, Collection<Map<String, String>> keys) {
    Map<Map<String, String>, Long> ids = new HashMap<>();
    keys.stream()
        .distinct()
        .collect(Collectors.groupingBy(key -> List.copyOf(key.keySet())))
        .forEach(
            (columns, alike) -> {
              Function<IntFunction<String>, Stream<String>> each =
                  part -> IntStream.range(0, columns.size()).mapToObj(part);
              String query =
                  SqlTemplate.fill(
                      FIND,
                      Map.of(
                          "arrays", each.apply(i -> "?::text[]").collect(joining(", ")),
                          "names", each.apply(i -> "k" + i).collect(joining(", ")),
                          "rows", rows,
                          "equal",
                              each.apply(i -> "s." + quote(columns.get(i)) + "::text = k.k" + i)
                                  .collect(joining(" and "))));
              Object[] arrays =
                  columns.stream()
                      .map(column -> alike.stream().map(key -> key.get(column)).toList())
                      .toArray();
              sql.withoutPlannerMethod(
                      "nestloop",
                      () ->
                          sql.list(
                              query,
                              row -> Map.entry(alike.get(row.getInt(1) - 1), row.getLong(2)),
                              arrays))
                  .forEach(found -> ids.put(found.getKey(), found.getValue()));
            });
    return ids;
  }
}
