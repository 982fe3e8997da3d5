package dev.layover.mapping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Undeclared references whose few small values would be keys of nearly any table. */
class SmallReferencesTest {
  private static final String STAFF = "create table staff(id integer primary key, name text);";
  private static final String TWELVE =
      "with recursive n(i) as (select 1 union all select i + 1 from n where i < 12) insert into staff select i, 'person ' || i from n;";

  @ParameterizedTest
  @CsvSource({
    "handler_id, id",
    "case_owner_id, 1 + id % 2",
    "HandlerID, 3",
    "handlerid, id",
    "source_id, 5 - id",
    "type_id, 1"
  })
  void oneIsAskedAboutAndThenTranslated(String column, String value) {
    String schema = STAFF + "create table job(id integer primary key, " + column + " integer);";
    Database source =
        Database.sqlite(
            schema + TWELVE + "insert into job select id, " + value + " from staff where id <= 4");
    Database destination = Database.sqlite(schema + "insert into staff values (1, 'there before')");
    TestProject project =
        TestProject.of(source, destination, "tables:\n  staff:\n  job: {}\n").backedUp();

    project.run("restore").refused("seems to refer to staff");
    assertThat(destination.number("select count(*) from staff")).isEqualTo(1);

    project.edit("job: {}", "job: {references: {" + column + ": staff}}").ok("restore");
    String names = "select name from job join staff on staff.id = " + column + " order by job.id";
    assertThat(destination.rows(names)).isEqualTo(source.rows(names));
  }

  @Test
  void whatIsPlainlyNoReferenceRaisesNoQuestion() {
    String job =
        "create table job(id integer primary key, legacy_id integer, unpaid integer, is_staff integer, line_no integer, region_id integer";
    TestProject.init(
            Database.sqlite(
                STAFF
                    + job
                    + ");"
                    + TWELVE
                    + "insert into job select id, id, 1, 1, id, 1 from staff"),
            Database.sqlite(
                STAFF
                    + job
                    + " references area); create table area(id integer primary key); insert into area values (1)"))
        .backedUp()
        .ok("restore");
  }
}
