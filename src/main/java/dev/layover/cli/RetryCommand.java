package dev.layover.cli;

import dev.layover.project.Project;
import dev.layover.restore.Migration;
import dev.layover.restore.Restore;
import dev.layover.staging.Staging;
import picocli.CommandLine.Command;

@Command(name = "retry", description = "Try failed, blocked and skipped rows again.")
final class RetryCommand extends SendingCommand {
  @Override
  int write(Project project, Staging staging, Migration migration) {
    Restore restore = Restore.ofFailures(migration, tables, batch);
    return send(project, staging, restore.tables(), run -> restore.run(run, threads));
  }
}
