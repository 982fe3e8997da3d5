package dev.layover.restore.plan;

import static java.util.stream.Collectors.joining;

import dev.layover.sql.Sql;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.SqlTemplate;
import java.util.Collection;
import java.util.Map;

/**
 * The rows of one table that a command works on.
 *
 * @param condition SQL over the staged table
 * @param rows how many rows meet the condition
 * @param oneGroup whether they share one batch and batch group, which halves the cost of sorting
 *     them
 */
public record Selection(String condition, long rows, boolean oneGroup, Lowest lowest) {
  /** The lowest batch and batch group among the rows. They are 0 unless the rows were counted. */
  public record Lowest(int batch, int group) {}

  public Selection(String condition, long rows, boolean oneGroup) {
    this(condition, rows, oneGroup, new Lowest(0, 0));
  }

  /** Selects the rows with these ids. */
  public static Selection of(Collection<Long> rowIds) {
    return new Selection(
        rowIds.stream().map(String::valueOf).collect(joining(",", "row_id = any ('{", "}')")),
        rowIds.size(),
        false);
  }

  /** Selects the rows that meet a condition, and counts them. */
  public static Selection of(Sql sql, StagedTable table, String condition) {
    String query =
        SqlTemplate.fill(
            """
            select count(*), min(batch_number) = max(batch_number) and min(batch_group) = max(batch_group),
                   min(batch_number), min(batch_group)
            from {stage} where {condition}""",
            Map.of("stage", table.stage(), "condition", condition));
    return sql.list(
            query,
            row ->
                new Selection(
                    condition,
                    row.getLong(1),
                    row.getBoolean(2),
                    new Lowest(row.getInt(3), row.getInt(4))))
        .get(0);
  }
}
