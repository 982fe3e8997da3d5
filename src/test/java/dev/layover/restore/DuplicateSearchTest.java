package dev.layover.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Ran;
import dev.layover.testing.SmallMigration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two copies of one project, and other ways for a row to arrive twice. */
class DuplicateSearchTest {
  private static final String SCHEMA =
      "create table c (id integer primary key, name text); create table t (id integer primary key, c_id int references c, amount int);";
  private static final String ROWS =
      "insert into c values (5, 'Ann'), (6, 'Bob'); insert into t values (1, 5, 100), (2, 6, 20)";

  @Test
  void theSecondCopyIsRefusedUntilSomeoneAcceptsIt() {
    SmallMigration first = SmallMigration.of(SCHEMA + ROWS, SCHEMA, "{c: {}, t: {}}").restored();
    SmallMigration second =
        SmallMigration.of(first.source(), first.destination(), "{c: {}, t: {}}");

    second
        .project()
        .run("restore")
        .refused("did not create", "match:", "layover accept duplicates:c");
    second.project().run("delta").refused("did not create");
    assertThat(first.destination().number("select count(*) from c")).isEqualTo(2);

    second.project().ok("accept", "duplicates:c", "--reason", "a second office");
    second.restored().assertVerified();
    assertThat(second.page()).contains("Accepted exceptions", "a second office");
    assertThat(first.verdict()).startsWith("Not complete").contains("did not create");
  }

  @Test
  void childrenOfMatchedParentsAreLookedForInTheirTurn() {
    String tables = "{c: {match: {by: name}}, t: {}}";
    SmallMigration first = SmallMigration.of(SCHEMA + ROWS, SCHEMA, tables).restored();

    Ran second =
        SmallMigration.of(first.source(), first.destination(), tables)
            .project()
            .run("restore")
            .expect(3);

    assertThat(second.err()).contains("duplicates:t");
    assertThat(first.destination().number("select count(*) from t")).isEqualTo(2);
  }

  @Test
  void aLiveDestinationWithOtherRecordsIsNoObstacle() {
    SmallMigration.of(
            SCHEMA + ROWS,
            SCHEMA + "insert into c values (1, 'Cy'); insert into t values (1, 1, 100), (2, 1, 20)",
            "{c: {}, t: {totals: [{sum: amount}]}}")
        .restored()
        .assertVerified();
  }

  @Test
  void aRecordWhoseRowWasSentAgainIsFound() {
    SmallMigration job = SmallMigration.of(SCHEMA + ROWS, SCHEMA, "{c: {}, t: {}}").restored();
    job.edit("update t set result_id = null where id = 2");
    job.project().ok("delta");

    assertThat(job.verdict())
        .startsWith("Not complete")
        .contains("still has 1 record that this project created");
    job.destination().run("delete from t where id = 2");
    job.assertVerified();
  }

  @Test
  void aRowStaysInDoubtWhenItsResendIsRefusedAndIsReportedWhenItIsNot() {
    SmallMigration job =
        SmallMigration.of(
            "create table a (id integer primary key, a_id int references a); insert into a values (1, 2), (2, 1)",
            "create table a (id integer primary key, a_id int references a)",
            "{a: {}}");
    job.edit("update a set status_referencecode = 'IN_DOUBT'");

    job.project().ok("retry", "--resend", "--dry-run");
    job.project()
        .write("playbook/1.sql", "update a set id = id")
        .run("retry", "--resend")
        .refused("playbook");

    assertThat(job.project().staging().rows("select layover.state(a) from a"))
        .containsOnly("in doubt");
    job.project().ok("playbook");
    job.project().ok("retry", "--resend");
    assertThat(job.verdict()).contains("perhaps in the destination twice: 2 rows");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5})
  void newRowsThatACopyHasSentAreRefusedOrFound(int rows) {
    String table = "create table p (id integer primary key, name text, email text);";
    String some =
        "with recursive n(i) as (select %d union all select i + 1 from n where i < %d) insert into p select i, 'name ' || i, i || '@x' from n";
    SmallMigration job =
        SmallMigration.of(table + some.formatted(1, 50), table, "{p: {}}").restored();
    job.source().run(some.formatted(51, 50 + rows));
    job.destination().run(some.formatted(51, 50 + rows));

    if (rows > 1) {
      job.project().run("delta").refused("did not create");
    } else {
      job.project().ok("delta");
      assertThat(job.verdict()).startsWith("Not complete").contains("did not create");
    }
  }

  @Test
  void aKeyThatAFieldDrawsIsNoGuardAndCommonValuesAreNoLikeness() {
    Database source =
        Database.sqlite(
            "create table log (id integer primary key, action text, entity text, level text, at datetime); insert into log values (1, 'login', 'user', 'info', '2015-01-01 10:00:00'), (2, 'login', 'user', 'info', '2015-01-02 10:00:00')");
    Database destination =
        Database.postgres(
            "create table log (id text primary key, action text, entity text, level text, at timestamp); insert into log values ('a', 'login', 'user', 'info', '2026-01-01')");
    String tables = "{log: {omit: [id], fields: {id: {sql: 'gen_random_uuid()::text'}}}}";

    SmallMigration.of(source, destination, tables).restored().assertVerified();

    destination.run("delete from log where id = 'a'");
    SmallMigration.of(source, destination, tables)
        .project()
        .run("restore")
        .refused("did not create");
  }
}
