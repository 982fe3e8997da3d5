package dev.layover.cli;

import static dev.layover.text.Words.count;

import dev.layover.project.Project;
import dev.layover.restore.Undo;
import dev.layover.staging.Run;
import dev.layover.staging.Staging;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "undo",
    description = "Take a run back: delete what it created and put back what it updated.")
final class UndoCommand extends ProjectCommand {
  @Option(
      names = "--run",
      paramLabel = "N",
      description = "Default: the last run that wrote, is no undo, and is not undone.")
  @Nullable Integer target;

  @Option(names = "--yes", description = "Go ahead without asking.")
  boolean yes;

  @Mixin final Threads threads = new Threads();
  @Mixin final Writes writes = new Writes();

  @Override
  int run(Project project, Staging staging) {
    return writing(
        project,
        staging,
        migration -> {
          Undo undo = new Undo(migration, target);
          List<Undo.Planned> plan = undo.plan();
          Counts counts =
              new Counts()
                  .add("To delete", plan, Undo.Planned::table, Undo.Planned::delete)
                  .add("To put back", plan, Undo.Planned::table, Undo.Planned::putBack)
                  .add("To reset only", plan, Undo.Planned::table, Undo.Planned::release);
          PrintWriter shown = layover.json ? console().err : console().out;
          shown.println(
              "To undo run "
                  + undo.target()
                  + " ("
                  + undo.command()
                  + "). A record that was edited, has gained children or is shared stays."
                  + (undo.irreversible() > 0
                      ? "\nThat run also deleted "
                          + count(undo.irreversible(), "record")
                          + ", which cannot be brought back."
                      : ""));
          if (writes.dryRun) {
            return RunReport.dryRun(this, counts);
          }
          counts.print(shown);
          confirm(yes, "Undo it?");
          RunReport report = new RunReport(this, project, staging);
          report.put("undone", undo.target());
          return report.print(
              Run.of(
                  staging,
                  described(),
                  undo.target(),
                  run -> {
                    List<String> left = undo.run(run, threads.count);
                    report.put("lookup_records_left", left);
                    left.stream().map(TextTable::printable).forEach(report::remark);
                  }),
              undo.tables());
        });
  }
}
