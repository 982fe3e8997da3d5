package dev.layover.restore.create;

import dev.layover.restore.MappedTables;
import dev.layover.restore.tweak.TweakSelection;
import dev.layover.restore.tweak.TweakService;
import dev.layover.staging.ledger.Run;
import dev.layover.staging.table.StagedTable;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The {@code retry} command: sends failed, blocked and skipped rows again, creations first and then
 * updates.
 *
 * <p>The automatic retry of a chunk during an outage is {@code OutageRetry}.
 */
public final class RetryService {
  private final RestoreSelector selector;
  private final RestoreService restores;
  private final TweakService tweaks;

  public RetryService(RestoreSelector selector, RestoreService restores, TweakService tweaks) {
    this.selector = selector;
    this.restores = restores;
    this.tweaks = tweaks;
  }

  /** The rows to create again, and the updates to send again. */
  public record Retries(RestoreSelection creations, TweakSelection updates) {}

  /**
   * Selects among the rows that meet their table's condition. With {@code resend}, rows in doubt
   * are included.
   */
  public Retries select(
      MappedTables tables,
      @Nullable Integer batch,
      Function<StagedTable, String> among,
      boolean resend,
      int threads) {
    return new Retries(
        selector.ofFailures(tables, batch, among, resend, threads),
        TweakSelection.ofFailures(tables, batch, among));
  }

  /** Counts the updates that would be sent again. */
  public List<TweakService.EditCounts> previewUpdates(Retries retries) {
    return tweaks.preview(retries.updates());
  }

  public void run(Retries retries, Run run, int threads) {
    restores.run(retries.creations(), run, threads, HookCompletion.KEEP_OPEN);
    tweaks.run(retries.updates(), run, threads);
  }
}
