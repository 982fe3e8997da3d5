package dev.layover.staging.ledger;

import static dev.layover.staging.schema.ReviewTables.FINDING;

import dev.layover.sql.Sql;
import java.util.List;
import java.util.Optional;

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

  private static final String SET_CAUSES =
      "insert into layover.last_check (findings) values (?) on conflict (is_only) do update set findings = excluded.findings, checked_at = now()";

  /** When the last check ended, its causes as JSON, and whether a run has started since. */
  public record LastCheck(String checkedAt, String causes, boolean precedesRun) {}

  private final Sql sql;

  public FindingStore(Sql sql) {
    this.sql = sql;
  }

  /**
   * Replaces all findings in one transaction. A check takes no write lock, so this locks the table
   * against another check.
   */
  public void replaceAll(List<Rows> findings, String causes) {
    sql.transaction(
        () -> {
          sql.execute("lock table layover.finding in exclusive mode");
          sql.dsl().deleteFrom(FINDING).execute();
          sql.execute(SET_CAUSES, causes);
          findings.forEach(
              rows ->
                  sql.execute(ADD, rows.cause(), rows.table(), rows.rowIds(), rows.isBlocked()));
        });
  }

  public Optional<LastCheck> last() {
    return sql
        .list(
            "select to_char(checked_at, 'YYYY-MM-DD\"T\"HH24:MI:SS\"Z\"'), findings, exists (select from layover.run where started_at > checked_at) from layover.last_check",
            row -> new LastCheck(row.getString(1), row.getString(2), row.getBoolean(3)))
        .stream()
        .findFirst();
  }

  /**
   * Returns SQL, to show to the user, for the condition that a staged row fails with this cause.
   */
  public static String rowHas(int cause) {
    return "row_id in (select row_id from layover.finding where cause = %s and not blocked)"
        .formatted(cause);
  }
}
