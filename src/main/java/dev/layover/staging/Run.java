package dev.layover.staging;

import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.run.RefusedException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One command that writes, as {@code layover runs} shows it. Its caller holds the {@link
 * WriteLock}.
 */
public record Run(int id) {
  private static final Logger LOG = LoggerFactory.getLogger(Run.class);

  /** Does the work as a new run, records how it ended, and returns it. */
  public static Run of(Staging staging, String command, Consumer<Run> work) {
    Run run =
        new Run(
            (int)
                staging
                    .sql()
                    .number("insert into layover.run (command) values (?) returning id", command));
    return run.perform(staging, work);
  }

  /** Does more work under a run that stopped. */
  public Run resume(Staging staging, Consumer<Run> work) {
    staging
        .sql()
        .execute(
            "update layover.run set state = 'running', message = null, finished_at = null where id = ?",
            id);
    return perform(staging, work);
  }

  private Run perform(Staging staging, Consumer<Run> work) {
    try {
      work.accept(this);
    } catch (RuntimeException e) {
      // The command's own connection may be what broke.
      try (Sql sql = staging.connect()) {
        end(sql, e instanceof RefusedException ? "refused" : "stopped", e.getMessage());
      } catch (SqlFailure unreachable) {
        LOG.warn("Cannot record the end of run {}", id, unreachable);
      }
      throw e;
    }
    end(staging.sql(), "done", null);
    return this;
  }

  /** Records rows that no journal entry counts, such as those read. */
  public void record(Sql sql, String what, long rows) {
    sql.execute(
        "update layover.run set tally = tally || jsonb_build_object(?::text, coalesce((tally ->> ?)::bigint, 0) + ?) where id = ?",
        what,
        what,
        rows,
        id);
  }

  /** How many rows the run did each thing to, most first. */
  public Map<String, Long> tally(Sql sql) {
    Map<String, Long> tally = new LinkedHashMap<>();
    sql.list(
            """
        select case key when 'unlinked' then 'created' when 'conflict' then 'in conflict' else key end, sum(value::bigint)
        from (select tally from layover.run where id = ? union all select tally from layover.journal where run_id = ? and state <> 'open') t, jsonb_each_text(tally)
        group by 1 having sum(value::bigint) > 0 order by 2 desc, 1""",
            row -> Map.entry(row.getString(1), row.getLong(2)),
            id,
            id)
        .forEach(entry -> tally.put(entry.getKey(), entry.getValue()));
    return tally;
  }

  private void end(Sql sql, String state, @Nullable String message) {
    sql.execute(
        "update layover.run set state = ?, message = ?, finished_at = now() where id = ? and state = 'running'",
        state,
        message,
        id);
  }
}
