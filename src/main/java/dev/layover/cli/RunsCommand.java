package dev.layover.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.project.Project;
import dev.layover.review.RunDetail;
import dev.layover.review.RunRecord;
import dev.layover.staging.Staging;
import dev.layover.text.Words;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "runs",
    description = "List the runs so far, or show one with its steps, variables, log and artifacts.")
final class RunsCommand extends ProjectCommand {
  @Parameters(paramLabel = "N", arity = "0..1", description = "The run to show.")
  @Nullable Integer number;

  @Override
  int run(Project project, Staging staging) {
    if (number != null) {
      return show(RunDetail.of(project, staging.sql(), number));
    }
    List<RunRecord> runs = RunRecord.all(staging.sql());
    report(
        object("runs", runs.stream().map(RunsCommand::json).toList()),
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

  static Map<String, @Nullable Object> json(RunDetail detail) {
    Map<String, @Nullable Object> json = json(detail.run());
    json.putAll(
        object(
            "steps",
            detail.steps(),
            "variables",
            detail.variables(),
            "log",
            detail.log(),
            "artifacts",
            detail.artifacts()));
    return json;
  }

  private int show(RunDetail detail) {
    RunRecord run = detail.run();
    report(
        json(detail),
        out -> {
          out.println(
              "Run "
                  + run.id()
                  + ": "
                  + TextTable.printable(run.command())
                  + ", started "
                  + run.startedAt()
                  + ", "
                  + run.state()
                  + (run.rows().isEmpty() ? "" : ": " + words(run.rows())));
          Stream.ofNullable(run.message())
              .flatMap(String::lines)
              .map(TextTable::printable)
              .forEach(out::println);
          printSteps(detail, out);
          section(
              "Variables",
              detail.variables().entrySet().stream()
                  .map(each -> each.getKey() + " = " + requireNonNullElse(each.getValue(), "NULL"))
                  .toList(),
              out);
          section("Log", detail.log(), out);
          section("Artifacts", detail.artifacts(), out);
        });
    return Exit.DONE;
  }

  static void printSteps(RunDetail detail, PrintWriter out) {
    if (!detail.steps().isEmpty()) {
      TextTable table = new TextTable(List.of("Step", "Name", "State", "Seconds"));
      detail
          .steps()
          .forEach(step -> table.add(step.step(), step.name(), step.state(), step.seconds()));
      table.print(out);
      out.println();
    }
  }

  private static void section(String heading, List<String> lines, PrintWriter out) {
    if (!lines.isEmpty()) {
      out.println(heading + ":");
      lines.forEach(line -> out.println("  " + TextTable.printable(line)));
    }
  }

  private static Map<String, @Nullable Object> json(RunRecord run) {
    return object(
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
        run.message());
  }

  /** "1,200 created, 3 failed". */
  static String words(Map<String, Long> tally) {
    return tally.entrySet().stream()
        .map(entry -> Words.number(entry.getValue()) + " " + entry.getKey())
        .collect(joining(", "));
  }
}
