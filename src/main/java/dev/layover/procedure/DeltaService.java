package dev.layover.procedure;

import dev.layover.backup.BackupPipeline;
import dev.layover.backup.merge.TableChanges;
import dev.layover.backup.read.IncrementalWindow;
import dev.layover.backup.read.ReadScope;
import dev.layover.project.TableSpec;
import dev.layover.restore.MappedTables;
import dev.layover.restore.TableResolver;
import dev.layover.restore.create.HookCompletion;
import dev.layover.restore.create.RestoreSelection;
import dev.layover.restore.create.RestoreSelector;
import dev.layover.restore.create.RestoreService;
import dev.layover.restore.tweak.TweakSelection;
import dev.layover.restore.tweak.TweakService;
import dev.layover.restore.undo.RemovalService;
import dev.layover.sql.Sql;
import dev.layover.staging.ledger.Run;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Catches the destination up: a backup, then a restore of what is new and a tweak of what changed.
 */
public final class DeltaService {
  /**
   * How to catch up.
   *
   * @param batch the one batch to send; null for all that are not parked
   * @param withPlaybook whether to replay the playbook even if it has never run
   * @param delete whether to delete the records of rows that the source has lost
   */
  public record Options(
      @Nullable Integer batch, int threads, boolean withPlaybook, boolean delete) {}

  /** What a backup found, and the writes that follow from it. */
  public record Delta(
      List<TableChanges> changes,
      RestoreSelection creations,
      TweakSelection updates,
      RemovalService deletions) {}

  /** A delta that has been sent, and the edits that its tweak took or left. */
  public record Sent(Delta delta, List<TweakService.EditCounts> edits) {}

  private final Sql sql;
  private final BackupPipeline pipeline;
  private final TableResolver resolver;
  private final RestoreSelector selector;
  private final RestoreService restores;
  private final TweakService tweaks;
  private final RemovalService.Factory removals;

  public DeltaService(
      Sql sql,
      BackupPipeline pipeline,
      TableResolver resolver,
      RestoreSelector selector,
      RestoreService restores,
      TweakService tweaks,
      RemovalService.Factory purges) {
    this.sql = sql;
    this.pipeline = pipeline;
    this.resolver = resolver;
    this.selector = selector;
    this.restores = restores;
    this.tweaks = tweaks;
    this.removals = purges;
  }

  /**
   * Backs up, and sends what is new or changed.
   *
   * @param beforeCommit may throw to take the backup back, before anything is sent
   */
  public Sent run(
      IncrementalWindow window, Options options, Run run, Consumer<Delta> beforeCommit) {
    Delta delta =
        read(
            window,
            options,
            false,
            found -> {
              beforeCommit.accept(found);
              return found;
            });
    TableChanges.recordRead(sql, run, delta.changes());
    restores.run(delta.creations(), run, options.threads(), HookCompletion.KEEP_OPEN);
    List<TweakService.EditCounts> edits = tweaks.run(delta.updates(), run, options.threads());
    // Deletions come last, once children have been moved off the parents that are gone.
    if (options.delete()) {
      delta.deletions().run(run, options.threads());
    }
    return new Sent(delta, edits);
  }

  /** Backs up, lets {@code summary} look at what would be sent, and rolls everything back. */
  public <T> T preview(IncrementalWindow window, Options options, Function<Delta, T> summary) {
    return read(window, options, true, summary);
  }

  /** Backs up, and calls {@code then} before the backup is committed. */
  private <T> T read(
      IncrementalWindow window, Options options, boolean dryRun, Function<Delta, T> then) {
    resolver.requireKnownNames(window.tables().stream().map(ReadScope::table).toList());
    return pipeline.run(
        window.tables(),
        BackupPipeline.Options.forDelta(options.threads(), options.withPlaybook())
            .withDryRun(dryRun),
        changes -> {
          window.record();
          return then.apply(plan(changes, window, options));
        });
  }

  /** Runs before the backup is committed, so that a refusal takes the backup back. */
  private Delta plan(List<TableChanges> changes, IncrementalWindow window, Options options) {
    Integer batch = options.batch();
    List<TableSpec> read = window.tables().stream().map(ReadScope::table).toList();
    List<TableSpec> restored = read.stream().filter(table -> table.destination() != null).toList();
    MappedTables tables =
        resolver.forWriting(
            (restored.isEmpty() ? read : restored).stream().map(TableSpec::name).toList());
    return new Delta(
        changes,
        selector.ofNewRows(tables, batch, options.threads()),
        TweakSelection.ofEdits(tables, batch, true),
        removals.ofGone(tables, batch));
  }
}
