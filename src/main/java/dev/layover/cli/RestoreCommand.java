package dev.layover.cli;

import dev.layover.connector.Destination;
import dev.layover.mapping.Mapper;
import dev.layover.project.Project;
import dev.layover.restore.Migration;
import dev.layover.restore.MissingTables;
import dev.layover.restore.Pilot;
import dev.layover.restore.Restore;
import dev.layover.restore.Tables;
import dev.layover.run.RefusedException;
import dev.layover.staging.Run;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "restore", description = "Create the rows of each table's lowest batch.")
final class RestoreCommand extends SendingCommand {
  @Option(
      names = "--create-tables",
      description =
          "First create the destination tables that are missing, with their keys and references.")
  boolean createTables;

  @Option(
      names = "--only",
      paramLabel = "'TABLE: SQL'",
      description =
          "A pilot: only these rows, their descendants, and the ancestors that they need.")
  @Nullable String only;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "With --only: the first so many of its rows.")
  @Nullable Long limit;

  /** Whether it has created tables, which stay if the restore is then refused. */
  boolean createdTables;

  private Restore restore(Tables chosen) {
    return only == null
        ? Restore.ofBatch(chosen, batch)
        : Restore.ofPilot(chosen, batch, Pilot.parse(only, limit));
  }

  @Override
  boolean prepareDestination(Migration migration) {
    if (limit != null && only == null) {
      throw new RefusedException(
          "--limit belongs to a pilot. Say of which table, as in: --only matters --limit 20");
    }
    if (!createTables) {
      return true;
    }
    MissingTables missing = new MissingTables(migration);
    if (!missing.names().isEmpty()) {
      requireDecided(migration);
    }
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
    createdTables = !missing.names().isEmpty();
    return true;
  }

  private void requireDecided(Migration migration) {
    Project project = migration.project();
    Map<String, Destination> open = new HashMap<>();
    try {
      Mapper.requireDecidedBeforeCreating(
          project,
          migration.sql(),
          migration.scope(),
          name ->
              open.computeIfAbsent(
                  name, key -> console().connectors.destination(project.endpoint(key))),
          tables);
    } finally {
      open.values().forEach(Destination::close);
    }
  }

  @Override
  Counts preview(Tables chosen) {
    return new Counts().add("To create", restore(chosen).rows());
  }

  @Override
  Consumer<Run> prepare(Tables chosen, RunReport report) {
    Restore restore = restore(chosen);
    return run -> restore.run(run, threads.count, true);
  }
}
