package dev.layover.cli;

import static java.util.stream.Collectors.joining;

import dev.layover.project.Project;
import dev.layover.review.RunRecord;
import dev.layover.staging.Staging;
import dev.layover.text.Words;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(name = "runs", description = "List the runs so far.")
final class RunsCommand extends ProjectCommand {
  @Override
  int run(Project project, Staging staging) {
    List<RunRecord> runs = RunRecord.all(staging.sql());
    report(
        object(
            "runs",
            runs.stream()
                .map(
                    run ->
                        object(
                            "run",
                            run.id(),
                            "command",
                            run.command(),
                            "state",
                            run.state(),
                            "started_at",
                            run.startedAt(),
                            "seconds",
                            run.seconds(),
                            "rows",
                            run.rows(),
                            "message",
                            run.message()))
                .toList()),
        out -> {
          if (runs.isEmpty()) {
            out.println("No runs yet. Next: layover backup");
            return;
          }
          TextTable table =
              new TextTable(List.of("Run", "Command", "Started", "Seconds", "State", "Rows"));
          for (RunRecord run : runs) {
            String why =
                run.message() == null
                    ? ""
                    : " (" + Words.brief(run.message().lines().findFirst().orElse(""), 70) + ")";
            table.add(
                (long) run.id(),
                run.command(),
                run.startedAt(),
                run.seconds(),
                run.state(),
                (run.rows().isEmpty() ? "none" : words(run.rows())) + why);
          }
          table.print(out);
        });
    return Exit.DONE;
  }

  /** "1,200 created, 3 failed". */
  static String words(Map<String, Long> tally) {
    return tally.entrySet().stream()
        .map(entry -> Words.number(entry.getValue()) + " " + entry.getKey())
        .collect(joining(", "));
  }
}
