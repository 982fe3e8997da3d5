package dev.layover.api.usecase;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNullElse;

import dev.layover.api.callback.Confirmation;
import dev.layover.api.request.ExcludeRequest;
import dev.layover.api.request.MergeRequest;
import dev.layover.api.result.Counts;
import dev.layover.api.result.Counts.Measure;
import dev.layover.api.result.EditResult;
import dev.layover.profile.DuplicateFinder;
import dev.layover.profile.DuplicateMerge;
import dev.layover.project.Project;
import dev.layover.restore.Exclusions;
import dev.layover.restore.RowChoice;
import dev.layover.restore.RowMerger;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.staging.journal.RunLifecycle;
import dev.layover.staging.ledger.PlaybookState;
import dev.layover.staging.ledger.Run;
import dev.layover.staging.ledger.RunRequest;
import dev.layover.staging.table.StagedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Leaves rows out with everything under them, and merges duplicates. Both count as edits by hand.
 */
public record RowEditUseCase(Workspace workspace) {
  private static final String USAGE =
      "Name a table and one condition, with no semicolon, as in: layover exclude \"matters: status = 'draft'\" --reason \"Never opened\"";

  public EditResult exclude(ExcludeRequest request, Confirmation confirmation) {
    RowChoice choice = RowChoice.parse(request.rows(), USAGE);
    String reason = requireNonNullElse(request.reason(), "").strip();
    if (reason.isEmpty() != request.reverses()) {
      throw new RefusedException(
          request.reverses()
              ? "--reverse takes no --reason."
              : "Say why the rows are left out, with --reason TEXT. The report shows it.");
    }
    Exclusions exclusions = new Exclusions(workspace.project(), workspace.sql());
    return edit(
        RunName.of(RunRequest.Kind.EXCLUDE, List.of(choice.table()))
            .with(request.reverses(), "--reverse"),
        request.reverses() ? Measure.TO_TAKE_BACK : Measure.TO_LEAVE_OUT,
        request.dryRun(),
        confirmation,
        () -> {
          Exclusions.Change change =
              request.reverses() ? exclusions.reverse(choice) : exclusions.exclude(choice, reason);
          return new Edit(change.rows(), change.remarks());
        });
  }

  public EditResult merge(MergeRequest request, Confirmation confirmation) {
    return edit(
        RunName.of(RunRequest.Kind.MERGE, List.of(request.table())),
        Measure.TO_MERGE,
        request.dryRun(),
        confirmation,
        () -> {
          Project project = workspace.project();
          Map<String, StagedTable> staged = workspace.staged();
          StagedTable table = workspace.staged(request.table());
          DuplicateFinder finder = new DuplicateFinder(project, workspace.sql(), staged);
          DuplicateMerge merge =
              request.rowIds().isEmpty()
                  ? DuplicateMerge.of(
                      finder.find(table, request.by()),
                      !request.by().isEmpty(),
                      finder.keptIds(table))
                  : DuplicateMerge.ofNamed(finder.groupOf(table, request.rowIds()));
          long filled =
              new RowMerger(
                      workspace.sql(),
                      project.table(table.name()).orElseThrow(),
                      table.schema(),
                      table.stage())
                  .merge(merge.survivors(), request.fills());
          List<String> remarks = new ArrayList<>(merge.remarks());
          if (filled > 0) {
            remarks.add(0, "Filled in the rows that stay: " + count(filled, "blank") + ".");
          }
          return new Edit(Map.of(table.name(), (long) merge.survivors().size()), remarks);
        });
  }

  private record Edit(Map<String, Long> rows, List<String> remarks) {}

  /**
   * Makes an edit in a transaction, which is committed once the user has seen its counts and
   * agreed.
   */
  private EditResult edit(
      RunName name,
      Measure measure,
      boolean dryRun,
      Confirmation confirmation,
      Supplier<Edit> work) {
    Sql sql = workspace.sql();
    return workspace.writing(
        dryRun,
        engine ->
            sql.inTransaction(
                dryRun,
                () -> {
                  workspace.staged();
                  PlaybookState.requireCurrent(workspace.project(), sql);
                  Edit edit = work.get();
                  Counts counts = new Counts().add(measure, edit.rows());
                  long rows = counts.total(measure);
                  confirmation.present(
                      "", rows == 0 ? new Counts() : counts, String.join("\n", edit.remarks()));
                  if (dryRun || rows == 0) {
                    return new EditResult(null, dryRun, counts, rows, edit.remarks());
                  }
                  confirmation.require("Go ahead?");
                  Run run =
                      new RunLifecycle(workspace.staging())
                          .run(name.request(), started -> started.addCount(sql, "changed", rows));
                  return new EditResult(run.id(), false, counts, rows, edit.remarks());
                }));
  }
}
