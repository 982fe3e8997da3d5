package dev.layover.cli;

import static dev.layover.text.Words.count;

import dev.layover.project.Project;
import dev.layover.restore.Purge;
import dev.layover.restore.Tables;
import dev.layover.staging.Run;
import dev.layover.staging.Staging;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "remove",
    description =
        "Delete the records that Layover created for rows that are now excluded, merged or deleted.")
final class RemoveCommand extends TablesCommand {
  @Option(
      names = "--batch",
      paramLabel = "N",
      description = "Take only this batch, even a parked one. Default: all that are not parked.")
  @Nullable Integer batch;

  @Option(names = "--yes", description = "Delete without asking.")
  boolean yes;

  @Mixin final Threads threads = new Threads();
  @Mixin final Writes writes = new Writes();

  @Override
  int run(Project project, Staging staging) {
    return writing(
        project,
        staging,
        migration -> {
          Tables chosen = new Tables(migration, tables);
          Purge purge = Purge.ofLeftOut(chosen, batch);
          Counts counts = new Counts().add("To delete", purge.rows());
          long parked = purge.parked();
          if (parked > 0) {
            console()
                .progress
                .note(
                    "Parked, and not taken: "
                        + count(parked, "row")
                        + ". Take them with: layover remove --batch N");
          }
          if (writes.dryRun) {
            return RunReport.dryRun(this, counts);
          }
          if (counts.total("To delete") > 0) {
            counts.print(layover.json ? console().err : console().out);
            console().out.flush();
            console()
                .progress
                .note(
                    "Deletions cannot be undone. To delete: "
                        + count(counts.total("To delete"), "record")
                        + ". Any that was edited, has children or is shared stays; layover tweak moves the children of a merged row.");
            confirm(yes, "Delete them?");
          }
          return new RunReport(this, project, staging)
              .print(
                  Run.of(staging, described(), run -> purge.run(run, threads.count)),
                  chosen.names());
        });
  }
}
