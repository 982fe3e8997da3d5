package dev.layover.cli.output;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.api.result.Listings;
import dev.layover.review.RunDetail;
import dev.layover.review.RunRecord;
import dev.layover.schedule.ScheduleStatus;
import dev.layover.text.Messages;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Prints the history of runs. */
public final class RunsView {
  private RunsView() {}

  public static void print(Listings.Runs all, PrintWriter out) {
    List<RunRecord> runs = all.runs();
    if (runs.isEmpty()) {
      out.println("No runs yet. Next: layover backup");
      return;
    }
    TextTable table =
        new TextTable(List.of("Run", "Command", "Started", "By", "Seconds", "State", "Rows"));
    for (RunRecord run : runs) {
      String why =
          run.message() == null
              ? ""
              : " (" + Messages.brief(run.message().lines().findFirst().orElse(""), 70) + ")";
      table.add(
          (long) run.id(),
          run.command(),
          run.startedAt(),
          String.join(", ", run.by()),
          run.seconds(),
          run.state(),
          (run.rows().isEmpty() ? "none" : words(run.rows())) + why);
    }
    table.print(out);
  }

  public static void printSchedules(Listings.Schedules all, PrintWriter out) {
    if (all.schedules().isEmpty()) {
      out.println("No procedure in layover.yml has a \"schedule:\".");
      return;
    }
    TextTable table =
        new TextTable(List.of("Procedure", "Cron", "Zone", "Next", "Last", "Outcome"));
    for (ScheduleStatus each : all.schedules()) {
      table.add(
          each.procedure(),
          each.cron(),
          each.timeZone(),
          requireNonNullElse(each.next(), "paused"),
          requireNonNullElse(each.last(), ""),
          Messages.brief(requireNonNullElse(each.outcome(), ""), 200));
    }
    table.print(out);
    out.println("They run only while layover serve does.");
  }

  public static void printDetail(RunDetail detail, PrintWriter out) {
    RunRecord run = detail.run();
    out.println(
        "Run "
            + run.id()
            + ": "
            + TextTable.printable(run.command())
            + ", started "
            + run.startedAt()
            + (run.by().isEmpty() ? "" : " by " + TextTable.printable(String.join(", ", run.by())))
            + ", "
            + run.state()
            + (run.rows().isEmpty() ? "" : ": " + words(run.rows())));
    Stream.ofNullable(run.message())
        .flatMap(String::lines)
        .map(TextTable::printable)
        .forEach(out::println);
    printSteps(detail.steps(), out);
    section(
        "Variables",
        detail.variables().entrySet().stream()
            .map(each -> each.getKey() + " = " + requireNonNullElse(each.getValue(), "NULL"))
            .toList(),
        out);
    section("Log", detail.log(), out);
    section("Artifacts", detail.artifacts(), out);
  }

  static void printSteps(List<RunDetail.Step> steps, PrintWriter out) {
    if (!steps.isEmpty()) {
      TextTable table = new TextTable(List.of("Step", "Name", "State", "Seconds"));
      steps.forEach(step -> table.add(step.step(), step.name(), step.state(), step.seconds()));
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

  /** "1,200 created, 3 failed". */
  static String words(Map<String, Long> tally) {
    return tally.entrySet().stream()
        .map(entry -> Messages.number(entry.getValue()) + " " + entry.getKey())
        .collect(joining(", "));
  }
}
