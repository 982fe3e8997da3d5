package dev.layover.cli;

import dev.layover.restore.Migration;
import dev.layover.restore.MissingTables;
import dev.layover.restore.Restore;
import dev.layover.restore.Tables;
import dev.layover.staging.Run;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "restore", description = "Create the rows of each table's lowest batch.")
final class RestoreCommand extends SendingCommand {
  @Option(
      names = "--create-tables",
      description =
          "First create the destination tables that are missing, with their keys and references.")
  boolean createTables;

  @Override
  boolean prepareDestination(Migration migration) {
    if (!createTables) {
      return true;
    }
    MissingTables missing = new MissingTables(migration);
    if (writes.dryRun && !missing.names().isEmpty()) {
      report(
          object("dry_run", true, "tables_to_create", missing.names()),
          out ->
              out.println(
                  "Tables to create: "
                      + String.join(", ", missing.names())
                      + "\nThis was a dry run. Nothing was changed."));
      return false;
    }
    missing.create();
    return true;
  }

  @Override
  Counts preview(Tables chosen) {
    return new Counts().add("To create", Restore.ofBatch(chosen, batch).rows());
  }

  @Override
  Consumer<Run> prepare(Tables chosen, RunReport report) {
    Restore restore = Restore.ofBatch(chosen, batch);
    return run -> restore.run(run, threads.count, true);
  }
}
