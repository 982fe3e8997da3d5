package dev.layover.schedule;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.layover.sql.Sql;
import dev.layover.testing.Database;
import dev.layover.testing.Extended;
import dev.layover.testing.Scratch;
import dev.layover.testing.ServedConsole;
import dev.layover.testing.TestProject;
import dev.layover.value.CronTimes;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {
  private static final String EVERY_SECOND = "{cron: '* * * * * *', time_zone: UTC}";

  private final Database destination =
      Database.postgres(
          "create table t (id int primary key); create table fired (name text, began timestamptz, ended timestamptz)");

  /** Each procedure notes when it began and ended. */
  private TestProject projectWith(String schedule, String... procedures) {
    return TestProject.of(
        Database.sqlite("create table t (id integer primary key)"),
        destination,
        Stream.of(procedures)
            .map(
                name ->
                    "  %s: {schedule: %s, steps: [{connection: new, sql: \"insert into fired select '%s', now(), clock_timestamp() from pg_sleep(1)\"}]}\n"
                        .formatted(name, schedule, name))
            .collect(joining("", "tables: {t: {}}\nprocedures:\n", "")));
  }

  private static ConditionFactory patiently() {
    return await().atMost(Duration.ofMinutes(3)).pollInterval(Duration.ofMillis(300));
  }

  private static String outcomeOf(TestProject project) {
    return project.ok("schedules", "--json").json().at("/schedules/0/outcome").asText();
  }

  private static void holdWriteLock(Sql holder) {
    holder.execute("select pg_advisory_lock(" + 0x4c6179 + ", " + 0x6f766572 + ")");
  }

  /** Returns a yearly schedule whose time was so long ago. */
  private static String passed(Duration ago) {
    return DateTimeFormatter.ofPattern("'{cron: \"'s m H d M *'\", time_zone: UTC}'", Locale.ROOT)
        .format(Instant.now().minus(ago).atZone(ZoneOffset.UTC));
  }

  /** Has staging say that the one schedule last ran long ago, once a console has taken it up. */
  private static void makeOverdue(TestProject project) {
    patiently()
        .ignoreExceptions()
        .until(
            () ->
                project
                        .staging()
                        .number("select count(*) from layover.scheduled_task where not picked")
                    == 1);
    project
        .staging()
        .run(
            "update layover.scheduled_task set version = version + 1, execution_time = now() - interval '400 days'");
  }

  @Test
  @Extended
  void twoConsolesOnOneStagingFireATimeOnce() {
    TestProject project = projectWith(passed(Duration.ofMinutes(1)), "rare").backedUp();
    try (ServedConsole one = new ServedConsole(project);
        ServedConsole other = new ServedConsole(project)) {
      patiently()
          .until(
              () ->
                  Stream.of(one, other)
                      .allMatch(
                          console ->
                              console
                                  .server
                                  .errorsSoFar()
                                  .contains("Keeping the schedules of: rare")));

      makeOverdue(project);

      patiently().until(() -> outcomeOf(project).equals("Done."));
      // Not even if staging has the time as still to come, as after a change of schedule and back.
      makeOverdue(project);
      patiently()
          .during(Duration.ofSeconds(7))
          .until(() -> destination.number("select count(*) from fired") == 1);
    }
    assertThat(project.staging().rows("select command from layover.run order by id"))
        .containsExactly("backup", "run rare");
  }

  @Test
  @Extended
  void runsNeverOverlapAndAPauseOutlivesARestart() {
    TestProject project = projectWith(EVERY_SECOND, "a", "b").backedUp();
    try (ServedConsole one = new ServedConsole(project);
        ServedConsole other = new ServedConsole(project)) {
      patiently()
          .until(
              () ->
                  destination.rows("select name from fired group by 1 having count(*) > 1").size()
                      == 2);
      Stream.of("a", "b").forEach(name -> project.ok("schedules", "--pause", name));
      patiently()
          .until(
              () ->
                  project
                          .staging()
                          .number(
                              "select count(*) from layover.schedule where last_outcome ~ '^(Started|Waiting)'")
                      == 0);
      assertThat(Stream.of(one, other)).allMatch(console -> console.server.process.isAlive());
    }
    assertThat(
            destination.rows(
                "select 1 from fired x join fired y on x.began < y.began and y.began < x.ended"))
        .isEmpty();
    long ofA = destination.number("select count(*) from fired where name = 'a'");
    long ofB = destination.number("select count(*) from fired where name = 'b'");

    project.ok("schedules", "--resume", "b");
    ServedConsole again = new ServedConsole(project);
    try (again) {
      patiently()
          .until(() -> destination.number("select count(*) from fired where name = 'b'") > ofB + 1);
      project.ok("schedules", "--pause", "b");
    }
    assertThat(destination.number("select count(*) from fired where name = 'a'")).isEqualTo(ofA);
  }

  @Test
  @Extended
  void aTimeThatIsHoursOldIsMissedAndAnUnpackedCopyIsPaused() {
    TestProject project = projectWith(passed(Duration.ofHours(8)), "rare").backedUp();
    ServedConsole console = new ServedConsole(project);
    try (console) {
      makeOverdue(project);
      patiently().until(() -> outcomeOf(project).startsWith("Missed"));
    }
    assertThat(destination.rows("select name from fired")).isEmpty();

    TestProject copy = new TestProject(Scratch.folder());
    project.ok("pack", "all.layover");
    try {
      assertThat(copy.ok("unpack", project.folder.resolve("all.layover").toString(), ".").err())
          .contains("Paused here");
    } finally {
      copy.run("db", "stop");
    }
  }

  @Test
  @Extended
  void aScheduleThatIsChangedWhileItWaitsDoesNotRun() {
    TestProject project = projectWith(EVERY_SECOND, "often").backedUp();
    ServedConsole console;
    try (Sql holder = project.staging().connector().get()) {
      holdWriteLock(holder);
      console = new ServedConsole(project);
      patiently().until(() -> outcomeOf(project).startsWith("Waiting"));
      project.edit(EVERY_SECOND, passed(Duration.ofDays(30)));
    }
    try (console) {
      patiently().until(() -> outcomeOf(project).startsWith("Not started"));
      patiently()
          .during(Duration.ofSeconds(7))
          .until(() -> destination.rows("select name from fired").isEmpty());
    }
  }

  @Test
  @Extended
  void aTimeWhoseConsoleWasKilledIsRecordedAndTheScheduleGoesOn() {
    TestProject project = projectWith(passed(Duration.ofMinutes(1)), "rare").backedUp();
    try (Sql holder = project.staging().connector().get()) {
      holdWriteLock(holder);
      ServedConsole killed = new ServedConsole(project);
      try (killed) {
        makeOverdue(project);
        patiently().until(() -> outcomeOf(project).startsWith("Waiting"));
      }
    }
    project
        .staging()
        .run("update layover.scheduled_task set last_heartbeat = now() - interval '1 hour'");

    ServedConsole next = new ServedConsole(project);
    try (next) {
      patiently().until(() -> outcomeOf(project).startsWith("Its console stopped"));
    }
    assertThat(
            project
                .staging()
                .rows(
                    "select 'free' from layover.scheduled_task where not picked and execution_time > now()"))
        .containsExactly("free");
    assertThat(
            project
                .staging()
                .rows(
                    "select 'recent' from layover.schedule where last_due > now() - interval '1 hour'"))
        .containsExactly("recent");
    assertThat(destination.rows("select name from fired")).isEmpty();
  }

  @Test
  @Extended
  void aStagingThatIsMadeAnewPausesItsSchedules() {
    TestProject project = projectWith(passed(Duration.ofDays(30)), "rare").backedUp();
    try (ServedConsole console = new ServedConsole(project)) {
      patiently().until(() -> console.server.errorsSoFar().contains("Keeping"));
      project.ok("purge", "--yes");
      project.ok("backup");

      patiently()
          .until(
              () -> project.ok("schedules", "--json").json().at("/schedules/0/paused").asBoolean());
      patiently()
          .until(
              () -> project.staging().number("select count(*) from layover.scheduled_task") == 1);
    }
  }

  @Test
  void theNextTimeIsInTheSchedulesZone() {
    TestProject project = projectWith("{cron: '30 2 * * *', time_zone: Asia/Kolkata}", "nightly");

    assertThat(project.ok("schedules", "--json").json().at("/schedules/0/next").asText())
        .endsWith("T02:30:00+05:30");
    assertThat(project.ok("schedules", "--pause", "Nightly").out()).contains("paused");
    project.run("schedules", "--pause", "weekly").refused("weekly");
  }

  @ParameterizedTest
  @CsvSource({
    "30 2 * * *, 2027-03-27T12:00:00Z, 2027-03-28T01:00:00Z",
    "30 2 * * *, 2027-10-31T00:30:01Z, 2027-11-01T01:30:00Z",
    "0 * * * *, 2027-10-31T00:00:01Z, 2027-10-31T01:00:00Z",
    "0 9 * * 0, 2027-01-01T00:00:00Z, 2027-01-03T08:00:00Z",
    "0 9 15 * mon, 2027-01-01T00:00:00Z, 2027-01-04T08:00:00Z"
  })
  void aDailyTimeComesOnceADayWhenTheClocksChange(String cron, Instant after, Instant next) {
    assertThat(new CronTimes(cron, ZoneId.of("Europe/Berlin")).after(after)).contains(next);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "'0 2 * * *' | needs its times and their zone",
        "{cron: '0 2 * * *'} | needs its times and their zone",
        "{cron: '0 2 * * *', zone: UTC} | time_zone",
        "{cron: '0 2 * * *', time_zone: CET} | is no time zone",
        "{cron: '0 25 * * *', time_zone: UTC} | is no cron expression",
        "{cron: '-', time_zone: UTC} | is no cron expression",
        "{cron: '0 2 30 2 *', time_zone: UTC} | never comes"
      })
  void aWrongScheduleIsRefusedWithItsLine(String schedule, String message) {
    projectWith(schedule, "nightly").run("status").refused("layover.yml:", message);
  }
}
