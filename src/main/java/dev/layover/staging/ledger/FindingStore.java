package dev.layover.staging.ledger;

import static dev.layover.staging.schema.ReviewTables.FINDING;

import dev.layover.sql.Sql;
import java.util.List;

/**
 * Stores the rows that the last {@code layover check} found at fault, in {@code layover.finding},
 * so that users can select them by cause.
 */
public final class FindingStore {
  /**
   * The rows of one table that have one cause.
   *
   * @param isBlocked whether they only wait for rows with that cause
   * @param rowIds a PostgreSQL array such as <code>{1,2}</code>
   */
  public record Rows(int cause, String table, boolean isBlocked, String rowIds) {}

  private static final String ADD =
      "insert into layover.finding select ?, ?, unnest(?::bigint[]), ?";

  private final Sql sql;

  public FindingStore(Sql sql) {
    this.sql = sql;
  }

  /**
   * Replaces all findings in one transaction. A check takes no write lock, so this locks the table
   * against another check.
   */
  public void replaceAll(List<Rows> findings) {
    sql.transaction(
        () -> {
          sql.execute("lock table layover.finding in exclusive mode");
          sql.dsl().deleteFrom(FINDING).execute();
          findings.forEach(
              rows ->
                  sql.execute(ADD, rows.cause(), rows.table(), rows.rowIds(), rows.isBlocked()));
        });
  }

  /**
   * Returns SQL, to show to the user, for the condition that a staged row fails with this cause.
   */
  public static String rowHas(int cause) {
    return "row_id in (select row_id from layover.finding where cause = %s and not blocked)"
        .formatted(cause);
  }
}
