package dev.layover.procedure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;

/** A filter on the last execution must not pass over rows that were never read. */
class CoverageTest {

  private final Database source =
      Database.sqlite(
          """
          create table t (id integer primary key, office text, at text); create table u (id integer primary key, at text);
          insert into t values (1, 'London', '2020-01-01'), (2, 'Leeds', '2020-01-01'); insert into u values (1, '2020-01-01')""");
  private final Database destination =
      Database.sqlite(
          "create table t (id integer primary key, office text, at text); create table u (id integer primary key, at text)");
  private final TestProject project =
      TestProject.of(
          source,
          destination,
          """
          overlap: 0s
          tables:
            t: {filter: '[office] = Office and [at] > LAST_EXECUTION_TIMESTAMP'}
            u: {filter: '[at] > LAST_EXECUTION_TIMESTAMP'}
          procedures:
            p: {variables: {Office: {default: London}}, steps: [migrate: t]}
          """);

  private int read(String command) {
    return project.ok((command + " --json").split(" ")).json().at("/this_run/read").asInt();
  }

  @Test
  void aNewTableOrAnotherValueIsReadWhole() {
    assertThat(read("run p")).isEqualTo(1);
    assertThat(read("run p")).isZero();
    assertThat(read("run p --var Office=Leeds")).isEqualTo(1);

    project.edit("[migrate: t]", "[migrate: [t, u]]");

    assertThat(read("run p")).isEqualTo(1);
    assertThat(destination.number("select (select count(*) from t) + count(*) from u"))
        .isEqualTo(3);
  }

  @Test
  void whatALaterSinceLeavesOutIsReadNextAndAStampThatIsNoTimeAlways() {
    read("delta u");
    source.run("insert into u values (2, strftime('%Y-%m-%d %H:%M:%f', 'now'))");

    assertThat(read("delta u --since 2099-01-01")).isZero();
    assertThat(read("delta u")).isEqualTo(1);
    source.run("insert into u values (3, strftime('%s', 'now')), (4, '12/31/2024 10:04')");
    // Row 2 is read again too: its time has no zone, so it may be later than the last run.
    assertThat(read("delta u")).isEqualTo(3);
  }

  @Test
  void textInATypedDatabaseIsComparedOnlyWhereItIsAnIsoDate() {
    Database typed =
        Database.postgres(
            "create table u (id int primary key, at text); insert into u values (1, '2020-01-01')");
    TestProject other =
        TestProject.of(
            typed, destination, "tables: {u: {filter: '[at] > LAST_EXECUTION_TIMESTAMP'}}");
    other.ok("delta");
    typed.run("insert into u values (2, '12/31/2099')");

    assertThat(other.ok("delta", "--json").json().at("/this_run/read").asInt()).isEqualTo(1);
    assertThat(destination.rows("select at from u order by id"))
        .containsExactly("2020-01-01", "12/31/2099");
  }

  @Test
  void aFirstRunWithSinceANewColumnAndAnotherSourceEachLeadToAWholeRead() {
    assertThat(read("delta u --since 2024-01-01")).isZero();
    assertThat(read("delta u")).isEqualTo(1);

    source.run("alter table u add extra text default 'x'");
    destination.run("alter table u add extra text");
    assertThat(project.ok("delta", "u").err()).contains("Run this once more");
    assertThat(read("delta u")).isEqualTo(1);
    assertThat(read("delta u")).isZero();
    assertThat(destination.rows("select extra from u")).containsExactly("x");

    Database other =
        Database.sqlite(
            "create table u (id integer primary key, at text, extra text); insert into u values (7, '2020-01-01', 'y')");
    project.edit(source.url(), other.url());
    assertThat(read("delta u")).isEqualTo(1);
  }

  @Test
  void aReadThatALimitMayHaveCutIsNeverBuiltOn() {
    project.edit("u: {filter", "u: {limit: 1, filter");
    read("delta u");

    assertThat(project.ok("delta", "u").err()).contains("every row counts as newer");
  }
}
