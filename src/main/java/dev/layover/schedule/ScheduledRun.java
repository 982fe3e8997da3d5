package dev.layover.schedule;

import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.staging.WriteLock;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Predicate;
import javax.sql.DataSource;

/**
 * What happens when a procedure's time comes. db-scheduler gives each time to one machine, and none
 * to any while this lasts.
 *
 * @param runner runs a procedure to its end, and says in words how that went
 * @param since when this console began to keep the schedule
 */
record ScheduledRun(
    String procedure,
    DataSource staging,
    ScheduleKeeper.Runner runner,
    Instant since,
    StopSignal stop) {
  /**
   * A time that passed in so short a restart is made up for. An older one could fall in anyone's
   * working hours.
   */
  private static final Duration LONGEST_RESTART = Duration.ofMinutes(10);

  private static final Duration LOCK_INTERVAL = Duration.ofSeconds(1);

  void fire(Instant due) {
    if (ask(sql -> new ScheduleStore(sql).isPaused(procedure))) {
      return;
    }
    if (due.isBefore(since.minus(LONGEST_RESTART))) {
      record(due, "Missed, as no console was running.");
      return;
    }
    try {
      record(due, runWhenFree(due));
    } catch (RefusedException e) {
      record(due, "Not started. " + e.getMessage());
    }
  }

  private String runWhenFree(Instant due) {
    while (true) {
      if (ask(WriteLock::isHeld)) {
        record(due, "Waiting for another command to end.");
      }
      while (ask(WriteLock::isHeld)) {
        stop.pause(LOCK_INTERVAL);
      }
      if (ask(sql -> new ScheduleStore(sql).isPaused(procedure))) {
        return "Not started, as it was paused while it waited.";
      }
      record(due, "Started.");
      ScheduleKeeper.Outcome outcome = runner.run(procedure);
      // Another command may have taken the lock while this one was starting.
      if (!outcome.isRefused() || !ask(WriteLock::isHeld)) {
        return outcome.words();
      }
    }
  }

  private void record(Instant due, String outcome) {
    ask(
        sql -> {
          new ScheduleStore(sql).record(procedure, due, outcome);
          return true;
        });
  }

  private boolean ask(Predicate<Sql> question) {
    try (Sql sql = new Sql(staging.getConnection())) {
      return question.test(sql);
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }
}
