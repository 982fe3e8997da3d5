package dev.layover.api.usecase;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNull;

import dev.layover.api.callback.Confirmation;
import dev.layover.api.request.DeltaRequest;
import dev.layover.api.request.SendOptions;
import dev.layover.api.result.Counts;
import dev.layover.api.result.Counts.Measure;
import dev.layover.api.result.RunResult;
import dev.layover.api.result.WriteResult;
import dev.layover.backup.merge.TableChanges;
import dev.layover.backup.read.IncrementalWindow;
import dev.layover.procedure.DeltaService;
import dev.layover.procedure.RunTimestamps;
import dev.layover.project.Project;
import dev.layover.restore.tweak.TweakService;
import dev.layover.restore.tweak.ValueChanges;
import dev.layover.review.Redactor;
import dev.layover.review.SensitiveColumns;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.staging.journal.RunLifecycle;
import dev.layover.staging.ledger.Run;
import dev.layover.staging.ledger.RunRequest;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Messages;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/** Catches the destination up with the source. */
public record DeltaUseCase(Workspace workspace) {

  public WriteResult delta(DeltaRequest request, Confirmation confirmation) {
    SendOptions options = request.options();
    Project project = workspace.project();
    Sql sql = workspace.sql();
    DeltaService.Options how =
        new DeltaService.Options(options.batch(), options.threads(), true, request.delete());
    return workspace.writing(
        options.dryRun(),
        () -> workspace.variables(options.variables()).forReading(request.since(), true),
        engine -> {
          IncrementalWindow window =
              IncrementalWindow.tracked(
                  project,
                  sql,
                  engine.context.variables(),
                  project.select(options.tables()),
                  workspace::note);
          if (options.dryRun()) {
            ValueChanges values =
                new ValueChanges(
                    request.valueRows(),
                    () ->
                        SensitiveColumns.of(workspace.project(), StagedTable.all(workspace.sql())),
                    Redactor.MASK);
            Counts counts =
                engine.deltas.preview(
                    window, how, delta -> counts(engine, delta, request.delete(), values));
            return new WriteResult.DryRun(
                true, counts, request.valueRows() > 0 ? values.all() : null);
          }
          RunResults results = new RunResults(workspace);
          AtomicReference<DeltaService.Sent> outcome = new AtomicReference<>();
          Run finished =
              new RunLifecycle(workspace.staging())
                  .run(
                      RunName.of(RunRequest.Kind.DELTA, options)
                          .with(request.delete(), "--delete")
                          .request(),
                      run -> {
                        // The run's start is exactly what the next delta will read from.
                        RunTimestamps.record(sql, run, engine.context.variables());
                        DeltaService.Sent sent =
                            engine.deltas.run(
                                window,
                                how,
                                run,
                                delta ->
                                    confirmDeletions(
                                        request.delete() ? delta.deletions().rows() : Map.of(),
                                        request.mostDeleted(),
                                        confirmation));
                        outcome.set(sent);
                      });
          DeltaService.Sent sent = requireNonNull(outcome.get());
          List<TableChanges> changes = sent.delta().changes();
          EditsLeft left = EditsLeft.after(sent.edits());
          results.add(
              new RunResult.DeltaDetails(
                  left.details(),
                  ChangeSummary.counts(changes, sql),
                  ChangeSummary.remarks(changes, request.delete())),
              left.remarks());
          return results.of(finished, sent.delta().creations().tables().names());
        });
  }

  private Counts counts(
      Engine engine, DeltaService.Delta delta, boolean delete, ValueChanges values) {
    Counts counts =
        ChangeSummary.counts(delta.changes(), workspace.sql())
            .add(Measure.TO_CREATE, delta.creations().rows())
            .add(
                Measure.TO_UPDATE,
                engine.tweaks.preview(delta.updates(), values),
                TweakService.EditCounts::table,
                TweakService.EditCounts::rows);
    return delete ? counts.add(Measure.TO_DELETE, delta.deletions().rows()) : counts;
  }

  private void confirmDeletions(Map<String, Long> rows, long most, Confirmation confirmation) {
    long total = rows.values().stream().mapToLong(Long::longValue).sum();
    if (total > 0) {
      List<String> byTable =
          rows.entrySet().stream()
              .filter(each -> each.getValue() > 0)
              .map(each -> Messages.number(each.getValue()) + " of " + each.getKey())
              .toList();
      workspace.note(
          "Deletions cannot be undone. To delete: "
              + count(total, "record")
              + " ("
              + Messages.list(byTable)
              + "). Any that was edited, has children or is shared stays.");
      if (total > most) {
        throw new RefusedException(
            "That is more than --at-most "
                + most
                + " allows. Check that the source is whole, and give a higher number if it is.");
      }
      confirmation.require("Delete them?");
    }
  }
}
