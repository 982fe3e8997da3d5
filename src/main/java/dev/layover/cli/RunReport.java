package dev.layover.cli;

import static dev.layover.text.Words.count;

import dev.layover.project.Project;
import dev.layover.restore.Tweak;
import dev.layover.restore.Verify;
import dev.layover.review.LeftRecords;
import dev.layover.review.Status;
import dev.layover.staging.Run;
import dev.layover.staging.Staging;
import dev.layover.staging.Verb;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a command that writes to a destination ends: what it did, where the rows stand, and what to
 * do next.
 */
final class RunReport {
  private final ProjectCommand command;
  private final Project project;
  private final Staging staging;
  private final long start = System.nanoTime();
  private final Map<String, @Nullable Object> extraJson = new LinkedHashMap<>();
  private final List<String> remarks = new ArrayList<>();

  RunReport(ProjectCommand command, Project project, Staging staging) {
    this.command = command;
    this.project = project;
    this.staging = staging;
  }

  /** Prints what a command would do. */
  static int dryRun(Subcommand command, Counts counts) {
    command.report(
        Subcommand.object("dry_run", true, "tables", counts.json()),
        out -> {
          counts.print(out);
          out.println("This was a dry run. Nothing was changed.");
        });
    return Exit.DONE;
  }

  void put(String key, Object json) {
    extraJson.put(key, json);
  }

  void remark(String line) {
    remarks.add(line);
  }

  /** Says which edits a tweak did not take. */
  void waiting(List<Tweak.Taken> taken) {
    long waiting = taken.stream().mapToLong(Tweak.Taken::waiting).sum();
    long parked = taken.stream().mapToLong(Tweak.Taken::parked).sum();
    put("edits_waiting", waiting);
    put("edits_parked", parked);
    if (waiting > 0) {
      remarks.add(
          "More edits wait in other batches: "
              + count(waiting, "row")
              + ". Take them with: layover tweak --all-batches");
    }
    if (parked > 0) {
      remarks.add(
          "Edits of parked rows are not sent: "
              + count(parked, "row")
              + ". Take them with: layover tweak --batch N");
    }
  }

  /** Reports on a run and on the named tables, and gives the exit status. */
  int print(Run run, List<String> names) {
    Map<String, Long> tally = run.tally(staging.sql());
    List<LeftRecords> left = LeftRecords.of(staging.sql(), run);
    Status status = Status.of(staging.sql(), names);
    Map<String, @Nullable Object> json = Subcommand.object("run", run.id(), "this_run", tally);
    json.putAll(extraJson);
    json.put(
        "left",
        left.stream()
            .map(
                each ->
                    Subcommand.object(
                        "table",
                        each.table(),
                        "code",
                        each.code(),
                        "rows",
                        each.rows(),
                        "example",
                        Subcommand.object(
                            "row_id",
                            each.exampleRow(),
                            "result_id",
                            each.exampleResultId(),
                            "message",
                            each.example())))
            .toList());
    json.putAll(StatusView.json(project, status));
    command.report(
        json,
        out -> {
          boolean idle = Set.of("read").containsAll(tally.keySet());
          out.println(
              "Run "
                  + run.id()
                  + ": "
                  + (idle ? "nothing to send" : RunsCommand.words(tally))
                  + ", in "
                  + LineProgress.time(System.nanoTime() - start)
                  + ". All rows now:");
          StatusView.printCounts(status, out);
          left.forEach(
              each ->
                  out.println(
                      "Left in the destination: "
                          + count(each.rows(), "record")
                          + " of "
                          + each.table()
                          + ", such as "
                          + each.exampleResultId()
                          + " (row_id "
                          + each.exampleRow()
                          + "): "
                          + TextTable.printable(each.example())));
          remarks.forEach(out::println);
          StatusView.advice(project, status).stream()
              .filter(
                  line -> (left.isEmpty() && remarks.isEmpty()) || !line.equals(Status.ALL_DONE))
              .forEach(out::println);
        });
    return status.hasTrouble()
            || Stream.of(Verb.FAILED, Verb.BLOCKED, Verb.LEFT)
                .map(Verb::word)
                .anyMatch(tally::containsKey)
            || tally.containsKey(Verify.FAULTS)
        ? Exit.ROWS_IN_TROUBLE
        : Exit.DONE;
  }
}
