package dev.layover.review;

import static dev.layover.postgres.Quoting.literal;
import static java.util.Objects.requireNonNullElse;

import dev.layover.postgres.Sql;
import dev.layover.staging.StagedTable;
import dev.layover.staging.State;
import dev.layover.text.Template;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * The rows of one table that went wrong for one cause.
 *
 * @param example what the log of one of them, {@code exampleRow}, says
 * @param sql a query that selects exactly these rows
 */
public record ErrorGroup(
    String table,
    State state,
    String code,
    String cause,
    long rows,
    long exampleRow,
    String example,
    String sql) {

  /** Causes first and the rows that they block after, each with the most rows first. */
  public static List<ErrorGroup> of(Sql sql, Collection<StagedTable> tables) {
    List<ErrorGroup> groups = new ArrayList<>();
    for (StagedTable table : tables) {
      String query =
          """
          select g.*, s.status_subject, s.status_description
          from (select {state} as state, status_referencecode as code, layover.cause(coalesce(status_subject, '')) as cause, count(*) as n, min(row_id) as row_id
                from {stage} where status_referencecode <> '' and {troubled} group by 1, 2, 3) g
          join {stage} s using (row_id) order by row_id""";
      groups.addAll(
          sql.list(
              Template.fill(
                  query,
                  Map.of(
                      "state", State.OF_ROW, "stage", table.stage(), "troubled", State.troubled())),
              row -> {
                State state = State.of(row.getString("state"));
                String code = row.getString("code");
                String cause = row.getString("cause");
                String subject = requireNonNullElse(row.getString("status_subject"), "");
                String log = requireNonNullElse(row.getString("status_description"), "");
                int last = subject.isEmpty() ? -1 : log.lastIndexOf(subject);
                String select =
                    "select * from "
                        + table.name()
                        + " where status_referencecode = "
                        + literal(code)
                        + " and layover.cause(status_subject) = "
                        + literal(cause)
                        + " and layover.state("
                        + table.name()
                        + ".*) = "
                        + literal(state.word());
                return new ErrorGroup(
                    table.name(),
                    state,
                    code,
                    cause,
                    row.getLong("n"),
                    row.getLong("row_id"),
                    last < 0
                        ? subject
                        : log.substring(last).replaceFirst("(?s)\n\\d{4}-\\d\\d-\\d\\d .*", ""),
                    select);
              }));
    }
    groups.sort(
        Comparator.comparing((ErrorGroup group) -> group.state() == State.BLOCKED)
            .thenComparing(group -> -group.rows()));
    return groups;
  }
}
