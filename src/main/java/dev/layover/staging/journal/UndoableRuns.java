package dev.layover.staging.journal;

import dev.layover.sql.Sql;
import dev.layover.text.SqlTemplate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads from the journal which runs can be undone, and what is left to undo of each. */
public final class UndoableRuns {
  /** Makes a result from one table's counts. */
  public interface TableCounts<T> {
    /**
     * Returns the result for one table.
     *
     * @param created the records that the run created
     * @param updated the records that it updated
     * @param other the rows for which it wrote nothing, such as matched and failed ones
     */
    T of(String table, long created, long updated, long other);
  }

  /**
   * Finds the given run if it can be undone or, given null, the latest such run that has not been
   * undone.
   */
  private static final String UNDOABLE =
      """
      select id from layover.run r
      where undoes is null
        and (exists (select from layover.journal where run_id = r.id and state = 'recorded'
            and (before is not null and action <> 'delete' or action = 'create' and held is not null))
          or id in ({lookupRuns}))
        and (id = ?::int or ?::int is null and not exists (select from layover.run where undoes = r.id and command = 'undo' and state = 'done'))
      order by id desc""";

  private static final String WRITES =
      """
        select t.name, count(*) filter (where u.verb in ('created', 'unlinked')), count(u.before), count(*) filter (where u.verb not in ('created', 'unlinked') and u.before is null)
        from layover.journal j join layover.staged_table t on t.id = j.table_id, unnest(j.row_ids, j.verbs, j.before) u(row_id, verb, before)
        where j.run_id = any (?::int[]) and {among} and j.state = 'recorded' and j.action <> 'delete' and (u.before is not null or (j.action = 'create' and u.verb <> 'in doubt'))
          and not exists (select from layover.journal d, unnest(d.row_ids, d.verbs) v(row_id, verb) where d.undoes is not null and d.state = 'recorded' and v.verb <> 'left' and (d.undoes, v.row_id) = (j.id, u.row_id))
          and not exists (select from layover.journal d, unnest(d.row_ids, d.verbs) v(row_id, verb)
                          where d.action = 'delete' and d.state = 'recorded' and v.verb = 'deleted' and d.id > j.id
                            and (d.table_id, v.row_id) = (j.table_id, u.row_id))
        group by 1 order by max(j.id) desc""";

  private final Sql sql;

  public UndoableRuns(Sql sql) {
    this.sql = sql;
  }

  /**
   * Returns the given run if it can be undone or, for null, the latest run that can be and has not
   * been.
   */
  public Optional<Integer> find(@Nullable Integer run) {
    return all(run).stream().findFirst();
  }

  /** Returns what {@link #find} does, followed by the earlier runs that it would find next. */
  public List<Integer> all(@Nullable Integer run) {
    return sql.list(
        SqlTemplate.fill(UNDOABLE, Map.of("lookupRuns", LookupRecordStore.runIdsQuery())),
        row -> row.getInt(1),
        run,
        run);
  }

  /**
   * Counts the runs' writes that have not been undone, for each table, the last written first.
   *
   * @param among a condition on {@code j.table_id} and {@code u.row_id}
   */
  public <T> List<T> countWrites(List<Integer> runs, String among, TableCounts<T> result) {
    return sql.list(
        SqlTemplate.fill(WRITES, Map.of("among", among)),
        row -> result.of(row.getString(1), row.getLong(2), row.getLong(3), row.getLong(4)),
        runs.stream().map(String::valueOf).toList());
  }
}
