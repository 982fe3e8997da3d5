package dev.layover.review.rows;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;

/**
 * Which rows of a staged table to take, and in what order. A row must fit every part that is given.
 *
 * @param filters by column, each as {@link RowFilter} reads it
 * @param where a SQL condition, or empty
 * @param changedOnly whether to take only rows that differ from their originals, or have none
 * @param rowIds empty for any
 * @param sort a column; empty for the order read
 */
public record RowQuery(
    String table,
    Map<String, String> filters,
    String where,
    boolean changedOnly,
    List<Long> rowIds,
    String sort,
    boolean descending) {
  /** Defaults the parts that a front end's JSON leaves out. */
  public RowQuery {
    filters = requireNonNullElse(filters, Map.of());
    where = requireNonNullElse(where, "").strip();
    rowIds = requireNonNullElse(rowIds, List.of());
    sort = requireNonNullElse(sort, "");
  }
}
