package dev.layover.cli;

import dev.layover.restore.Tables;
import dev.layover.restore.Tweak;
import dev.layover.staging.Run;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "tweak", description = "Send later edits of restored rows.")
final class TweakCommand extends SendingCommand {
  @Option(
      names = "--all-batches",
      description = "Take every batch that is not parked, not only the lowest with edits.")
  boolean allBatches;

  @Override
  Counts preview(Tables chosen) {
    List<Tweak.Taken> taken = Tweak.ofEdits(chosen, batch, allBatches).preview();
    return new Counts()
        .add("To update", taken, Tweak.Taken::table, Tweak.Taken::rows)
        .add("In other batches", taken, Tweak.Taken::table, each -> each.waiting() + each.parked());
  }

  @Override
  Consumer<Run> prepare(Tables chosen, RunReport report) {
    return run -> report.waiting(Tweak.ofEdits(chosen, batch, allBatches).run(run, threads.count));
  }
}
