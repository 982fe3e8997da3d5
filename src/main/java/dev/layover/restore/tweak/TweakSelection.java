package dev.layover.restore.tweak;

import dev.layover.restore.MappedTables;
import dev.layover.staging.ledger.ConflictStore;
import dev.layover.staging.table.RowState;
import dev.layover.staging.table.StagedTable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The restored rows among which a tweak looks for edits.
 *
 * @param condition gives the SQL that narrows each table's rows; null to look at all of them
 * @param batch the one batch to take, or null for all that are not parked
 * @param lowestOnly whether to take only each table's lowest batch that has edits
 * @param retrying whether updates that failed or were skipped are sent again
 */
public record TweakSelection(
    MappedTables tables,
    @Nullable Function<StagedTable, String> condition,
    @Nullable Integer batch,
    boolean lowestOnly,
    boolean retrying) {
  /**
   * Selects the given batch. For null, it selects the lowest batch that has edits or, with {@code
   * allBatches}, all that are not parked.
   */
  public static TweakSelection ofEdits(
      MappedTables tables, @Nullable Integer batch, boolean allBatches) {
    return new TweakSelection(tables, null, batch, batch == null && !allBatches, false);
  }

  /**
   * Selects the updates that failed or were skipped. A deferred reference is left for a restore to
   * set.
   */
  public static TweakSelection ofFailures(
      MappedTables tables, @Nullable Integer batch, Function<StagedTable, String> among) {
    return new TweakSelection(
        tables,
        table ->
            among.apply(table)
                + " and status_referencecode <> '' and result_action is distinct from 'unlinked' and (status_referencecode = 'SKIPPED' or "
                + RowState.among(RowState.FAILED, RowState.BLOCKED)
                + ")",
        batch,
        false,
        true);
  }

  /** Selects the rows whose conflicts have been settled. */
  static TweakSelection ofSettled(MappedTables tables) {
    return new TweakSelection(
        tables,
        table -> ConflictStore.rowHas(table, ConflictStore.isSettled()),
        null,
        false,
        false);
  }
}
