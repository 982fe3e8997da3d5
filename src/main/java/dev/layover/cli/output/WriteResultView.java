package dev.layover.cli.output;

import static dev.layover.text.Messages.count;

import dev.layover.api.result.BackupResult;
import dev.layover.api.result.Counts;
import dev.layover.api.result.Counts.Measure;
import dev.layover.api.result.EditResult;
import dev.layover.api.result.RunResult;
import dev.layover.api.result.WriteResult;
import dev.layover.backup.merge.IdentityAnswers;
import dev.layover.restore.tweak.ValueChanges;
import dev.layover.text.Messages;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Prints what a command that writes did, or would do. */
public final class WriteResultView {
  static final String DRY_RUN = "This was a dry run. Nothing was changed.";

  private WriteResultView() {}

  public static void print(WriteResult result, PrintWriter out) {
    if (result instanceof RunResult run) {
      printRun(run, out);
    } else if (result instanceof BackupResult backup) {
      printBackup(backup, out);
    } else if (result instanceof WriteResult.DryRun dryRun) {
      CountsView.print(dryRun.tables(), out);
      Optional.ofNullable(dryRun.values())
          .ifPresent(values -> printValues(values, dryRun.tables(), out));
      out.println(DRY_RUN);
    } else if (result instanceof WriteResult.TablesToCreate missing) {
      out.println(
          "Tables to create: " + String.join(", ", missing.tablesToCreate()) + "\n" + DRY_RUN);
    } else if (result instanceof WriteResult.Answered answered) {
      printAnswered(answered, out);
    } else if (result instanceof WriteResult.ResultsKept) {
      out.println(
          "The results are kept, and now belong to the destination that layover.yml names.");
    } else if (result instanceof WriteResult.ResultsCleared) {
      out.println(
          "Cleared, and archived in layover.archived_result. Next: name the new destination in layover.yml, then: layover restore");
    }
  }

  /** Returns a sentence on an edit of staged rows, whose counts have been shown already. */
  public static String outcomeOf(EditResult edit, String verb) {
    if (edit.dryRun()) {
      return DRY_RUN;
    }
    return edit.run() == null
        ? "No row had to change."
        : verb + " " + count(edit.rows(), "row") + " in staging (run " + edit.run() + ").";
  }

  private static void printValues(
      List<ValueChanges.Change> values, Counts counts, PrintWriter out) {
    TextTable table = new TextTable(List.of("Table", "row_id", "Record", "Field", "Old", "New"));
    for (ValueChanges.Change change : values) {
      // Two long texts are shown from a little before the place where they differ.
      int from = Math.max(0, StringUtils.indexOfDifference(change.from(), change.to()) - 40);
      UnaryOperator<@Nullable String> tail =
          text -> text == null || from == 0 ? text : "…" + text.substring(from);
      table.add(
          change.table(),
          Long.toString(change.rowId()),
          change.resultId(),
          change.field(),
          TextTable.cell(tail.apply(change.from()), 70),
          change.remark() == null
              ? TextTable.cell(tail.apply(change.to()), 70)
              : "(" + change.remark() + ")");
    }
    if (!values.isEmpty()) {
      out.println();
      table.print(out);
    }
    long shown =
        values.stream().map(change -> List.of(change.table(), change.rowId())).distinct().count();
    out.println(
        "Values of "
            + Messages.number(shown)
            + " of "
            + count(counts.total(Measure.TO_UPDATE), "edited row")
            + ". For more, give --values a number.");
  }

  private static void printRun(RunResult run, PrintWriter out) {
    if (run.details() instanceof RunResult.DeltaDetails delta) {
      CountsView.print(delta.changes(), out);
      delta.changeRemarks().forEach(out::println);
      out.println();
    } else if (run.details() instanceof RunResult.ProcedureDetails procedure) {
      RunsView.printSteps(procedure.steps(), out);
    }
    boolean idle = Set.of("read").containsAll(run.thisRun().keySet());
    out.println(
        "Run "
            + run.run()
            + ": "
            + (idle ? "nothing to send" : RunsView.words(run.thisRun()))
            + ", in "
            + LineProgress.time(run.time().toNanos())
            + ". All rows now:");
    StatusView.printCounts(run.states(), out);
    for (RunResult.Left left : run.left()) {
      out.println(
          "Left in the destination: "
              + count(left.rows(), "record")
              + " of "
              + left.table()
              + ", such as "
              + left.example().resultId()
              + " (row_id "
              + left.example().rowId()
              + "): "
              + TextTable.printable(left.example().message()));
    }
    run.remarks().stream().map(TextTable::printable).forEach(out::println);
    // "Nothing is left to restore" would contradict the lines above.
    if (!run.states().allDone() || (run.left().isEmpty() && run.remarks().isEmpty())) {
      run.states().next().forEach(out::println);
    }
  }

  private static void printBackup(BackupResult backup, PrintWriter out) {
    CountsView.print(
        backup.tables(), backup.first() ? List.of(Measure.READ) : backup.tables().measures(), out);
    backup.remarks().forEach(out::println);
    if (backup.needsAttention()) {
      out.println("Next: layover conflicts");
    } else if (backup.first()) {
      out.println(
          "Next: look at the rows or reshape them with layover sql"
              + (backup.hasPlaybook() ? " or layover playbook" : "")
              + ", then: layover restore");
    } else {
      out.println("Next: layover restore for new rows, and layover tweak for changed ones");
    }
  }

  private static void printAnswered(WriteResult.Answered answered, PrintWriter out) {
    if (answered.settled() == 0) {
      out.println("No such row is held for a reused or respelt key.");
      return;
    }
    CountsView.print(answered.tables(), out);
    out.println(
        "Nothing was sent. Next: "
            + (answered.answer() == IdentityAnswers.Answer.SAME
                ? "layover retry for any rows that waited for these, then "
                : "")
            + "layover delta");
  }
}
