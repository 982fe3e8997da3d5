package dev.layover.cli;

import static dev.layover.text.Words.count;

import dev.layover.project.Project;
import dev.layover.review.ErrorGroup;
import dev.layover.review.ErrorRows;
import dev.layover.run.RefusedException;
import dev.layover.staging.StagedTable;
import dev.layover.staging.Staging;
import dev.layover.staging.State;
import dev.layover.text.Words;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "errors",
    description = "Group the failed rows by cause, or with --format list them all.")
final class ErrorsCommand extends TablesCommand {
  private static final int MOST_SHOWN = 25;

  @Mixin final Export export = new Export();

  @Override
  int run(Project project, Staging staging) {
    List<String> names = selected(project);
    List<StagedTable> staged =
        StagedTable.all(staging.sql()).values().stream()
            .filter(table -> tables.isEmpty() || names.contains(table.name()))
            .toList();
    Optional<Export.Format> format = export.chosen(layover);
    if (format.isPresent()) {
      if (staged.isEmpty()) {
        throw new RefusedException("Nothing is staged yet. Run: layover backup");
      }
      export.write(layover, format.get(), staging.sql(), ErrorRows.query(project, staged));
      return Exit.DONE;
    }
    List<ErrorGroup> groups = ErrorGroup.of(staging.sql(), staged);
    List<ErrorGroup> causes =
        groups.stream().filter(group -> group.state() != State.BLOCKED).toList();
    List<ErrorGroup> blocked =
        groups.stream().filter(group -> group.state() == State.BLOCKED).toList();
    report(
        object("failed", json(causes), "blocked", json(blocked)),
        out -> {
          print("Failed", causes, out);
          print("Blocked until the rows they refer to are there", blocked, out);
          out.println(
              groups.isEmpty()
                  ? "No row has an error."
                  : "Fix the rows with SQL, or set their row_exclusion. Then: layover retry");
        });
    return Exit.DONE;
  }

  private static List<?> json(List<ErrorGroup> groups) {
    return groups.stream()
        .map(
            group ->
                object(
                    "table",
                    group.table(),
                    "state",
                    group.state().word(),
                    "code",
                    group.code(),
                    "cause",
                    group.cause(),
                    "rows",
                    group.rows(),
                    "example",
                    object("row_id", group.exampleRow(), "message", group.example()),
                    "sql",
                    group.sql()))
        .toList();
  }

  private static void print(String heading, List<ErrorGroup> groups, PrintWriter out) {
    if (groups.isEmpty()) {
      return;
    }
    out.println(
        heading + ": " + count(groups.stream().mapToLong(ErrorGroup::rows).sum(), "row") + "\n");
    for (ErrorGroup group : groups.stream().limit(MOST_SHOWN).toList()) {
      out.println(
          "  "
              + group.table()
              + ", "
              + count(group.rows(), "row")
              + ": "
              + TextTable.printable(group.cause())
              + " ("
              + group.code()
              + ")");
      out.println(
          "    Example: row_id "
              + group.exampleRow()
              + (group.example().equals(group.cause())
                  ? ""
                  : ", " + TextTable.printable(Words.brief(group.example(), 400))));
      out.println("    " + TextTable.printable(group.sql()) + "\n");
    }
    if (groups.size() > MOST_SHOWN) {
      out.println(
          "  And "
              + count(groups.size() - MOST_SHOWN, "rarer cause")
              + "; layover errors --json lists them all.\n");
    }
  }
}
