package dev.layover.api.usecase;

import static dev.layover.text.Messages.count;

import dev.layover.api.callback.Confirmation;
import dev.layover.api.request.ResetRequest;
import dev.layover.api.request.SendOptions;
import dev.layover.api.request.UndoRequest;
import dev.layover.api.result.Counts;
import dev.layover.api.result.Counts.Measure;
import dev.layover.api.result.RunResult;
import dev.layover.api.result.WriteResult;
import dev.layover.restore.MappedTables;
import dev.layover.restore.RowChoice;
import dev.layover.restore.undo.RemovalService;
import dev.layover.restore.undo.UndoService;
import dev.layover.staging.journal.RunLifecycle;
import dev.layover.staging.ledger.Run;
import dev.layover.staging.ledger.RunRequest;
import java.util.List;

/** Takes results back: undo, remove and reset. */
public record UndoUseCase(Workspace workspace) {
  public WriteResult undo(UndoRequest request, Confirmation confirmation) {
    return workspace.writing(
        request.dryRun(),
        engine -> {
          String only = request.only();
          UndoService.UndoPlan plan =
              only == null
                  ? engine.undos.plan(request.run())
                  : engine.undos.plan(request.run(), RowChoice.parse(only, RowChoice.ONLY_USAGE));
          int last = plan.runs().get(0);
          plan.remarks().forEach(workspace::note);
          Counts counts =
              new Counts()
                  .add(
                      Measure.TO_DELETE,
                      plan.byTable(),
                      UndoService.TableCounts::table,
                      UndoService.TableCounts::delete)
                  .add(
                      Measure.TO_PUT_BACK,
                      plan.byTable(),
                      UndoService.TableCounts::table,
                      UndoService.TableCounts::putBack)
                  .add(
                      Measure.TO_RESET_ONLY,
                      plan.byTable(),
                      UndoService.TableCounts::table,
                      UndoService.TableCounts::release);
          String heading =
              (only == null
                      ? "To undo run " + last + " (" + plan.command() + ")"
                      : "To undo those rows of " + plan.command() + " and their descendants")
                  + ". A record that was edited, has gained children or is shared stays."
                  + (plan.irreversible() > 0
                      ? "\nThat run also deleted "
                          + count(plan.irreversible(), "record")
                          + ", which cannot be brought back."
                      : "");
          confirmation.present(heading, request.dryRun() ? new Counts() : counts, "");
          if (request.dryRun()) {
            return new WriteResult.DryRun(counts);
          }
          confirmation.require("Undo it?");
          RunResults results = new RunResults(workspace);
          Run finished =
              new RunLifecycle(workspace.staging())
                  .run(
                      only == null
                          ? RunRequest.ofUndo(last)
                          : RunRequest.ofPartialUndo(last, plan.command()),
                      run -> {
                        List<String> left = engine.undos.run(plan, run, request.threads());
                        results.add(new RunResult.UndoDetails(last, left), left);
                      });
          return results.of(finished, plan.tables().names());
        });
  }

  public WriteResult remove(SendOptions options, Confirmation confirmation) {
    return workspace.writing(
        options.dryRun(),
        engine -> {
          MappedTables tables = engine.resolver.forWriting(options.tables());
          RemovalService removal = engine.removals.ofExcludedOrMerged(tables, options.batch());
          Counts counts = new Counts().add(Measure.TO_DELETE, removal.rows());
          long parked = removal.parked();
          if (parked > 0) {
            workspace.note(
                "Parked, and not taken: "
                    + count(parked, "row")
                    + ". Take them with: layover remove --batch N");
          }
          if (options.dryRun()) {
            return new WriteResult.DryRun(counts);
          }
          if (counts.total(Measure.TO_DELETE) > 0) {
            confirmation.present("", counts, "");
            workspace.note(
                "Deletions cannot be undone. To delete: "
                    + count(counts.total(Measure.TO_DELETE), "record")
                    + ". Any that was edited, has children or is shared stays; layover tweak moves the children of a merged row.");
            confirmation.require("Delete them?");
          }
          return new RunResults(workspace)
              .run(
                  RunName.of(RunRequest.Kind.REMOVE, options),
                  tables.names(),
                  run -> removal.run(run, options.threads()));
        });
  }

  public WriteResult reset(ResetRequest request, Confirmation confirmation) {
    return workspace.writingWithoutRecovery(
        engine -> {
          Measure measure = request.keepResults() ? Measure.TO_KEEP : Measure.TO_CLEAR;
          Counts counts = new Counts().add(measure, engine.resets.rows());
          if (request.dryRun()) {
            return new WriteResult.DryRun(counts);
          }
          if (request.keepResults()) {
            engine.resets.rebind();
            return new WriteResult.ResultsKept(counts.total(measure));
          }
          confirmation.present(
              "",
              counts,
              "No record is deleted from the destination, and afterwards no earlier run can be undone.");
          confirmation.require("Clear the results?");
          return new WriteResult.ResultsCleared(
              new RunLifecycle(workspace.staging())
                  .run(RunRequest.of(RunRequest.Kind.RESET), engine.resets::clear)
                  .id(),
              counts.total(measure));
        });
  }
}
