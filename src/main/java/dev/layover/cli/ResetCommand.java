package dev.layover.cli;

import dev.layover.project.Project;
import dev.layover.restore.Migration;
import dev.layover.restore.Reset;
import dev.layover.staging.Run;
import dev.layover.staging.Staging;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "reset",
    description =
        "Archive and clear a rehearsal's results, so that the project can point at another destination.")
final class ResetCommand extends ProjectCommand {
  @Option(names = "--yes", description = "Go ahead without asking.")
  boolean yes;

  @Option(
      names = "--keep-results",
      description =
          "Clear nothing: accept the destination as the same data, moved or restored from a dump.")
  boolean keepResults;

  @Mixin final Writes writes = new Writes();

  @Override
  int run(Project project, Staging staging) {
    console().startWriting();
    try (Migration migration =
        Migration.withoutSettling(
            project, console().connectors, staging, console().progress, console().stop)) {
      Counts counts = new Counts().add(keepResults ? "To keep" : "To clear", Reset.rows(migration));
      if (writes.dryRun) {
        return RunReport.dryRun(this, counts);
      }
      if (keepResults) {
        Reset.rebind(migration);
        report(
            object("kept", counts.total("To keep")),
            out ->
                out.println(
                    "The results are kept, and now belong to the destination that layover.yml names."));
        return Exit.DONE;
      }
      PrintWriter shown = layover.json ? console().err : console().out;
      counts.print(shown);
      shown.println(
          "No record is deleted from the destination, and afterwards no earlier run can be undone.");
      confirm(yes, "Clear the results?");
      Run run = Run.of(staging, described(), started -> Reset.clear(migration, started));
      report(
          object("run", run.id(), "cleared", counts.total("To clear")),
          out ->
              out.println(
                  "Cleared, and archived in layover.archived_result. Next: name the new destination in layover.yml, then: layover restore"));
      return Exit.DONE;
    }
  }
}
