package dev.layover.cli;

import static dev.layover.text.Words.count;

import dev.layover.project.Project;
import dev.layover.project.Proof;
import dev.layover.restore.Tables;
import dev.layover.restore.Verify;
import dev.layover.run.RefusedException;
import dev.layover.staging.Staging;
import dev.layover.staging.Verification;
import dev.layover.text.Words;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description = "Read restored records back, and compare them with what was meant.")
final class VerifyCommand extends TablesCommand {
  @Option(
      names = "--sample",
      paramLabel = "PERCENT",
      description = "Take so many records in a hundred, at random. Default: all.")
  String sample = "100";

  @Mixin final Threads threads = new Threads();
  @Mixin final Given given = new Given();

  @Override
  int run(Project project, Staging staging) {
    double percent = Proof.percent(sample, problem -> new RefusedException("--sample: " + problem));
    List<Verification> all =
        reading(
            project,
            staging,
            given,
            migration ->
                new Verify(Tables.forVerifying(migration, tables), threads.count).all(percent));
    long faults = all.stream().mapToLong(Verification::faults).sum();
    long records = all.stream().mapToLong(Verification::records).sum();
    report(
        object("faults", faults, "tables", all),
        out -> {
          all.forEach(table -> print(table, out));
          new Counts()
              .add("Read back", all, Verification::table, Verification::records)
              .add("Missing", all, Verification::table, Verification::missing)
              .add("Different", all, Verification::table, Verification::differing)
              .print(out);
          all.forEach(
              table ->
                  table
                      .notes()
                      .forEach(
                          note -> out.println(table.table() + ": " + TextTable.printable(note))));
          out.println(
              faults > 0
                  ? "Not all is as it was meant. To look into a row: layover trace TABLE '#ROW_ID'"
                  : records == 0
                      ? "No record was read back: none is restored, or the sample is too small."
                      : "Every record that was read back is as it was meant. Next: layover report");
        });
    return faults > 0 ? Exit.ROWS_IN_TROUBLE : Exit.DONE;
  }

  private static void print(Verification table, PrintWriter out) {
    if (table.missing() > 0) {
      out.println(table.table() + ": " + count(table.missing(), "record") + " missing");
      table
          .missingExamples()
          .forEach(
              example ->
                  out.println("    " + example.which() + ", result_id " + shown(example.meant())));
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
                      + Words.number(field.different())
                      + " of "
                      + Words.number(field.compared())
                      + " different");
              field
                  .examples()
                  .forEach(
                      example ->
                          out.println(
                              "    "
                                  + example.which()
                                  + ": meant "
                                  + shown(example.meant())
                                  + ", found "
                                  + shown(example.found())));
            });
    table
        .totals()
        .forEach(
            total -> {
              out.println(
                  table.table()
                      + ", "
                      + total.name()
                      + ": "
                      + total.staged()
                      + " in staging and "
                      + total.destination()
                      + " in the destination; "
                      + Words.number(total.different())
                      + " of "
                      + count(total.groups(), "group")
                      + " different");
              total
                  .examples()
                  .forEach(
                      example ->
                          out.println(
                              "    "
                                  + TextTable.printable(example.which())
                                  + ": "
                                  + example.meant()
                                  + " and "
                                  + example.found()));
            });
  }

  private static String shown(@Nullable String value) {
    return value == null ? "NULL" : "\"" + TextTable.printable(value) + "\"";
  }
}
