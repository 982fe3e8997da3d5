package dev.layover.review.rows;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.sql.CopyText;
import dev.layover.text.SecretMask;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Filters and sorts rows without giving away a masked value, as a series of filters otherwise
 * would. A masked value meets no filter, and has no place in an order.
 *
 * <p>Values that hold a secret are found here and not in SQL, which would send the secret to the
 * server.
 *
 * @param masksChanges whether a value that differs from the backed-up one is masked
 */
record MaskedSearch(
    RowBrowser browser,
    RowQuery query,
    List<GridColumn> filtered,
    GridColumn sorted,
    boolean masksChanges) {
  private static final String MATCHES =
      """
      select t.row_id{texts} from (select {key} as "sort key", * from {table} where {condition}) t {join}
      where {filteredAreShown}""";

  /**
   * A row whose sorted value holds a secret is left out. One whose sorted value is masked whole
   * comes last.
   */
  RowBrowser.Ids ids(long offset) {
    List<GridColumn> used = Stream.concat(filtered.stream(), Stream.of(sorted)).toList();
    if (used.stream().noneMatch(MaskedSearch::mayBeMasked)) {
      return browser.ids(query, offset);
    }
    long first = Math.max(0, Math.min(offset, Integer.MAX_VALUE));
    long end = first + RowBrowser.IDS_IN_A_SCAN + 1;
    String order =
        " order by case when "
            + areShown(List.of(sorted))
            + " then \"sort key\" end"
            + (query.descending() ? " desc" : "")
            + " nulls last, t.row_id";
    for (long limit = end + RowBrowser.IDS_IN_A_SCAN; ; limit *= 8) {
      List<Long> ids = new ArrayList<>();
      AtomicLong kept = new AtomicLong();
      long read =
          scan(
              used,
              order + " limit " + limit,
              id -> {
                if (kept.incrementAndGet() > first && kept.get() <= end) {
                  ids.add(id);
                }
              });
      if (kept.get() >= end || read < limit) {
        return browser.idsOf(query, ids);
      }
    }
  }

  RowBrowser.Count count() {
    if (filtered.stream().noneMatch(MaskedSearch::mayBeMasked)) {
      return browser.count(query, false);
    }
    AtomicLong kept = new AtomicLong();
    scan(filtered, "", id -> kept.incrementAndGet());
    return new RowBrowser.Count(kept.get(), 0, browser.table().condition(query));
  }

  /**
   * Passes on the id of each match that has no secret in these columns, and returns how many
   * matches were read.
   */
  private long scan(List<GridColumn> used, String ending, LongConsumer receiver) {
    GridTable table = browser.table();
    List<GridColumn> checked = used.stream().filter(MaskedSearch::mayBeMasked).toList();
    String statement =
        SqlTemplate.fill(
            MATCHES,
            Map.of(
                "texts",
                    checked.stream()
                        .map(column -> ", t." + column.sql() + "::text")
                        .collect(joining()),
                "key", sorted.orderedSql(),
                "table", table.name(),
                "condition", table.condition(query),
                "join",
                    masksChanges
                        ? "left join " + table.staged.original() + " o on o.row_id = t.row_id"
                        : "",
                "filteredAreShown", areShown(filtered)));
    SecretMask secrets = SecretMask.current();
    AtomicLong read = new AtomicLong();
    browser.select(
        query,
        statement + ending,
        text ->
            browser
                .sql()
                .copyOut(
                    text,
                    line -> {
                      read.incrementAndGet();
                      @Nullable String[] values = CopyText.decode(line, checked.size() + 1);
                      if (Arrays.stream(values, 1, values.length)
                          .allMatch(value -> value == null || secrets.apply(value).equals(value))) {
                        receiver.accept(Long.parseLong(requireNonNull(values[0])));
                      }
                    }));
    return read.get();
  }

  /** Returns SQL for whether row {@code t} shows its values in these columns. */
  private String areShown(List<GridColumn> columns) {
    return columns.stream()
        .filter(column -> masksChanges && !column.isOwn())
        .map(
            column ->
                " and o.row_id is not null and not ("
                    + browser.table().differs(column, "t", "o")
                    + ")")
        .collect(joining("", "true", ""));
  }

  /** Layover's own numbers and states are always shown. */
  private static boolean mayBeMasked(GridColumn column) {
    return !column.isOwn() || !(column.kind().isNumber() || column.name().equals(GridColumn.STATE));
  }
}
