package dev.layover.cli;

import dev.layover.procedure.Procedure;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.review.RunDetail;
import dev.layover.run.StoppedException;
import dev.layover.staging.Run;
import dev.layover.staging.Staging;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "Run a procedure of layover.yml.")
final class RunCommand extends ProjectCommand {
  @Parameters(paramLabel = "PROCEDURE", description = "Its name.")
  String name = "";

  @Option(
      names = "--resume",
      description = "Go on with its last run, from the step at which that stopped.")
  boolean resume;

  @Mixin final Since since = new Since();
  @Mixin final Given given = new Given();
  @Mixin final Threads threads = new Threads();

  @Override
  int run(Project project, Staging staging) {
    return writing(
        project,
        staging,
        migration -> {
          recordPlaybook(project, staging);
          RunReport report = new RunReport(this, project, staging);
          Run run;
          try {
            run =
                Procedure.run(
                    migration,
                    console().connectors,
                    backup(project, staging),
                    console().stop,
                    new Procedure.Call(name, given.variables, since.time, resume, threads.count));
          } catch (StoppedException e) {
            migration.scope().close();
            migration
                .scope()
                .run()
                .filter(stopped -> layover.json)
                .ifPresent(
                    stopped ->
                        report(
                            RunsCommand.json(RunDetail.of(project, staging.sql(), stopped.id())),
                            out -> {}));
            throw e;
          }
          migration.scope().close();
          RunDetail detail = RunDetail.of(project, staging.sql(), run.id());
          report.put("steps", detail.steps());
          report.put("variables", detail.variables());
          if (!layover.json) {
            RunsCommand.printSteps(detail, console().out);
          }
          return report.print(run, project.tables().stream().map(TableSpec::name).toList());
        });
  }
}
