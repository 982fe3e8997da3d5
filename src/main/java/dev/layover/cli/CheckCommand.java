package dev.layover.cli;

import static dev.layover.text.Words.count;

import dev.layover.project.Project;
import dev.layover.restore.Insight;
import dev.layover.restore.Tables;
import dev.layover.restore.check.Finding;
import dev.layover.restore.check.Inspection;
import dev.layover.staging.Staging;
import dev.layover.text.Words;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "check",
    description = "Find the rows that a restore would fail or block, and send nothing.")
final class CheckCommand extends TablesCommand {
  private static final int MOST_SHOWN = 40;

  @Mixin final Threads threads = new Threads();
  @Mixin final Given given = new Given();

  @Override
  int run(Project project, Staging staging) {
    Inspection.Outcome found =
        reading(
            project,
            staging,
            given,
            migration ->
                staging
                    .sql()
                    .inTransaction(
                        true,
                        () -> new Insight(new Tables(migration, tables)).check(threads.count)));
    found.save(staging.sql());
    Counts counts =
        new Counts()
            .add("To send", found.tables(), Inspection.Tally::table, Inspection.Tally::rows)
            .add("Faulty", found.tables(), Inspection.Tally::table, Inspection.Tally::failing)
            .add(
                "Blocked by those",
                found.tables(),
                Inspection.Tally::table,
                Inspection.Tally::blocked);
    report(
        object(
            "tables",
            counts.json(),
            "findings",
            found.findings().stream()
                .map(
                    each ->
                        object(
                            "number",
                            each.number(),
                            "table",
                            each.table(),
                            "cause",
                            each.cause(),
                            "skipped",
                            each.skips(),
                            "rows",
                            each.rows(),
                            "blocks",
                            each.blocks(),
                            "example",
                            object("row_id", each.exampleRow(), "message", each.example()),
                            "sql",
                            each.sql()))
                .toList(),
            "untested",
            found.untested(),
            "warnings",
            found.warnings()),
        out -> {
          for (Finding each : found.findings().stream().limit(MOST_SHOWN).toList()) {
            out.println(
                TextTable.printable((each.skips() ? "To be skipped: " : "") + each.sentence()));
            out.println(
                "    Example: row_id "
                    + each.exampleRow()
                    + (each.example().isEmpty() || each.example().equals(each.cause())
                        ? ""
                        : ", " + TextTable.printable(Words.brief(each.example(), 300))));
            out.println("    " + TextTable.printable(each.sql()) + "\n");
          }
          if (found.findings().size() > MOST_SHOWN) {
            out.println(
                "And "
                    + count(found.findings().size() - MOST_SHOWN, "rarer cause")
                    + "; layover check --json lists them all.\n");
          }
          counts.print(out);
          found
              .untested()
              .forEach(what -> out.println("Not tested: " + TextTable.printable(what) + "."));
          found
              .warnings()
              .forEach(warning -> out.println("Warning: " + TextTable.printable(warning)));
          out.println(
              found.hasFaults()
                  ? "Fix the rows with SQL, or set their row_exclusion. Then check again."
                  : "No fault was found. Nothing was sent.");
        });
    return found.hasFaults() ? Exit.ROWS_IN_TROUBLE : Exit.DONE;
  }
}
