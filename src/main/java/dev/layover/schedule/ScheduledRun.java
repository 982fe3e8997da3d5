package dev.layover.schedule;

import dev.layover.project.Project;
import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.staging.WriteLock;
import dev.layover.value.CronTimes;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.commons.lang3.ObjectUtils;

/**
 * What happens when a procedure's time comes. db-scheduler gives each time to one machine, and none
 * to any while this lasts.
 */
record ScheduledRun(String procedure, CronTimes times, Context context) {
  /**
   * A time that passed in so short a restart is made up for. An older one could fall in anyone's
   * working hours.
   */
  private static final Duration MOST_LATE = Duration.ofMinutes(10);

  private static final Duration LOCK_INTERVAL = Duration.ofSeconds(1);

  /**
   * What one console's scheduled runs share.
   *
   * @param reader reads the project as it is now
   * @param turn is held from a run's wait for the write lock to its end
   */
  record Context(
      DataSource staging,
      Supplier<Project> reader,
      ScheduleKeeper.Runner runner,
      Lock turn,
      StopSignal stop) {
    <T> T ask(Function<Sql, T> question) {
      try (Sql sql = new Sql(staging.getConnection())) {
        return question.apply(sql);
      } catch (SQLException e) {
        throw new SqlFailure(e);
      }
    }
  }

  /** A changed schedule is another task, so that it never runs at a time of the old one. */
  String taskName() {
    return procedure + " " + times.cron() + " " + times.zone();
  }

  /**
   * Runs the procedure if one of its times has just come, and has not had its turn under another
   * schedule.
   */
  void fire(Instant planned) {
    Instant now = Instant.now();
    Instant first = ObjectUtils.max(planned, lastDue().flatMap(times::after).orElse(planned));
    Optional<Instant> due =
        times
            .after(ObjectUtils.max(first, now.minus(MOST_LATE)).minusSeconds(1))
            .filter(time -> !time.isAfter(now));
    if (first.isAfter(now) || isPaused()) {
      return;
    }
    try {
      record(
          due.orElse(first),
          due.map(this::runInTurn).orElse("Missed, as no console was keeping it."));
    } catch (RefusedException e) {
      record(due.orElse(first), "Not started. " + e.getMessage());
    }
  }

  /** The time that was cut off is later than the planned one if it made up for that. */
  void recordCutOff(Instant planned) {
    record(
        ObjectUtils.max(planned, lastDue().orElse(planned)),
        "Its console stopped. If the run had started, it went on: see the runs.");
  }

  private String runInTurn(Instant due) {
    record(due, "Waiting for any other command to end.");
    context.turn().lock();
    try {
      while (true) {
        while (context.ask(WriteLock::isHeld)) {
          context.stop().pause(LOCK_INTERVAL);
        }
        if (isPaused()
            || !times.equals(ScheduleStore.schedulesOf(context.reader().get()).get(procedure))) {
          return "Not started, as its schedule was paused or changed while it waited.";
        }
        record(due, "Started.");
        ScheduleKeeper.Outcome outcome = context.runner().run(procedure);
        // Another command may have taken the lock while this one was starting.
        if (!outcome.isRefused() || !context.ask(WriteLock::isHeld)) {
          return outcome.words();
        }
      }
    } finally {
      context.turn().unlock();
    }
  }

  private Optional<Instant> lastDue() {
    return context.ask(sql -> new ScheduleStore(sql).lastDue(procedure));
  }

  private boolean isPaused() {
    return context.ask(sql -> new ScheduleStore(sql).isPaused(procedure));
  }

  private void record(Instant due, String outcome) {
    context.ask(sql -> new ScheduleStore(sql).record(procedure, due, outcome));
  }
}
