package dev.layover.api.usecase;

import dev.layover.api.request.ProcedureRequest;
import dev.layover.api.result.Listings;
import dev.layover.api.result.RunResult;
import dev.layover.procedure.Procedure;
import dev.layover.project.ProcedureSpec;
import dev.layover.review.RunDetail;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.schedule.ScheduleStore;
import dev.layover.sql.SqlFailure;
import dev.layover.staging.ledger.Run;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Runs the procedures of the project, and pauses their schedules. */
public record ProcedureUseCase(Workspace workspace) {

  /**
   * Runs the procedure, or resumes its last run.
   *
   * @param stopped is given the run as far as it got, before a {@link StoppedException} is passed
   *     on
   */
  public RunResult run(ProcedureRequest request, Consumer<RunDetail> stopped) {
    return workspace.writing(
        false,
        engine -> {
          engine.backups.replayIfUnrecorded(engine.context.progress());
          RunResults results = new RunResults(workspace);
          Procedure.Call call =
              new Procedure.Call(
                  request.name(),
                  request.variables(),
                  request.since(),
                  request.resume(),
                  request.threads());
          Run run;
          try {
            run =
                Procedure.run(
                    workspace.staging(),
                    workspace.connectors(),
                    engine.context,
                    engine.steps,
                    call);
          } catch (StoppedException e) {
            engine
                .context
                .run()
                .flatMap(started -> detailIfReachable(engine, started))
                .ifPresent(stopped);
            throw e;
          }
          RunDetail detail = detail(engine, run);
          results.add(new RunResult.ProcedureDetails(detail.steps(), detail.variables()));
          return results.of(run, workspace.namesOf(List.of()));
        });
  }

  public Listings.Schedules schedules() {
    return new Listings.Schedules(new ScheduleStore(workspace.sql()).statuses(workspace.project()));
  }

  public Listings.Schedules pauseSchedule(String name, boolean paused) {
    ProcedureSpec procedure =
        workspace
            .project()
            .procedure(name, problem -> new RefusedException("The command " + problem));
    if (procedure.schedule() == null) {
      throw procedure
          .location()
          .refuse(
              "the procedure \""
                  + procedure.name()
                  + "\" has no \"schedule:\". See: layover schedules");
    }
    new ScheduleStore(workspace.sql()).setPaused(procedure.name(), paused);
    return schedules();
  }

  /**
   * Staging itself may be why the run stopped, and the user needs that reason more than the detail.
   */
  private Optional<RunDetail> detailIfReachable(Engine engine, Run run) {
    try {
      return Optional.of(detail(engine, run));
    } catch (SqlFailure unreachable) {
      return Optional.empty();
    }
  }

  private RunDetail detail(Engine engine, Run run) {
    // Closing the context writes the last lines of the run's log.
    engine.context.close();
    return RunDetail.of(workspace.project(), workspace.sql(), run.id());
  }
}
