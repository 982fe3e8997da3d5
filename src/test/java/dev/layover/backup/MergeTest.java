package dev.layover.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import dev.layover.text.Json;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A backup over staged tables. */
class MergeTest {
  private final Database source =
      Database.sqlite(
          "create table t (id integer primary key, a text, b integer, stamp text); insert into t values (1, 'a1', 1, null), (2, 'a2', 2, '2020'), (3, 'a3', 3, '2020')");
  private final Database destination =
      Database.postgres(
          "create table t (id serial primary key, a text, b text, stamp text, c text); create table log (n int, line text)");
  private final TestProject project = TestProject.init(source, destination).backedUp();
  private final Database staging = project.staging();

  @Test
  void takesTheSourcesChangesKeepsEditsAndDisputesWhatBothChanged() {
    staging.run("update t set a = 'hand' where id < 3; update t set b = 30 where id = 3");
    source.run(
        "update t set b = 10 where id = 1; update t set a = 'source' where id = 2; update t set b = 30 where id = 3; insert into t values (4, 'new', 4, null)");

    assertThat(project.run("backup", "--json").expect(1).json().at("/tables/0"))
        .isEqualTo(
            Json.read(
                "{\"table\": \"t\", \"read\": 4, \"new\": 1, \"changed\": 3, \"gone\": 0, \"in_conflict\": 1}"));

    assertThat(staging.rows("select a, b, batch_number, layover.state(t) from t order by id"))
        .containsExactly(
            "hand|10|0|pending", "hand|2|0|conflict", "a3|30|0|pending", "new|4|0|pending");
    assertThat(project.ok("conflicts").out())
        .containsPattern("t +2 +a +source +hand +\\(not restored\\)");
    project.run("restore").expect(1);
    assertThat(destination.number("select count(*) from t")).isEqualTo(3);
    project.ok("conflicts", "t", "--where", "id = 2", "--take", "source");
    assertThat(staging.one("select a, layover.state(t) from t where id = 2"))
        .isEqualTo("source|pending");
  }

  @Test
  void aViewAndEveryResultSurvive() {
    project.ok("restore");
    staging.run(
        "create view mine as select id, result_id, a from t; update t set id = id + 10; delete from t where id = 13");
    source.run("update t set a = 'changed'");

    project.ok("backup");

    assertThat(staging.rows("select * from mine order by id"))
        .containsExactly("11|1|changed", "12|2|changed");
  }

  @Test
  void aDeltaNeedsNoTimestampAndASecondOneWritesNothing() {
    project.ok("restore");
    source.run(
        "insert into t values (4, 'late', 4, '1999'); update t set a = 'unstamped' where id = 1");

    project.ok("delta");
    List<String> written = destination.rows("select xmin, a from t order by id");
    long entries = staging.number("select count(*) from layover.journal");

    assertThat(project.ok("delta").out()).contains("nothing to send");
    assertThat(destination.rows("select xmin, a from t order by id"))
        .isEqualTo(written)
        .extracting(row -> row.substring(row.indexOf('|') + 1))
        .containsExactly("unstamped", "a2", "a3", "late");
    assertThat(staging.number("select count(*) from layover.journal")).isEqualTo(entries);
  }

  @Test
  void aFilteredOrFailedBackupMarksNothingGoneAndAWholeOneDoes() {
    source.run("delete from t where id = 3");
    project.edit("from: t\n", "from: {query: select * from t where id = 1}\n").ok("backup");
    project
        .edit("{query: select * from t where id = 1}", "t")
        .edit("tables:\n", "tables:\n  broken: {restore: false}\n")
        .run("backup")
        .expect(2);
    assertThat(staging.number("select count(row_gone) from t")).isZero();

    assertThat(project.ok("backup", "t").out()).contains("Gone from the source: 1 row");
    assertThat(staging.rows("select layover.state(t) from t order by id"))
        .containsExactly("pending", "pending", "gone");
    source.run("insert into t values (3, 'back', 3, null)");
    project.ok("backup", "t");
    assertThat(staging.one("select a, layover.state(t) from t where id = 3"))
        .isEqualTo("back|pending");
  }

