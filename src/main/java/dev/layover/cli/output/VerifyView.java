package dev.layover.cli.output;

import static dev.layover.text.Messages.count;

import dev.layover.api.result.Counts;
import dev.layover.api.result.Counts.Measure;
import dev.layover.api.result.VerifyResult;
import dev.layover.api.result.VerifyResult.SourceDifference;
import dev.layover.staging.ledger.Verification;
import dev.layover.text.Messages;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints what verifying found. */
public final class VerifyView {
  private VerifyView() {}

  public static void print(VerifyResult result, boolean withSource, PrintWriter out) {
    if (withSource) {
      printSource(result, out);
    } else {
      result.incremental().forEach(last -> printChangedSince(last, out));
    }
    result.missed().forEach(each -> DiscrepancyView.printOne(each, out));
    List<Verification> all = result.tables();
    for (Verification table : all) {
      printTable(table, out);
      result
          .discrepancies()
          .getOrDefault(table.table(), List.of())
          .forEach(each -> DiscrepancyView.printOne(each, out));
    }
    CountsView.print(
        new Counts()
            .add(Measure.READ_BACK, all, Verification::table, Verification::records)
            .add(Measure.MISSING, all, Verification::table, Verification::missing)
            .add(Measure.DIFFERENT, all, Verification::table, Verification::differing),
        out);
    all.forEach(
        table ->
            table
                .notes()
                .forEach(note -> out.println(table.table() + ": " + TextTable.printable(note))));
    out.println(conclusion(result));
  }

  private static String conclusion(VerifyResult result) {
    if (result.faults() > 0) {
      return "Not all is as it was meant. To look into a row: layover trace TABLE KEY. To let a difference stand: layover accept";
    }
    if (result.tables().stream().allMatch(table -> table.records() == 0)) {
      return "No record was read back: none is restored, or the sample is too small.";
    }
    return "Every record that was read back is as it was meant"
        + (result.tables().stream().anyMatch(table -> table.faults() > 0)
            ? ", but for what has been accepted"
            : "")
        + "."
        + nextStep(result);
  }

  private static String nextStep(VerifyResult result) {
    if (result.backupMayBeStale()) {
      return " The backup may not be what the source holds: see above.";
    }
    if (result.sourceMoved()) {
      return " Next: layover delta";
    }
    return result.unfinished().isEmpty()
        ? " Next: layover report"
        : "\n" + String.join("\n", result.unfinished());
  }

  private static void printChangedSince(VerifyResult.Incremental last, PrintWriter out) {
    Long rows = last.changedSince();
    if (rows != null && rows > 0 && last.problem() == null) {
      out.println(
          last.table()
              + ": "
              + count(rows, "row")
              + " changed since the backup, which the next delta will read.");
    }
  }

  private static void printSource(VerifyResult result, PrintWriter out) {
    List<SourceDifference> sources = result.source();
    CountsView.print(
        new Counts()
            .add(
                Measure.IN_THE_SOURCE_NOW, sources, SourceDifference::table, SourceDifference::rows)
            .add(Measure.ADDED, sources, SourceDifference::table, SourceDifference::added)
            .add(Measure.CHANGED, sources, SourceDifference::table, SourceDifference::changed)
            .add(Measure.REMOVED, sources, SourceDifference::table, SourceDifference::removed)
            .add(
                Measure.NEWLY_UNCLAIMED,
                sources,
                SourceDifference::table,
                SourceDifference::unclaimed),
        out);
    result.sourceChanges().forEach(each -> DiscrepancyView.printOne(each, out));
    out.println(result.sourceChanges().isEmpty() ? "The source is as it was backed up.\n" : "");
  }

  private static void printTable(Verification table, PrintWriter out) {
    if (table.missing() > 0) {
      out.println(table.table() + ": " + count(table.missing(), "record") + " missing");
      table
          .missingExamples()
          .forEach(
              example ->
                  out.println(
                      "    "
                          + TextTable.printable(example.which())
                          + ", result_id "
                          + shown(example.meant())));
    }
    table.fields().stream()
        .filter(field -> field.different() > 0)
        .forEach(
            field -> {
              out.println(
                  table.table()
                      + "."
                      + TextTable.printable(field.name())
                      + ": "
                      + Messages.number(field.different())
                      + " of "
                      + Messages.number(field.compared())
                      + " different");
              field
                  .examples()
                  .forEach(
                      example ->
                          out.println(
                              "    "
                                  + TextTable.printable(example.which())
                                  + ": meant "
                                  + shown(example.meant())
                                  + ", found "
                                  + shown(example.found())));
            });
    table.totals().forEach(total -> printTotal(table.table(), total, out));
    if (table.kept() > 0) {
      out.println(
          table.table()
              + ": "
              + count(table.kept(), "value")
              + " of the destination kept, as a settled conflict decided.");
    }
    if (table.unsent() > 0) {
      out.println(
          table.table()
              + ": "
              + count(table.unsent(), "row")
              + " changed in staging and not sent since. Next: layover tweak");
    }
  }

  /**
   * The account of all groups together, and those of the first groups in which something is left
   * over.
   */
  private static void printTotal(String table, Verification.Total total, PrintWriter out) {
    out.println(
        table
            + ", "
            + total.name()
            + ": "
            + total.staged()
            + " in staging and "
            + total.destination()
            + " in the destination; "
            + Messages.number(total.different())
            + " of "
            + count(total.groups(), "group")
            + " different");
    Stream.concat(
            total.lines().stream().limit(1),
            total.lines().stream().skip(1).filter(line -> !line.leftOver().equals("0")).limit(3))
        .forEach(
            line ->
                out.println(
                    "    "
                        + TextTable.printable(line.group())
                        + ": source "
                        + line.source()
                        + term(line.surplus(), "no longer in it")
                        + " = "
                        + line.leftOut()
                        + " left out + "
                        + line.merged()
                        + " merged + "
                        + line.changed()
                        + " changed in staging"
                        + term(line.open(), "not sent yet")
                        + " + "
                        + line.destination()
                        + " in the destination"
                        + term(line.leftOver(), "left over")));
  }

  private static String term(String amount, String what) {
    return amount.equals("0") ? "" : " + " + amount + " " + what;
  }

  private static String shown(@Nullable String value) {
    return value == null ? "NULL" : "\"" + TextTable.printable(value) + "\"";
  }
}
