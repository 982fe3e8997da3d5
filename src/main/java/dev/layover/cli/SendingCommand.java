package dev.layover.cli;

import dev.layover.postgres.Sql;
import dev.layover.project.Project;
import dev.layover.project.Variables;
import dev.layover.restore.Migration;
import dev.layover.restore.Tables;
import dev.layover.staging.PlaybookState;
import dev.layover.staging.Run;
import dev.layover.staging.Staging;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that sends rows to the destination. */
abstract class SendingCommand extends TablesCommand {
  @Option(names = "--batch", paramLabel = "N", description = "Take this batch, even a parked one.")
  @Nullable Integer batch;

  @Mixin final Threads threads = new Threads();
  @Mixin final Writes writes = new Writes();

  @Mixin final Given given = new Given();

  @Override
  final Variables variables(Project project, Sql sql) {
    return standing(project, sql, given.variables).forSending();
  }

  /** What comes before the tables are checked. Returns false if the command ends there. */
  boolean prepareDestination(Migration migration) {
    return true;
  }

  /** Counts what it would send. */
  abstract Counts preview(Tables chosen);

  /** Checks what it can before the run starts, and gives the work of the run. */
  abstract Consumer<Run> prepare(Tables chosen, RunReport report);

  @Override
  final int run(Project project, Staging staging) {
    return writing(
        project,
        staging,
        migration -> {
          if (!writes.dryRun) {
            recordPlaybook(project, staging);
          }
          PlaybookState.requireCurrent(project, staging.sql());
          if (!prepareDestination(migration)) {
            return Exit.DONE;
          }
          if (writes.dryRun) {
            return RunReport.dryRun(
                this,
                staging.sql().inTransaction(true, () -> preview(new Tables(migration, tables))));
          }
          RunReport report = new RunReport(this, project, staging);
          Tables chosen = new Tables(migration, tables);
          return report.print(
              Run.of(staging, described(), prepare(chosen, report)), chosen.names());
        });
  }
}
