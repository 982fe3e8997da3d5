package dev.layover.schedule;

import static java.util.Objects.requireNonNull;

import dev.layover.project.Project;
import dev.layover.project.ZoneSetting;
import dev.layover.sql.Sql;
import dev.layover.text.Messages;
import dev.layover.value.CronTimes;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Stores which schedules are paused and what came of each last, in {@code layover.schedule}. */
public record ScheduleStore(Sql sql) {
  /** The table in which db-scheduler keeps the next times. */
  static final String TASKS = "layover.scheduled_task";

  private static final String PAUSE =
      "insert into layover.schedule (procedure, is_paused) values (?, ?) on conflict (procedure) do update set is_paused = excluded.is_paused";
  private static final String RECORD =
      """
      insert into layover.schedule (procedure, last_due, last_outcome) values (?, ?::timestamptz, ?)
      on conflict (procedure) do update set last_due = excluded.last_due, last_outcome = excluded.last_outcome""";
  private static final String READ =
      "select is_paused, last_due, last_outcome from (select) one left join layover.schedule on procedure = ?";

  public List<ScheduleStatus> statuses(Project project) {
    return schedulesOf(project).entrySet().stream()
        .map(each -> status(each.getKey(), each.getValue()))
        .toList();
  }

  /** Returns the project's schedules by procedure. */
  static Map<String, CronTimes> schedulesOf(Project project) {
    Map<String, CronTimes> schedules = new LinkedHashMap<>();
    project.procedures().stream()
        .filter(each -> each.schedule() != null)
        .forEach(each -> schedules.put(each.name(), requireNonNull(each.schedule())));
    return schedules;
  }

  public void setPaused(String procedure, boolean paused) {
    sql.execute(PAUSE, procedure, paused);
  }

  /** Pauses every schedule that a console has taken up, and returns their procedures. */
  public List<String> pauseAll() {
    return sql.texts("update layover.schedule set is_paused = true returning procedure").stream()
        .sorted()
        .toList();
  }

  /** Records that a console keeps these procedures' schedules, and returns how many were new. */
  long register(Collection<String> procedures) {
    return sql.execute(
        "insert into layover.schedule (procedure) select unnest(?::text[]) on conflict do nothing",
        List.copyOf(procedures));
  }

  /** Returns whether db-scheduler has a next time for each of these tasks. */
  boolean hasTasks(List<String> names) {
    return sql.number("select count(*) from " + TASKS + " where task_name = any (?::text[])", names)
        == names.size();
  }

  Optional<Instant> lastDue(String procedure) {
    return sql
        .list(
            "select last_due from layover.schedule where last_due is not null and procedure = ?",
            row -> row.getObject(1, OffsetDateTime.class).toInstant(),
            procedure)
        .stream()
        .findFirst();
  }

  boolean isPaused(String procedure) {
    return sql.exists("select from layover.schedule where is_paused and procedure = ?", procedure);
  }

  long record(String procedure, Instant due, String outcome) {
    return sql.execute(RECORD, procedure, due.toString(), Messages.withoutPasswords(outcome));
  }

  private ScheduleStatus status(String procedure, CronTimes schedule) {
    Function<Instant, String> shown =
        time -> DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.atZone(schedule.zone()));
    return sql.list(
            READ,
            row ->
                new ScheduleStatus(
                    procedure,
                    schedule.cron(),
                    ZoneSetting.nameOf(schedule.zone()),
                    row.getBoolean(1),
                    row.getBoolean(1)
                        ? null
                        : schedule.after(Instant.now()).map(shown).orElse(null),
                    Optional.ofNullable(row.getObject(2, OffsetDateTime.class))
                        .map(OffsetDateTime::toInstant)
                        .map(shown)
                        .orElse(null),
                    row.getString(3)),
            procedure)
        .get(0);
  }
}
