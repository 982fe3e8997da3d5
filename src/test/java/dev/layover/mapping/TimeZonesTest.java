package dev.layover.mapping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import dev.layover.text.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Times that have a zone on one side only. */
class TimeZonesTest {
  private static final String ZONED = "create table t(id int primary key, at timestamptz)";
  private static final String LOCAL = "create table t(id int primary key, at timestamp);";
  private static final String SEASONS =
      "insert into t values (1, '2025-01-15 12:00'), (2, '2025-07-15 12:00')";
  private static final String CHANGES = ", (3, '2025-03-30 02:30'), (4, '2025-10-26 02:30')";
  private static final String HELD = "select at::text from t order by id";

  @Test
  void initWritesTheZoneOfTheSourcesServer() {
    Database source = Database.postgres(LOCAL + SEASONS);
    source.run(
        "alter database "
            + source.one("select current_database()")
            + " set timezone = 'America/New_York'");
    Database destination = Database.postgres(ZONED);
    TestProject project = TestProject.init(source, destination).backedUp();

    project.ok("restore");

    assertThat(project.read("layover.yml")).contains("time_zone: \"America/New_York\"");
    assertThat(destination.rows(HELD))
        .containsExactly("2025-01-15 17:00:00+00", "2025-07-15 16:00:00+00");
    assertThat(project.staging().one("select result_raw_content ->> 'at' from t where id = 1"))
        .isEqualTo("2025-01-15T17:00:00+00:00");
    project.ok("verify");
  }

  @Test
  void withNoZoneNothingIsWritten() {
    Database destination = Database.postgres(ZONED);
    TestProject project =
        TestProject.ofFiles(
                destination, "t.csv", "id,at\n1,15.01.2025 12:00\n2,2025-07-15T12:00:00.5+01:00\n")
            .backedUp();

    project.run("check").refused("t.at has times with no time zone", "time_zone: Europe/Berlin");
    project.run("restore").refused("t.at has times with no time zone");
    assertThat(destination.rows(HELD)).isEmpty();

    project.edit("to: t\n", "to: t\n    time_zone: {at: \"+05:30\"}\n").ok("restore");
    assertThat(destination.rows(HELD))
        .containsExactly("2025-01-15 06:30:00+00", "2025-07-15 11:00:00.5+00");
    project.ok("verify");
  }

  @ParameterizedTest
  @ValueSource(strings = {"at", "{sql: \"at::text\"}", "{formula: \"[at]\"}"})
  void aTimeThatIsSkippedOrRepeatedFailsItsRowUntilTheProjectSaysWhich(String field) {
    Database destination = Database.postgres(ZONED);
    TestProject project =
        TestProject.of(
                Database.postgres(LOCAL + SEASONS + CHANGES),
                destination,
                "tables:\n  t:\n    time_zone: Europe/Berlin\n    fields: {at: " + field + "}\n")
            .backedUp();

    assertThat(project.run("check").expect(1).out())
        .contains("Europe/Berlin skips", "Europe/Berlin repeats");
    project.run("restore").expect(1);
    assertThat(destination.rows(HELD))
        .containsExactly("2025-01-15 11:00:00+00", "2025-07-15 10:00:00+00");

    project.edit("Berlin\n", "Berlin\n    ambiguous_time: earlier\n").ok("retry");
    assertThat(destination.rows(HELD)).endsWith("2025-03-30 00:30:00+00", "2025-10-26 00:30:00+00");
    project.ok("verify");

    project.edit("earlier", "later").ok("tweak", "--all-batches");
    assertThat(destination.rows(HELD))
        .containsExactly(
            "2025-01-15 11:00:00+00",
            "2025-07-15 10:00:00+00",
            "2025-03-30 01:30:00+00",
            "2025-10-26 01:30:00+00");
    project.ok("verify");
  }

