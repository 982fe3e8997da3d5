package dev.layover.procedure;

import dev.layover.backup.Backup;
import dev.layover.backup.Changes;
import dev.layover.backup.ReadScope;
import dev.layover.project.TableSpec;
import dev.layover.restore.Migration;
import dev.layover.restore.Purge;
import dev.layover.restore.Restore;
import dev.layover.restore.Tables;
import dev.layover.restore.Tweak;
import dev.layover.staging.Run;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Catches the destination up: backup and playbook, then restore of what is new and tweak of what
 * changed.
 */
public final class Delta {
  private final Migration migration;
  private final List<Changes> changes;
  private final Tables tables;
  private final Restore restore;
  private final Tweak tweak;
  private final Purge purge;

  /**
   * Checks the project against a backup that is not yet committed, so that a refusal takes it back.
   */
  public Delta(
      Migration migration, List<Changes> changes, List<ReadScope> read, @Nullable Integer batch) {
    List<TableSpec> selected = read.stream().map(ReadScope::table).toList();
    this.migration = migration;
    this.changes = changes;
    List<String> restored =
        selected.stream()
            .filter(table -> table.destination() != null)
            .map(TableSpec::name)
            .toList();
    tables =
        new Tables(
            migration,
            restored.isEmpty() ? selected.stream().map(TableSpec::name).toList() : restored);
    restore = Restore.ofNewRows(tables, batch);
    tweak = Tweak.ofEdits(tables, batch, true);
    purge = new Purge(tables, batch);
  }

  /**
   * A delta may be the last before a cutover, so it keeps no rows that an interrupted backup read.
   */
  public static Backup.Manner manner(int threads, boolean dryRun) {
    return new Backup.Manner(threads, true, false, dryRun);
  }

  public List<Changes> changes() {
    return changes;
  }

  public List<String> tables() {
    return tables.names();
  }

  public Map<String, Long> toCreate() {
    return restore.rows();
  }

  public List<Tweak.Taken> toUpdate() {
    return tweak.preview();
  }

  public Map<String, Long> toDelete() {
    return purge.rows();
  }

  /** Makes a run's start exactly what the next delta will read from. */
  public static void start(Migration migration, Run run) {
    Times.record(migration.sql(), run, migration.scope().variables());
  }

  /** Deletions come last, once children have been moved off the parents that are gone. */
  public List<Tweak.Taken> send(Run run, int threads, boolean delete) {
    Changes.recordRead(migration.sql(), run, changes);
    restore.run(run, threads, false);
    List<Tweak.Taken> taken = tweak.run(run, threads);
    if (delete) {
      purge.run(run, threads);
    }
    return taken;
  }
}
