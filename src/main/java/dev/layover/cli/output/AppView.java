package dev.layover.cli.output;

import static dev.layover.text.Messages.count;
import static java.util.stream.Collectors.joining;

import dev.layover.api.result.AppResult;
import dev.layover.setup.app.AppSummary;
import dev.layover.setup.app.ProbeResult;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** Prints what the commands about applications' definitions found. */
public final class AppView {
  private AppView() {}

  public static void printAll(AppResult.Listed listed, PrintWriter out) {
    for (AppSummary app : listed.applications()) {
      out.printf(
          Locale.ROOT,
          "%-11s %-13s reads %s, writes %d%n",
          app.type(),
          app.model(),
          count(app.reads().size(), "table"),
          app.writes().size());
    }
    out.println("For one of these, or one of your own: layover app list TYPE");
  }

  public static void printOne(AppResult.Listed listed, PrintWriter out) {
    for (AppSummary app : listed.applications()) {
      out.println(TextTable.printable(app.title()) + ", in the model " + app.model());
      out.println("Reads: " + String.join(", ", app.reads()));
      out.println("Writes: " + String.join(", ", app.writes()));
      if (!app.extra().isEmpty()) {
        out.println("Not in the model, so staged in extra: " + String.join(", ", app.extra()));
      }
      printList("Its administrator must first:", app.prepare(), out);
      printList(
          "It cannot take:",
          app.losses().entrySet().stream()
              .map(loss -> loss.getKey() + ": " + loss.getValue())
              .toList(),
          out);
    }
  }

  public static void printDraft(AppResult.Drafted draft, PrintWriter out) {
    out.println("Wrote " + draft.file() + ": " + String.join(", ", draft.tables()) + ".");
    draft.notes().forEach(note -> out.println("- " + TextTable.printable(note)));
  }

  public static void printProbe(AppResult.Probed probed, PrintWriter out) {
    for (ProbeResult table : probed.tables()) {
      out.println(
          table.table()
              + ": "
              + table.steps().stream()
                  .map(
                      step ->
                          step.operation()
                              + " "
                              + (step.outcome().equals("none") ? "not tried" : step.outcome()))
                  .collect(joining(", ")));
      table.steps().stream()
          .filter(step -> !step.detail().isEmpty())
          .forEach(
              step ->
                  out.println(
                      "    " + step.operation() + ": " + TextTable.printable(step.detail())));
      if (!table.returned().isEmpty()) {
        out.println("    Came back: " + String.join(", ", table.returned()));
      }
      if (!table.untried().isEmpty()) {
        out.println("    Not tried: " + String.join(", ", table.untried()));
      }
      table
          .changed()
          .forEach(
              (column, how) ->
                  out.println(
                      "    Did not come back: " + column + ": " + TextTable.printable(how)));
    }
    out.println(
        probed.needsAttention()
            ? "Correct the definition, and probe again. \"trace: true\" in the connection shows each call."
            : "Every call that was tried works.");
  }

  private static void printList(String heading, List<String> items, PrintWriter out) {
    if (!items.isEmpty()) {
      out.println(heading);
      items.forEach(item -> out.println("- " + TextTable.printable(item)));
    }
  }
}
