package dev.layover.cli;

import dev.layover.restore.Restore;
import dev.layover.restore.Tables;
import dev.layover.staging.Run;
import java.util.function.Consumer;
import picocli.CommandLine.Command;

@Command(name = "restore", description = "Create the rows of each table's lowest batch.")
final class RestoreCommand extends SendingCommand {
  @Override
  Counts preview(Tables chosen) {
    return new Counts().add("To create", Restore.ofBatch(chosen, batch).rows());
  }

  @Override
  Consumer<Run> prepare(Tables chosen, RunReport report) {
    Restore restore = Restore.ofBatch(chosen, batch);
    return run -> restore.run(run, threads.count);
  }
}
