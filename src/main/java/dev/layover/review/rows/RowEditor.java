package dev.layover.review.rows;

import static dev.layover.sql.Quoting.literal;

import dev.layover.mapping.zone.StatementZones;
import dev.layover.project.Project;
import dev.layover.run.RefusedException;
import dev.layover.sql.DatabaseErrors;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Edits staged rows, unless any has been written to since the user saw it.
 *
 * @param sql a connection on which edits count as made by hand
 */
public record RowEditor(Project project, Sql sql, GridTable table) {
  private static final String STALE =
      " changed since you loaded the page, so nothing was saved.\nLook at what is there now, and make your change again.";

  private static final String LIMITED_TYPE =
      "select format_type(atttypid, atttypmod), format_type(atttypid, -1) from pg_attribute where attrelid = ?::regclass and attname = ? and atttypmod >= 0";

  /** What an edit did, and the SQL that does the same. */
  public record Done(long rows, String statement) {}

  public Done apply(RowChange change) {
    GridColumn column = table.column(change.column());
    if (!column.isEditable()) {
      throw new RefusedException(
          "Layover keeps " + column.name() + " itself. Choose another column.");
    }

    String condition = table.condition(change.query());
    String statement =
        "update "
            + table.name()
            + " set "
            + column.sql()
            + " = "
            + literal(change.value())
            + " where "
            + condition;
    String stale = (change.rows() == 1 ? "This row has" : "Some of these rows have") + STALE;
    try {
      return sql.inTransaction(
          () -> {
            // The count and the update see one snapshot, and the update fails on a row that has
            // changed since.
            sql.execute(
                "set transaction isolation level repeatable read; set local lock_timeout = '5s'");
            Optional.ofNullable(change.value()).ifPresent(value -> requireExact(column, value));
            StatementZones zones = new StatementZones(project, sql);
            String now =
                "select count(*) || ' ' || coalesce(sum(xmin::text::bigint), 0) from "
                    + table.name()
                    + " where "
                    + condition;
            if (!run(zones, now, sql::texts).equals(List.of(change.rows() + " " + change.version()))
                || run(zones, statement, sql::execute) != change.rows()) {
              throw new RefusedException(stale);
            }
            return new Done(change.rows(), statement);
          });
    } catch (SqlFailure e) {
      if (e.is("08", "57P")) {
        throw e;
      }
      throw new RefusedException(
          e.is("40")
              ? stale
              : e.is("55P03")
                  ? "A run or another session is writing to these rows, so nothing was saved. Try again in a moment."
                  : DatabaseErrors.inFull(e.reason()) + "\nNothing was saved.",
          e);
    }
  }

  /**
   * Refuses a value that would be guessed at, or rounded to a precision that a DBA has given the
   * column.
   */
  private void requireExact(GridColumn column, String value) {
    RowFilter.requireUnambiguous(column, value);
    if (column.type().equals("timestamptz") && !RowFilter.hasOffset(value)) {
      throw new RefusedException(
          "Give a value of " + column.name() + " its offset, as in: 2027-01-31 14:30:00+00");
    }
    for (String[] types :
        sql.list(
            LIMITED_TYPE,
            row -> new String[] {row.getString(1), row.getString(2)},
            table.staged.stage(),
            column.name())) {
      if (sql.exists(
          "select where "
              + literal(value)
              + "::"
              + types[0]
              + " <> "
              + literal(value)
              + "::"
              + types[1])) {
        throw new RefusedException(
            column.name()
                + " is "
                + types[0]
                + ", and would round or cut this value. Give one that fits.");
      }
    }
  }

  private static <T> T run(StatementZones zones, String statement, Function<String, T> execute) {
    return zones.run(
        statement,
        UnaryOperator.identity(),
        execute,
        problem -> new RefusedException("Nothing was saved, as " + problem));
  }
}
