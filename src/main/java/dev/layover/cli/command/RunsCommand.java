package dev.layover.cli.command;

import dev.layover.cli.option.Subcommand;
import dev.layover.cli.output.RunsView;
import dev.layover.run.RefusedException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "runs",
    description = "List the runs so far, or show one with its steps, variables, log and artifacts.")
public final class RunsCommand extends Subcommand {
  @Parameters(paramLabel = "N", arity = "0..1", description = "The run to show.")
  @Nullable Integer number;

  @Option(names = "--stop", description = "Stop that run as Ctrl-C would, wherever it was started.")
  boolean stops;

  @Override
  public Integer call() {
    if (stops) {
      if (number == null) {
        throw new RefusedException("Name the run to stop, as in: layover runs 7 --stop");
      }
      return print(
          layover().stopRun(number),
          (asked, out) ->
              out.println("Run " + asked.run() + " stops once its chunks in flight are written."));
    }
    return number == null
        ? print(layover().runs(), RunsView::print)
        : print(layover().runDetail(number), RunsView::printDetail);
  }
}
