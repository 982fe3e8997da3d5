package dev.layover.value;

import com.github.kagkarlsson.scheduler.task.ExecutionComplete;
import com.github.kagkarlsson.scheduler.task.schedule.CronSchedule;
import com.github.kagkarlsson.scheduler.task.schedule.CronStyle;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The times of a cron expression in a zone. With six fields the first is the second.
 *
 * <p>A time at a named hour comes once on the day that the clocks change: when they skip it, at the
 * change, and when they repeat it, the first time. Times in every hour just go on.
 */
public record CronTimes(String cron, ZoneId zone) {
  /**
   * Returns the first time after a moment, or empty for a date such as 30 February.
   *
   * @throws IllegalArgumentException if it is no cron expression
   */
  public Optional<Instant> after(Instant moment) {
    List<String> fields = List.of(cron.split(" ", -1));
    if (fields.size() < 5) {
      throw new IllegalArgumentException(cron);
    }
    CronStyle style = fields.size() == 6 ? CronStyle.SPRING53 : CronStyle.UNIX;
    if (fields.get(fields.size() - 4).equals("*")) {
      return next(new CronSchedule(cron, zone, style), moment);
    }
    // The library would skip such a time or give it twice, so it works on a clock that never
    // changes.
    CronSchedule onWallClock = new CronSchedule(cron, ZoneOffset.UTC, style);
    return Stream.iterate(
            next(onWallClock, moment.atZone(zone).toLocalDateTime().toInstant(ZoneOffset.UTC)),
            Optional::isPresent,
            time -> next(onWallClock, time.orElseThrow()))
        .map(time -> inZone(LocalDateTime.ofInstant(time.orElseThrow(), ZoneOffset.UTC)))
        .filter(moment::isBefore)
        .findFirst();
  }

  private Instant inZone(LocalDateTime time) {
    ZoneOffsetTransition change = zone.getRules().getTransition(time);
    return change != null && change.isGap() ? change.getInstant() : time.atZone(zone).toInstant();
  }

  private static Optional<Instant> next(CronSchedule schedule, Instant moment) {
    return Optional.of(schedule.getNextExecutionTime(ExecutionComplete.simulatedSuccess(moment)))
        .filter(time -> !time.equals(CronSchedule.NEVER));
  }
}
