package dev.layover.cli;

import static dev.layover.text.Words.count;

import dev.layover.connector.UnavailableException;
import dev.layover.project.Project;
import dev.layover.restore.Insight;
import dev.layover.restore.Tables;
import dev.layover.review.ErrorGroup;
import dev.layover.review.ErrorRows;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.staging.StagedTable;
import dev.layover.staging.Staging;
import dev.layover.staging.State;
import dev.layover.text.Words;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "errors",
    description = "Group the failed rows by cause, or with --format list them all.")
final class ErrorsCommand extends TablesCommand {
  private static final int MOST_SHOWN = 25;

  @Mixin final Export export = new Export();
  @Mixin final Given given = new Given();

  private final RootCauses roots = new RootCauses();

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
    List<ErrorGroup> elsewhere =
        groups.stream().anyMatch(ErrorGroup::waits) ? trace(project, staging, groups) : List.of();
    List<ErrorGroup> all = Stream.concat(groups.stream(), elsewhere.stream()).toList();
    report(
        object(
            "failed",
            json(inState(groups, false)),
            "blocked",
            json(inState(groups, true)),
            "in_other_tables",
            json(elsewhere)),
        out -> {
          for (State state : List.of(State.FAILED, State.CONFLICT, State.IN_DOUBT)) {
            List<ErrorGroup> own = all.stream().filter(group -> group.state() == state).toList();
            String heading =
                state == State.FAILED
                    ? "Failed"
                    : state == State.CONFLICT ? "In conflict" : "In doubt";
            print(heading + ": " + count(rows(own, ErrorGroup::rows), "row"), own, out);
          }
          long under = rows(all, roots::traced);
          print(
              "Blocked until the rows they refer to are there: "
                  + count(rows(inState(all, true), ErrorGroup::rows), "row")
                  + (under == 0
                      ? ""
                      : " (" + Words.number(under) + " shown under what blocks them)"),
              inState(all, true),
              out);
          out.println(
              groups.isEmpty()
                  ? "No row has an error."
                  : "Fix the rows with SQL, or set their row_exclusion. Then: layover retry");
          if (all.stream().anyMatch(group -> group.state() == State.CONFLICT)) {
            out.println("To see and settle the conflicts: layover conflicts");
          }
        });
    return Exit.DONE;
  }

  /**
   * Finds what holds up the blocked rows, and gives those causes that are in tables which were not
   * asked for.
   */
  private List<ErrorGroup> trace(Project project, Staging staging, List<ErrorGroup> groups) {
    List<ErrorGroup> all =
        tables.isEmpty()
            ? groups
            : ErrorGroup.of(staging.sql(), StagedTable.all(staging.sql()).values());
    if (all.stream().allMatch(ErrorGroup::waits)) {
      return List.of();
    }
    try {
      reading(
          project,
          staging,
          given,
          migration ->
              staging
                  .sql()
                  .inTransaction(
                      true,
                      () -> {
                        roots.trace(
                            new Insight(Tables.forVerifying(migration, List.of())), all, groups);
                        return true;
                      }));
    } catch (RefusedException | UnavailableException | StoppedException e) {
      console()
          .progress
          .note(
              "Blocked rows are not traced to their causes, which needs the destination's catalogue: "
                  + Words.withoutPasswords(String.valueOf(e.getMessage())));
    }
    return all.stream()
        .filter(group -> roots.blockedBy(group) > 0 && !groups.contains(group))
        .toList();
  }

  private static List<ErrorGroup> inState(List<ErrorGroup> groups, boolean blocked) {
    return groups.stream().filter(group -> (group.state() == State.BLOCKED) == blocked).toList();
  }

  private static long rows(List<ErrorGroup> groups, ToLongFunction<ErrorGroup> counted) {
    return groups.stream().mapToLong(counted).sum();
  }

  private List<?> json(List<ErrorGroup> groups) {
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
                    group.heading(),
                    "rows",
                    group.rows(),
                    "example",
                    object("row_id", group.exampleRow(), "message", group.example()),
                    "sql",
                    group.sql(),
                    "blocks",
                    roots.blockedBy(group),
                    "holds_up",
                    roots.from(group).stream()
                        .map(each -> json(each.blocked(), each.rows()))
                        .toList(),
                    "blocked_by",
                    roots.to(group).stream().map(each -> json(each.cause(), each.rows())).toList()))
        .toList();
  }

  private static Object json(ErrorGroup other, long blockedRows) {
    return object(
        "of_table", other.table(), "heading", other.heading(), "blocked_rows", blockedRows);
  }

  private void print(String heading, List<ErrorGroup> groups, PrintWriter out) {
    if (groups.isEmpty()) {
      return;
    }
    out.println(heading + "\n");
    List<ErrorGroup> listed =
        groups.stream().filter(group -> roots.traced(group) < group.rows()).toList();
    listed.stream().limit(MOST_SHOWN).forEach(group -> print(group, out));
    if (listed.size() > MOST_SHOWN) {
      out.println(
          "  And "
              + count(listed.size() - MOST_SHOWN, "rarer cause")
              + "; layover errors --json lists them all.\n");
    }
  }

  private void print(ErrorGroup group, PrintWriter out) {
    long traced = roots.traced(group);
    out.println(
        "  "
            + group.table()
            + ", "
            + (traced == 0 ? "" : Words.number(group.rows() - traced) + " more of ")
            + count(group.rows(), "row")
            + ": "
            + TextTable.printable(group.heading())
            + " ("
            + group.code()
            + ")");
    out.println(
        "    Example: row_id "
            + group.exampleRow()
            + (group.example().equals(group.heading())
                ? ""
                : ", " + TextTable.printable(Words.brief(group.example(), 400))));
    out.println("    " + TextTable.printable(group.sql()));
    if (roots.blockedBy(group) > 0) {
      out.println(
          "    "
              + (group.rows() == 1 ? "It blocks " : "They block ")
              + count(roots.blockedBy(group), "row")
              + ":");
      roots
          .from(group)
          .forEach(
              each ->
                  out.println(
                      "      "
                          + each.blocked().table()
                          + ", "
                          + count(each.rows(), "row")
                          + ": "
                          + TextTable.printable(each.blocked().heading())));
    }
    out.println();
  }
}
