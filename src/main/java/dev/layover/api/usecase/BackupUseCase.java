package dev.layover.api.usecase;

import dev.layover.api.request.BackupRequest;
import dev.layover.api.result.BackupResult;
import dev.layover.api.result.Counts;
import dev.layover.api.result.Counts.Measure;
import dev.layover.api.result.PlaybookResult;
import dev.layover.api.result.WriteResult;
import dev.layover.backup.merge.TableChanges;
import dev.layover.backup.playbook.Playbook;
import dev.layover.backup.playbook.PlaybookAppender;
import dev.layover.backup.read.IncrementalWindow;
import dev.layover.project.Project;
import dev.layover.sql.Sql;
import dev.layover.staging.journal.RunLifecycle;
import dev.layover.staging.ledger.HandoverStore;
import dev.layover.staging.ledger.RunRequest;
import dev.layover.staging.table.StagedTable;
import java.util.ArrayList;
import java.util.List;

/** Backs the source up, and replays the playbook. */
public record BackupUseCase(Workspace workspace) {

  public WriteResult backup(BackupRequest request) {
    Project project = workspace.project();
    Sql sql = workspace.sql();
    return workspace.writing(
        request.dryRun(),
        () -> workspace.variables(request.variables()).forReading(request.since(), false),
        engine -> {
          IncrementalWindow window =
              IncrementalWindow.untracked(
                  project,
                  sql,
                  engine.context.variables(),
                  project.select(request.tables()),
                  workspace::note);
          if (request.dryRun()) {
            return new WriteResult.DryRun(
                engine.backups.preview(
                    window, request.threads(), found -> ChangeSummary.counts(found, sql)));
          }
          if (request.restart()) {
            engine.backups.restart(window);
          }
          boolean first = StagedTable.all(sql).isEmpty();
          List<TableChanges> changes = new ArrayList<>();
          new RunLifecycle(workspace.staging())
              .run(
                  RunName.of(RunRequest.Kind.BACKUP, request.tables()).request(),
                  run -> changes.addAll(engine.backups.run(window, run, request.threads())));
          Counts counts = ChangeSummary.counts(changes, sql);
          return new BackupResult(
              counts,
              counts.total(Measure.READ),
              first,
              ChangeSummary.remarks(changes, false),
              first && !project.hasApplication() && !Playbook.read(project).isEmpty());
        });
  }

  public String addToPlaybook(String name, String script) {
    new HandoverStore(workspace.sql()).requireNone();
    return new PlaybookAppender(workspace.project()).add(name, script);
  }

  public PlaybookResult playbook(boolean dryRun) {
    return workspace.writing(
        dryRun,
        engine -> {
          List<Playbook.Executed> ran = new ArrayList<>();
          if (dryRun) {
            ran.addAll(engine.backups.replayPlaybook(true));
          } else {
            new RunLifecycle(workspace.staging())
                .run(
                    RunRequest.of(RunRequest.Kind.PLAYBOOK),
                    run -> {
                      ran.addAll(engine.backups.replayPlaybook(false));
                      run.addCount(
                          workspace.sql(),
                          "changed",
                          ran.stream().mapToLong(each -> Math.max(0, each.rows())).sum());
                    });
          }
          return new PlaybookResult(
              dryRun,
              ran.stream()
                  .map(
                      each ->
                          new PlaybookResult.Statement(
                              each.file(),
                              each.line(),
                              each.statement(),
                              each.rows() < 0 ? null : each.rows()))
                  .toList());
        });
  }
}
