package dev.layover.backup;

import dev.layover.backup.merge.TableChanges;
import dev.layover.backup.playbook.Playbook;
import dev.layover.backup.read.IncrementalWindow;
import dev.layover.project.TableSpec;
import dev.layover.project.Variables;
import dev.layover.run.Progress;
import dev.layover.sql.Sql;
import dev.layover.staging.ledger.IncrementalRead;
import dev.layover.staging.ledger.IncrementalReadStore;
import dev.layover.staging.ledger.PlaybookState;
import dev.layover.staging.ledger.Run;
import dev.layover.staging.ledger.SourceCheck;
import java.util.List;
import java.util.function.Function;

/**
 * Backs tables up. Both the {@code backup} command and a procedure's backup step use this service.
 */
public final class BackupService {
  private final Sql sql;
  private final BackupPipeline pipeline;

  public BackupService(Sql sql, BackupPipeline pipeline) {
    this.sql = sql;
    this.pipeline = pipeline;
  }

  /** Reads the tables and merges them into staging. An interrupted read is resumed. */
  public List<TableChanges> run(IncrementalWindow window, Run run, int threads) {
    return pipeline.run(
        window.tables(),
        BackupPipeline.Options.forBackup(threads),
        changes -> {
          window.record();
          TableChanges.recordRead(sql, run, changes);
          return changes;
        });
  }

  /**
   * Runs a backup, lets {@code summary} inspect the result in staging, and rolls everything back.
   */
  public <T> T preview(
      IncrementalWindow window, int threads, Function<List<TableChanges>, T> summary) {
    return pipeline.run(
        window.tables(), BackupPipeline.Options.forBackup(threads).withDryRun(true), summary);
  }

  /**
   * Drops what an interrupted backup read of these tables, so that they are read from the start.
   */
  public void restart(IncrementalWindow window) {
    pipeline.discardInterruptedReads(window.tables());
  }

  /**
   * Stages the window's rows with the playbook, runs some work on them, and rolls everything back.
   */
  public void trial(IncrementalWindow window, Runnable work) {
    pipeline.run(
        window.tables(),
        BackupPipeline.Options.forDelta(1, true).withDryRun(true),
        changes -> {
          work.run();
          return true;
        });
  }

  /**
   * Compares the tables that were last read incrementally with their sources, to find changes that
   * no such read would see, and returns those reads.
   */
  public List<IncrementalRead> checkIncrementalReads(List<TableSpec> tables, int threads) {
    pipeline.findMissed(tables, threads);
    return incrementalReads(tables);
  }

  /**
   * Reads the sources again, and returns how each table differs from its backup. This checks the
   * incremental reads too.
   */
  public List<SourceCheck> compareWithSource(
      List<TableSpec> tables, Variables variables, int threads) {
    return pipeline.compare(tables, variables, threads);
  }

  /**
   * Returns the last reads of those tables that were read incrementally, with what the last check
   * of each found.
   */
  public List<IncrementalRead> incrementalReads(List<TableSpec> tables) {
    return new IncrementalReadStore(sql)
        .of(tables.stream().filter(TableSpec::isRead).map(TableSpec::name).toList());
  }

  /** Replays the playbook on the rows as they were last backed up. */
  public List<Playbook.Executed> replayPlaybook(boolean dryRun) {
    return sql.inTransaction(dryRun, pipeline::replay);
  }

  /**
   * Replays the playbook if staging does not record which files last ran, as in staging format 1.
   * The replay records them.
   */
  public void replayIfUnrecorded(Progress progress) {
    if (PlaybookState.isUnrecorded(sql)) {
      progress.note("Replaying the playbook, as staging has no record of which files last ran.");
      replayPlaybook(false);
    }
  }
}