  @Test
  void newColumnsAreAddedDroppedOnesKeepTheirDataAndTypesWiden() {
    project.ok("restore");
    staging.run(
        "update t set b = 20 where id = 2; create view mine as select * from t; create view on_mine as select id, b from mine");
    source.run(
        "alter table t drop stamp; alter table t add c text; update t set c = 'c1', b = 'n/a' where id = 1");

    project.ok("delta");

    assertThat(destination.rows("select b, stamp, c from t order by id"))
        .containsExactly("n/a|∅|c1", "20|2020|∅", "3|2020|∅");
    assertThat(staging.rows("select batch_number from t order by id"))
        .containsExactly("20", "20", "10");

    assertThat(staging.one("select b from on_mine where id = 1")).isEqualTo("n/a");

    source.run("alter table t add d text; update t set a = 'x'");
    project.run("delta").refused("nowhere to send d");
    assertThat(staging.number("select count(*) from t where a = 'x'")).isZero();
  }

  @Test
  void aTableWithNoKeyComparesAsAMultisetAndHoldsWhatMayBeCorrections() {
    source.run(
        "create table log (n int, line text); insert into log values (1, 'same'), (1, 'same'), (2, 'tpyo')");
    project.edit("tables:\n", "tables:\n  log: {}\n").ok("delta");
    source.run("insert into log values (1, 'same')");
    project.ok("delta");
    assertThat(destination.number("select count(*) from log")).isEqualTo(4);

    source.run("update log set line = 'typo' where n = 2");
    assertThat(project.run("delta", "--delete", "--yes").expect(1).out())
        .contains("may be corrections", "key:");
    project.edit("log: {}", "log: {key: n}").run("delta").expect(1);
    assertThat(destination.rows("select line from log where n = 2")).containsExactly("tpyo");

    project.ok("conflicts", "--take", "source");
    project.ok("delta");
    assertThat(destination.rows("select line from log where n = 2"))
        .containsExactlyInAnyOrder("tpyo", "typo");
  }

  @Test
  void givingAKeyTurnsAHeldRowIntoTheCorrectionThatItIs() {
    source.run(
        "create table log (n int, line text); insert into log values (1, 'fien'), (2, 'tpyo')");
    project.edit("tables:\n", "tables:\n  log: {}\n").ok("backup");
    source.run("update log set line = 'fine' where n = 1");
    project.ok("delta");
    source.run("update log set line = 'typo' where n = 2; insert into log values (3, 'unwanted')");
    project.run("delta").expect(1);
    assertThat(project.ok("conflicts").out()).contains("typo");
    staging.run("update log set row_exclusion = 'never' where n = 3");

    project.edit("log: {}", "log: {key: n}").ok("delta");

    assertThat(destination.rows("select * from log order by n"))
        .containsExactly("1|fine", "2|typo");
    assertThat(staging.rows("select n, layover.state(log) from log order by n, row_id"))
        .containsExactly("1|gone", "1|created", "2|created", "3|excluded");
  }

  @Test
  void aDryRunCountsAndChangesNothing() {
    project.ok("restore");
    source.run(
        "insert into t values (4, 'new', 4, null); update t set a = 'x' where id = 1; delete from t where id = 2");
    List<String> before = staging.rows("select t::text from t");

    assertThat(project.ok("delta", "--dry-run", "--delete").out())
        .containsPattern("t +3 +1 +1 +1 +0 +1 +1 +1\n");

    assertThat(staging.rows("select t::text from t")).isEqualTo(before);
    assertThat(project.ok("runs", "--json").json().get("runs")).hasSize(2);
    assertThat(destination.rows("select a from t order by id")).containsExactly("a1", "a2", "a3");
  }
}
