package dev.layover.schedule;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.jdbc.PostgreSqlJdbcCustomization;
import com.github.kagkarlsson.scheduler.task.ExecutionComplete;
import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.github.kagkarlsson.scheduler.task.schedule.Schedule;
import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.run.Operator;
import dev.layover.run.Progress;
import dev.layover.run.StopSignal;
import dev.layover.run.StoppedException;
import dev.layover.staging.Staging;
import dev.layover.text.Messages;
import dev.layover.value.CronTimes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a project's schedules until it is closed, and follows changes to them. It does not touch
 * staging while the project has none, and holds no connection between looks.
 */
public final class ScheduleKeeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ScheduleKeeper.class);
  private static final Duration INTERVAL = Duration.ofSeconds(3);

  /**
   * After four missed heartbeats the schedule of a console that died goes on with its next time.
   */
  private static final Duration HEARTBEAT = Duration.ofSeconds(10);

  /** Runs a procedure, and returns when it has ended. */
  public interface Runner {
    Outcome run(String procedure);
  }

  /** How a run ended. */
  public record Outcome(boolean isRefused, String words) {}

  private final Path folder;
  private final Supplier<Project> reader;
  private final Runner runner;
  private final Progress progress;
  private final StopSignal closed = new StopSignal();
  private final Thread follower = new Thread(this::follow, "schedules");
  private String keptText = "";
  private Map<String, CronTimes> kept = Map.of();
  private @Nullable String keptStaging;
  private @Nullable Scheduler scheduler;

  /** Starts keeping the schedules of the project that {@code reader} reads from the folder. */
  public ScheduleKeeper(Path folder, Supplier<Project> reader, Runner runner, Progress progress) {
    this.folder = folder;
    this.reader = reader;
    this.runner = runner;
    this.progress = progress;
    follower.setDaemon(true);
    follower.start();
  }

  private void follow() {
    String lastProblem = "";
    try {
      while (true) {
        try {
          takeUpChanges();
          lastProblem = "";
        } catch (RuntimeException e) {
          String problem = Messages.withoutPasswords(String.valueOf(e.getMessage()));
          if (!problem.equals(lastProblem)) {
            LOG.warn("Schedules cannot be read", e);
            progress.note("No new or changed schedule is taken up: " + problem);
          }
          lastProblem = problem;
        }
        closed.pause(INTERVAL);
      }
    } catch (StoppedException e) {
      LOG.debug("No more schedules are kept", e);
    } finally {
      stopScheduler();
    }
  }

  private void takeUpChanges() {
    String text = Files.exists(folder.resolve(ProjectFile.NAME)) ? ProjectFile.text(folder) : "";
    if (text.equals(keptText)
        || (scheduler != null && !scheduler.getCurrentlyExecuting().isEmpty())) {
      return;
    }
    Project project = text.contains("schedule") ? reader.get() : null;
    Map<String, CronTimes> wanted = project == null ? Map.of() : ScheduleStore.schedulesOf(project);
    String staging =
        project == null || project.staging() == null
            ? null
            : project.endpoint(project.staging()).url();
    if (!wanted.equals(kept) || !Objects.equals(staging, keptStaging)) {
      stopScheduler();
      if (project != null && !wanted.isEmpty()) {
        start(project, wanted);
      }
      kept = wanted;
      keptStaging = staging;
    }
    keptText = text;
  }

  private void start(Project project, Map<String, CronTimes> schedules) {
    DataSource staging = Staging.lastingSource(project, progress);
    Instant since = Instant.now();
    List<RecurringTask<Void>> tasks =
        schedules.entrySet().stream()
            .map(
                each ->
                    task(
                        new ScheduledRun(each.getKey(), staging, runner, since, closed),
                        each.getValue()))
            .toList();
    scheduler =
        Scheduler.create(staging)
            .startTasks(tasks)
            .tableName(ScheduleStore.TASKS)
            .jdbcCustomization(new PostgreSqlJdbcCustomization(false, false))
            .schedulerName(new SchedulerName.Fixed(Operator.current()))
            .threads(1)
            .pollingInterval(INTERVAL)
            .heartbeatInterval(HEARTBEAT)
            .missedHeartbeatsLimit(4)
            .shutdownMaxWait(Duration.ofSeconds(1))
            .build();
    scheduler.start();
    progress.note("Keeping the schedules of: " + Messages.list(schedules.keySet()) + ".");
  }

  private static RecurringTask<Void> task(ScheduledRun run, CronTimes schedule) {
    Schedule times =
        new Schedule() {
          @Override
          public Instant getNextExecutionTime(ExecutionComplete last) {
            return schedule.after(last.getTimeDone()).orElse(NEVER);
          }

          @Override
          public boolean isDeterministic() {
            return true;
          }
        };
    return Tasks.recurring(run.procedure(), times)
        .onDeadExecution(
            (dead, operations) -> operations.reschedule(dead, times.getNextExecutionTime(dead)))
        .execute((instance, context) -> run.fire(context.getExecution().getExecutionTime()));
  }

  private void stopScheduler() {
    if (scheduler != null) {
      scheduler.stop();
    }
    scheduler = null;
    kept = Map.of();
  }

  @Override
  public void close() {
    closed.raise();
  }
}