  @Test
  void theDestinationsZoneServesTheOtherWayAndArraysAndRanges() {
    Database source =
        Database.postgres(
            """
        create table t(id int primary key, at timestamptz, many timestamptz[], span tstzrange, day timestamptz);
        insert into t values (1, '2025-07-15 12:00:00.25Z', '{2025-01-15 12:00Z,NULL,infinity}', '[2025-07-15 12:00Z,)', '2025-07-14 22:00Z')""");
    Database destination =
        Database.postgres(
            "create table t(id int primary key, at timestamp, many timestamp[], span tsrange, day date)");
    TestProject project = TestProject.of(source, destination, "tables:\n  t:\n").backedUp();
    project
        .run("restore")
        .refused("t.at has times with a time zone", "t.many", "t.span", "t.day", "connection new");

    project
        .edit(
            "new: " + Json.write(destination.url()),
            "new: {time_zone: Europe/Berlin, url: " + Json.write(destination.url()) + "}")
        .ok("restore");

    assertThat(destination.one("select at::text, many::text, span::text, day::text from t"))
        .isEqualTo(
            "2025-07-15 14:00:00.25|{\"2025-01-15 13:00:00\",NULL,infinity}|[\"2025-07-15 14:00:00\",)|2025-07-15");
    project.ok("verify");
  }

  @Test
  void aTextsOffsetIsNotDroppedEvenIfItIsZero() {
    Database destination = Database.postgres(LOCAL);
    TestProject project =
        TestProject.of(
                Database.postgres(
                    "create table t(id int primary key, at text); insert into t values (1, '2024-01-01T10:00:00Z'), (2, '2024-01-01 10:00:00+02'), (3, '2024-01-01 10:00')"),
                destination,
                "tables:\n  t: {}\n")
            .backedUp();
    project.run("restore").refused("t.at has times with a time zone");

    project.edit("t: {}", "t: {time_zone: UTC}").ok("restore");

    assertThat(destination.rows(HELD))
        .containsExactly("2024-01-01 10:00:00", "2024-01-01 08:00:00", "2024-01-01 10:00:00");
  }

  @Test
  void aHooksTimeIsConvertedOrFailsItsRow() {
    Database destination = Database.postgres(ZONED);
    TestProject project =
        TestProject.of(
                Database.postgres("create table t(id int primary key); insert into t values (1)"),
                destination,
                "tables:\n  t: {script: t.py}\n")
            .write("t.py", "def on_row(row):\n    row.target['at'] = datetime(2025, 7, 15, 12)\n")
            .backedUp();
    project.run("restore").expect(1);
    assertThat(project.staging().one("select status_subject from t")).contains("time_zone:");

    project.edit("t.py", "t.py, time_zone: Asia/Tokyo").ok("retry");

    assertThat(destination.rows(HELD)).containsExactly("2025-07-15 03:00:00+00");
  }

  @Test
  void resultsOfFormatOneKeepMeaningUtc() {
    Database destination = Database.postgres(ZONED);
    TestProject project =
        TestProject.of(
                Database.postgres(LOCAL + SEASONS), destination, "tables:\n  t: {time_zone: UTC}\n")
            .backedUp();
    project.staging().run("update t set batch_number = 5 where id = 2");
    project.ok("restore");
    String version = destination.one("select xmin::text from t");
    // What the upgrade notes of such a project.
    project
        .staging()
        .run("update layover.staged_table set utc_until_run = (select max(id) from layover.run)");

    project.edit("time_zone: UTC", "").ok("restore");
    project.ok("tweak", "--all-batches");

    assertThat(destination.rows(HELD))
        .containsExactly("2025-01-15 12:00:00+00", "2025-07-15 12:00:00+00");
    assertThat(destination.one("select xmin::text from t where id = 1")).isEqualTo(version);

    project.edit("t: {}", "t: {time_zone: Europe/Berlin}").ok("tweak", "--all-batches");
    assertThat(destination.rows(HELD))
        .containsExactly("2025-01-15 11:00:00+00", "2025-07-15 10:00:00+00");
  }
}
