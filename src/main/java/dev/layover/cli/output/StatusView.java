package dev.layover.cli.output;

import static dev.layover.text.Messages.count;
import static java.util.stream.Collectors.joining;

import dev.layover.api.result.RowStates;
import dev.layover.api.result.StatusResult;
import dev.layover.run.InFlight;
import dev.layover.run.TaskProgress;
import dev.layover.staging.table.RowState;
import dev.layover.text.Messages;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Prints where a project's rows stand. */
public final class StatusView {
  private StatusView() {}

  public static void print(StatusResult status, PrintWriter out) {
    if (!status.unfinishedBackup().isEmpty()) {
      out.println(
          "A backup of "
              + Messages.list(status.unfinishedBackup())
              + " was interrupted, and none of what it read is staged. Resume it with: layover backup");
    }
    Optional<String> running =
        Optional.ofNullable(status.runUnderWay())
            .map(
                run ->
                    "Run "
                        + run.run()
                        + " ("
                        + run.command()
                        + ") is under way."
                        + run.tasks().stream()
                            .map(task -> "\n" + inWords(task))
                            .collect(joining()));
    if (status.states().tables().isEmpty()) {
      out.println(running.orElse("Nothing is staged yet. Next: layover backup"));
      return;
    }
    printCounts(status.states(), out);
    running.map(List::of).orElse(status.states().next()).forEach(out::println);
    if (running.isEmpty() && status.states().allDone()) {
      out.println("Later edits are not counted here. See them with: layover tweak --dry-run");
    }
    if (running.isEmpty() && status.unsettled() > 0) {
      out.println(
          "A run was cut off: "
              + count(status.unsettled(), "row")
              + " counted above may have been written since. The next command that writes settles them.");
    }
  }

  private static String inWords(TaskProgress task) {
    Long left = task.secondsLeft();
    InFlight sending = task.sending();
    return task.name()
        + ": "
        + (left == null
            ? count(task.done(), "row")
            : Messages.number(task.done()) + " of " + count(task.total(), "row"))
        + ", "
        + Messages.number(task.rate())
        + " a second"
        + (left == null ? "" : ", " + LineProgress.time(TimeUnit.SECONDS.toNanos(left)) + " left")
        + (sending == null || sending.batch() == null
            ? ""
            : ", in batch " + sending.batch() + ", group " + sending.group())
        + (sending == null || sending.parents() == 0
            ? ""
            : ", with " + count(sending.parents(), "parent") + " in flight");
  }

  /** Only the states that some row is in get a column, so each line adds up to its rows. */
  static void printCounts(RowStates all, PrintWriter out) {
    List<RowState> states =
        Arrays.stream(RowState.values()).filter(state -> all.total().rows(state) > 0).toList();
    boolean anyAdded = all.tables().stream().anyMatch(each -> each.added() != 0);
    List<String> headings =
        new ArrayList<>(
            anyAdded ? List.of("Table", "Read", "Added", "Rows") : List.of("Table", "Rows"));
    states.forEach(state -> headings.add(CountsView.heading(state)));
    TextTable table = new TextTable(headings);
    for (RowStates.TableStates each : all.tables()) {
      if (!each.unused()) {
        List<Object> cells =
            new ArrayList<>(
                anyAdded
                    ? List.of(each.table(), each.read(), each.added())
                    : List.of(each.table()));
        cells.add(each.counts().rows());
        states.forEach(state -> cells.add(each.counts().rows(state)));
        table.add(cells.toArray());
      }
    }
    table.printWithTotal(out);
  }
}
