package dev.layover.backup;

import dev.layover.postgres.Sql;
import dev.layover.staging.Run;
import java.util.List;

/**
 * What a backup found in one table.
 *
 * @param unselected how many of the gone rows the source may still have
 * @param questioned how many of the new rows are held back because their keys may be reused or
 *     respelt
 * @param held how many of the new rows are held back because they may be corrections
 */
public record Changes(
    String table,
    long read,
    long added,
    long changed,
    long gone,
    long unselected,
    long held,
    long questioned) {

  /** Adds the rows that were read to a run's tally. */
  public static void recordRead(Sql sql, Run run, List<Changes> changes) {
    run.record(sql, "read", changes.stream().mapToLong(Changes::read).sum());
  }

  /** The same with some changed rows taken for gone ones, and for new ones that are held. */
  Changes holding(long rows) {
    return new Changes(
        table,
        read,
        added + rows,
        changed - rows,
        gone + rows,
        unselected,
        held,
        questioned + rows);
  }
}
