package dev.layover.cli;

import dev.layover.restore.Restore;
import dev.layover.restore.Tables;
import dev.layover.restore.Tweak;
import dev.layover.staging.Run;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "retry", description = "Try failed, blocked and skipped rows again.")
final class RetryCommand extends SendingCommand {
  @Option(
      names = "--resend",
      description =
          "Also send the rows that are in doubt. Any that did arrive will be there twice.")
  boolean resend;

  @Override
  Counts preview(Tables chosen) {
    return new Counts()
        .add("To create", Restore.ofFailures(chosen, batch, resend).rows())
        .add(
            "To update",
            Tweak.ofFailures(chosen, batch).preview(),
            Tweak.Taken::table,
            Tweak.Taken::rows);
  }

  @Override
  Consumer<Run> prepare(Tables chosen, RunReport report) {
    Restore restore = Restore.ofFailures(chosen, batch, resend);
    return run -> {
      restore.run(run, threads.count, false);
      Tweak.ofFailures(chosen, batch).run(run, threads.count);
    };
  }
}
