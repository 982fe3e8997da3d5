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
import dev.layover.sql.Sql;
import dev.layover.staging.Staging;
import dev.layover.text.Messages;
import dev.layover.value.CronTimes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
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
  private final Lock turn = new ReentrantLock(true);

  /** Schedulers that start nothing more, but may still have a run. */
  private final List<Scheduler> retired = new ArrayList<>();

  private final Set<String> everKept = new HashSet<>();
  private String keptText = "";
  private @Nullable Kept kept;

  /** A scheduler and what it keeps. {@code staging} is the URL of an external one. */
  private record Kept(
      Scheduler scheduler,
      Map<String, CronTimes> schedules,
      @Nullable String staging,
      ScheduledRun.Context context,
      List<String> tasks) {}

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
          stopIdleSchedulers();
          takeUpChanges();
          checkTasks();
          lastProblem = "";
        } catch (RuntimeException e) {
          String problem = Messages.withoutPasswords(String.valueOf(e.getMessage()));
          if (!problem.equals(lastProblem)) {
            LOG.warn("Schedules cannot be read", e);
            progress.note("No schedule can run: " + problem);
          }
          lastProblem = problem;
        }
        closed.pause(INTERVAL);
      }
    } catch (StoppedException e) {
      LOG.debug("No more schedules are kept", e);
    } finally {
      retire();
      retired.forEach(Scheduler::stop);
    }
  }

  private void takeUpChanges() {
    String text = Files.exists(folder.resolve(ProjectFile.NAME)) ? ProjectFile.text(folder) : "";
    if (text.equals(keptText)) {
      return;
    }
    Project project = text.contains("schedule") ? reader.get() : null;
    Map<String, CronTimes> wanted = project == null ? Map.of() : ScheduleStore.schedulesOf(project);
    if (project == null || wanted.isEmpty()) {
      retire();
    } else {
      String staging = project.staging() == null ? null : project.endpoint(project.staging()).url();
      if (kept == null
          || !wanted.equals(kept.schedules())
          || !Objects.equals(staging, kept.staging())) {
        retire();
        start(
            wanted,
            staging,
            new ScheduledRun.Context(
                Staging.lastingSource(project, progress), reader, runner, turn, closed));
      }
    }
    keptText = text;
  }

  /** Starts again if staging lacks the next times. */
  private void checkTasks() {
    Kept old = kept;
    if (old != null && !old.context().ask(sql -> new ScheduleStore(sql).hasTasks(old.tasks()))) {
      retire();
      takeUpChanges();
    }
  }

  /**
   * A staging that does not know a schedule which was kept before is a new one, from which a run
   * could send everything a second time.
   */
  private boolean registerAndPauseIfNew(Sql sql, Set<String> procedures) {
    ScheduleStore store = new ScheduleStore(sql);
    return sql.inTransaction(
        () -> {
          boolean isNew =
              store.register(procedures.stream().filter(everKept::contains).toList()) > 0;
          store.register(procedures);
          return isNew && !store.pauseAll().isEmpty();
        });
  }

  private void start(
      Map<String, CronTimes> schedules, @Nullable String staging, ScheduledRun.Context context) {
    if (context.ask(sql -> registerAndPauseIfNew(sql, schedules.keySet()))) {
      progress.note(
          "Staging has been made anew, so the schedules are paused. See: layover schedules");
    }
    everKept.addAll(schedules.keySet());
    List<ScheduledRun> runs =
        schedules.entrySet().stream()
            .map(each -> new ScheduledRun(each.getKey(), each.getValue(), context))
            .toList();
    Scheduler scheduler =
        Scheduler.create(context.staging())
            .startTasks(runs.stream().map(ScheduleKeeper::taskOf).toList())
            .tableName(ScheduleStore.TASKS)
            .jdbcCustomization(new PostgreSqlJdbcCustomization(false, false))
            .schedulerName(new SchedulerName.Fixed(Operator.current()))
            .threads(runs.size())
            .pollingInterval(INTERVAL)
            .heartbeatInterval(HEARTBEAT)
            .missedHeartbeatsLimit(4)
            .shutdownMaxWait(Duration.ofSeconds(1))
            .build();
    scheduler.start();
    kept =
        new Kept(
            scheduler,
            schedules,
            staging,
            context,
            runs.stream().map(ScheduledRun::taskName).toList());
    progress.note("Keeping the schedules of: " + Messages.list(schedules.keySet()) + ".");
  }

  private static RecurringTask<Void> taskOf(ScheduledRun run) {
    Schedule times =
        new Schedule() {
          @Override
          public Instant getNextExecutionTime(ExecutionComplete last) {
            return run.times().after(last.getTimeDone()).orElse(NEVER);
          }

          @Override
          public boolean isDeterministic() {
            return true;
          }
        };
    return Tasks.recurring(run.taskName(), times)
        .onDeadExecution(
            (dead, operations) -> {
              operations.reschedule(dead, times.getNextExecutionTime(dead));
              run.recordCutOff(dead.getExecution().getExecutionTime());
            })
        .execute((instance, execution) -> run.fire(execution.getExecution().getExecutionTime()));
  }

  private void retire() {
    if (kept != null) {
      kept.scheduler().pause();
      retired.add(kept.scheduler());
    }
    kept = null;
    keptText = "";
  }

  private void stopIdleSchedulers() {
    List<Scheduler> idle =
        retired.stream().filter(scheduler -> scheduler.getCurrentlyExecuting().isEmpty()).toList();
    idle.forEach(Scheduler::stop);
    retired.removeAll(idle);
  }

  @Override
  public void close() {
    closed.raise();
  }
}
