package dev.layover.backup.merge;

import static java.util.Objects.requireNonNull;

import dev.layover.backup.layer.LayerDiff;
import dev.layover.backup.layer.LayerMerge;
import dev.layover.backup.layer.MergeFailures;
import dev.layover.backup.playbook.Playbook;
import dev.layover.backup.playbook.PlaybookReplay;
import dev.layover.backup.playbook.ShapedTables;
import dev.layover.backup.read.LoadedTable;
import dev.layover.project.Project;
import dev.layover.restore.Exclusions;
import dev.layover.run.Progress;
import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.sql.DatabaseErrors;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.staging.Staging;
import dev.layover.staging.ledger.ConflictStore;
import dev.layover.staging.ledger.PlaybookState;
import dev.layover.staging.table.RowWidth;
import dev.layover.staging.table.StagedTable;
import dev.layover.staging.table.StagedTableCreator;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * Merges the rows that were read, and the playbook's changes to them, into the staged tables. It
 * works in the caller's transaction.
 */
public final class BackupMerge {
  private final Project project;
  private final Staging staging;
  private final Sql sql;
  private final Progress progress;
  private final StopSignal stop;

  public BackupMerge(Project project, Staging staging, Progress progress, StopSignal stop) {
    this.project = project;
    this.staging = staging;
    this.progress = progress;
    this.stop = stop;
    sql = staging.sql();
  }

  /** Replays the playbook on the rows of the last backup. */
  public List<Playbook.Executed> replayAlone() {
    Playbook playbook = Playbook.read(project);
    if (StagedTable.all(sql).isEmpty()) {
      throw RefusedException.nothingStaged();
    }
    if (playbook.isEmpty() && !PlaybookState.hasRun(sql)) {
      return List.of();
    }
    lock(StagedTable.all(sql).values());
    List<Playbook.Executed> executed = new ArrayList<>();
    replay(replay -> executed.addAll(replay.run(playbook, stop)));
    new Exclusions(project, sql).refresh(progress::note);
    new ConflictStore(sql).refreshAllStatuses();
    StagedTable.all(sql).values().forEach(table -> RowWidth.requireRoom(sql, table));
    return executed;
  }

  /**
   * Merges the loaded tables, and returns what changed in each.
   *
   * @param mergeOriginal updates schema {@code original} for a table that is staged already, given
   *     its name
   * @param beforeStaging runs after those updates and before schema {@code stage} changes, and
   *     returns the final counts
   */
  public List<TableChanges> run(
      List<LoadedTable> loadedTables,
      Playbook playbook,
      BiFunction<String, SourceMerge, TableChanges> mergeOriginal,
      BiFunction<Map<String, SourceMerge>, List<TableChanges>, List<TableChanges>> beforeStaging) {
    Map<String, StagedTable> staged = StagedTable.all(sql);
    Map<String, SourceMerge> merges = new LinkedHashMap<>();
    for (LoadedTable loaded : loadedTables) {
      StagedTable table = staged.get(loaded.spec().name());
      if (table != null) {
        merges.put(table.name(), new SourceMerge(sql, table, loaded, progress));
      }
    }
    // With no playbook and no new types, only the rows that changed need to be carried into stage.
    boolean replays =
        !playbook.isEmpty()
            || PlaybookState.hasRun(sql)
            || merges.values().stream().anyMatch(SourceMerge::widens);
    if (replays) {
      new ShapedTables(sql)
          .saveOriginals(
              merges.keySet().stream().map(name -> requireNonNull(staged.get(name))).toList());
    }
    List<TableChanges> originalChanges = new ArrayList<>();
    for (LoadedTable loaded : loadedTables) {
      stop.check();
      String name = loaded.spec().name();
      SourceMerge merge = merges.get(name);
      if (merge == null) {
        StagedTableCreator.adopt(sql, name, loaded.schema(), loaded.relation(), loaded.rows());
        originalChanges.add(new TableChanges(name, loaded.rows(), loaded.rows(), 0, 0, 0, 0, 0));
      } else {
        originalChanges.add(
            MergeFailures.runAndExplain(
                requireNonNull(staged.get(name)), () -> mergeOriginal.apply(name, merge)));
      }
    }
    List<TableChanges> changes = beforeStaging.apply(merges, originalChanges);
    Map<String, PlaybookReplay.SourceRows> fromSource = new LinkedHashMap<>();
    merges.forEach((name, merge) -> merge.changes().ifPresent(rows -> fromSource.put(name, rows)));
    lock(replays ? staged.values() : List.of());
    if (replays) {
      replay(replay -> replay.catchUp(playbook, fromSource, stop));
    } else {
      fromSource.forEach(
          (name, rows) -> {
            StagedTable table = requireNonNull(staged.get(name));
            SourceMerge merge = requireNonNull(merges.get(name));
            MergeFailures.runAndExplain(
                table,
                () -> {
                  new LayerMerge(project, sql, table, merge.before(), merge.after(), progress)
                      .run(LayerDiff.UNKNOWN, rows.changed());
                  return true;
                });
          });
    }
    new Exclusions(project, sql).refresh(progress::note);
    new ConflictStore(sql).refreshAllStatuses();
    StagedTable.all(sql).values().stream()
        .filter(
            table ->
                replays || changes.stream().anyMatch(change -> change.table().equals(table.name())))
        .forEach(table -> RowWidth.requireRoom(sql, table));
    return changes;
  }

  private void replay(Consumer<PlaybookReplay> work) {
    try {
      work.accept(new PlaybookReplay(project, staging, progress));
    } catch (SqlFailure e) {
      if (DatabaseErrors.isTransient(e.reason())) {
        throw e;
      }
      throw new RefusedException(
          "Cannot put what the playbook made into schema stage: "
              + DatabaseErrors.inFull(e.reason())
              + "\nRename or drop what stands in its way there.",
          e);
    }
  }

  /**
   * Locks the tables, so that no edit by hand comes between the steps of a merge. Other sessions
   * can still read them.
   */
  private void lock(Collection<StagedTable> tables) {
    sql.execute("set local lock_timeout = '20s'");
    for (StagedTable table : tables) {
      try {
        sql.execute("lock table " + table.stage() + " in exclusive mode");
      } catch (SqlFailure e) {
        throw MergeFailures.inUse(table, e);
      }
    }
  }
}
