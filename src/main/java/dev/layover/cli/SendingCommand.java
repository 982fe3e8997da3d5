package dev.layover.cli;

import dev.layover.project.Project;
import dev.layover.review.Status;
import dev.layover.staging.Run;
import dev.layover.staging.Staging;
import dev.layover.staging.Verb;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** A command that writes rows to the destination, and ends in where they stand. */
abstract class SendingCommand extends WritingCommand {
  private static final int MOST_THREADS = 256;

  @Option(names = "--batch", paramLabel = "N", description = "Take this batch, even a parked one.")
  @Nullable Integer batch;

  @CommandLine.Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  CommandLine.Model.CommandSpec spec;

  int threads = 4;

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "How many chunks to write at once. Default: 4.")
  final void setThreads(int value) {
    if (value < 1 || value > MOST_THREADS) {
      throw new CommandLine.ParameterException(
          spec.commandLine(), "--threads takes a number from 1 to " + MOST_THREADS);
    }
    threads = value;
  }

  /** Does the work as a run, and reports on the named tables. */
  final int send(Project project, Staging staging, List<String> names, Consumer<Run> work) {
    long start = System.nanoTime();
    Run run =
        Run.of(
            staging,
            described(spec.name(), batch),
            started -> {
              work.accept(started);
              return started;
            });
    Map<String, Long> tally = run.tally(staging.sql());
    Status status = Status.of(staging.sql(), names);
    Map<String, @Nullable Object> json = object("run", run.id(), "this_run", tally);
    json.putAll(StatusView.json(project, status));
    report(
        json,
        out -> {
          out.println(
              "Run "
                  + run.id()
                  + ": "
                  + (tally.isEmpty() ? "nothing to send" : RunsCommand.words(tally))
                  + ", in "
                  + LineProgress.time(System.nanoTime() - start)
                  + ". All rows now:");
          StatusView.print(project, status, out);
        });
    return status.hasTrouble()
            || Stream.of(Verb.FAILED, Verb.BLOCKED).map(Verb::word).anyMatch(tally::containsKey)
        ? Exit.ROWS_IN_TROUBLE
        : Exit.DONE;
  }
}
