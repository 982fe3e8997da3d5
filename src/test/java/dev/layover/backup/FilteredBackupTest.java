package dev.layover.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What becomes of staged rows that a filter or query does not give. */
class FilteredBackupTest {
  private final Database source =
      Database.sqlite(
          """
      create table slip (id integer primary key, kind text, amount int); create table other (n int);
      insert into slip values (1, 'T', 100), (2, 'T', 20), (3, 'T', 500)""");
  private final Database destination =
      Database.sqlite(
          "create table fee (id integer primary key, kind text, amount int); create table expense (id integer primary key, kind text, amount int)");
  private final TestProject project =
      TestProject.of(
          source,
          destination,
          """
      tables:
        fee: {from: slip, filter: "[kind] = 'T'"}
        expense: {from: slip, filter: "[kind] = 'E'"}
      """);
  private final Database staging = project.staging();

  private List<String> amounts(String table) {
    return destination.rows("select amount from " + table + " order by 1");
  }

  @Test
  void aRowThatIsDeletedOrChangesSidesIsNotCreated() {
    project.ok("backup");
    source.run("delete from slip where id = 3; update slip set kind = 'E' where id = 2");

    assertThat(project.ok("backup").out())
        .contains(
            "Gone from the source: 1 row", "No longer given by a filter, query or path: 1 row");
    project.ok("restore");

    assertThat(amounts("fee")).containsExactly("100");
    assertThat(amounts("expense")).containsExactly("20");
    assertThat(staging.rows("select row_id from layover.unselected_row")).containsExactly("2");
    assertThat(
            staging.rows(
                "select selection, unselected, is_limited from layover.source_read order by table_id"))
        .containsExactly("[kind] = 'T'|1|f", "[kind] = 'E'|1|f");
    assertThat(staging.rows("select * from layover.unread_table")).containsExactly("old|other");
  }

  @Test
  void anUnselectedRowReturnsUnquestionedOrIsFoundLostLater() {
    project.ok("delta");
    source.run("update slip set kind = 'X' where id > 1");
    project.ok("delta");
    assertThat(staging.rows("select row_id from layover.unselected_row order by 1"))
        .containsExactly("2", "3");

    source.run(
        "update slip set kind = 'T', amount = 21 where id = 2; delete from slip where id = 3");
    project.ok("delta", "--delete", "--yes");

    assertThat(staging.rows("select from layover.unselected_row")).isEmpty();
    assertThat(amounts("fee")).containsExactly("21", "100");
  }

  @Test
  void aQueryCannotBeAskedByKey() {
    project
        .edit(
            "from: slip, filter: \"[kind] = 'T'\"",
            "key: id, from: {query: \"select * from slip where kind = 'T'\"}")
        .ok("backup");
    source.run("delete from slip where id = 3");

    project.ok("delta");

    assertThat(amounts("fee")).containsExactly("20", "100");
    assertThat(staging.rows("select row_id from layover.unselected_row")).containsExactly("3");
  }

  @Test
  void aNarrowerFilterExcludesWhatATrialStagedAndALimitChangesNothing() {
    project.ok("backup");
    project.edit("'T'\"", "'T'\", limit: 1").ok("backup");
    assertThat(staging.rows("select distinct layover.state(fee) from fee"))
        .containsExactly("pending");
    assertThat(staging.rows("select is_limited from layover.source_read order by table_id"))
        .containsExactly("t", "f");

    assertThat(project.edit("'T'\", limit: 1", "'T' and [amount] > 50\"").ok("delta").err())
        .contains("excluded", "1 row");
    project.ok("delta");
    assertThat(amounts("fee")).containsExactly("100", "500");
    assertThat(staging.number("select count(row_gone) from fee")).isZero();

    project.edit(" and [amount] > 50", "").ok("delta");
    assertThat(amounts("fee")).containsExactly("20", "100", "500");
  }

  @Test
  void rowsReadUnderOtherVariablesStayAndKeepTheirAge() {
    source.run("update slip set kind = 'U' where id = 3");
    project
        .edit("'T'", "Kind")
        .set("procedures: {p: {variables: {Kind: {default: T}}, steps: [backup]}}")
        .ok("backup");
    String first = staging.one("select min(read_at) from layover.source_read");

    project.ok("backup", "--var", "Kind=U");
    project.ok("backup", "--var", "Kind=U");
    assertThat(staging.one("select min(read_at) from layover.source_read")).isEqualTo(first);
    source.run("update slip set kind = 'X' where id = 2");
    project.ok("delta");

    assertThat(amounts("fee")).containsExactly("100", "500");
  }

  @Test
  void aDeltaMissesNoRowOnALocalTimeOrADateAndFindsBackdatedAndDeletedOnes() {
    String tables =
        "create table c (id int primary key, v text, at timestamp); create table d (id text primary key, v text, at date)";
    Database dated =
        Database.postgres(
            tables
                + """
        ; insert into c select n, 'old', '2020-01-01' from generate_series(1, 9) n;
        insert into d select id, v, at from c""");
    Database copy = Database.postgres(tables);
    TestProject delta =
        TestProject.of(
            dated,
            copy,
            "tables: {c: {filter: '[at] > LAST_EXECUTION_TIMESTAMP'}, d: {filter: \"[v] <> 'no' and [at] > LAST_EXECUTION_TIMESTAMP\"}}");
    delta.ok("delta");

    dated.run(
        """
        update c set v = 'new', at = now() - interval '12 hours' where id = 1;
        update d set v = 'new', at = now() - interval '12 hours' where id = '1'""");
    assertThat(delta.ok("delta", "--json").json().at("/this_run/read").asInt()).isEqualTo(2);
    dated.run(
        """
        insert into c values (10, 'backdated', '2019-01-01'); delete from c where id = 2;
        insert into d values ('10', 'backdated', '2019-01-01'), ('11', 'no', '2019-01-01'); delete from d where id = '2'""");
    delta.ok("delta", "--delete", "--yes");

    assertThat(copy.rows("select * from c order by 1"))
        .isEqualTo(dated.rows("select * from c order by 1"));
    assertThat(copy.rows("select * from d order by 1"))
        .isEqualTo(dated.rows("select * from d where v <> 'no' order by 1"));
  }

  @Test
  void filesFollowRecordsThatAreBackdatedOrDeleted() {
    Database dated =
        Database.postgres(
            "create table c (id int primary key, at date, scan bytea); insert into c values (1, '2020-01-01', 'a'), (2, '2020-01-01', 'b'), (4, '2020-01-01', 'd')");
    String table = "{from: c, filter: '[at] > LAST_EXECUTION_TIMESTAMP', attachments: {from: %s}}";
    TestProject files =
        TestProject.reading(
                dated.url(),
                "c: "
                    + table.formatted("{blob: scan}")
                    + "\n  d: "
                    + table.formatted("{folder: docs}"))
            .set("procedures: {p: {steps: [backup]}}")
            .write("docs/1/a", "a")
            .write("docs/2/b", "b")
            .write("docs/3/c", "c");
    files.ok("run", "p");
    dated.run("delete from c where id = 2; insert into c values (3, '2019-01-01', 'c')");

    files.ok("run", "p");

    assertThat(
            files.staging().rows("select id from c_attachments where row_gone is null order by 1"))
        .containsExactly("1", "3", "4");
    assertThat(
            files.staging().rows("select id from d_attachments where row_gone is null order by 1"))
        .containsExactly("1/a", "3/c");
    assertThat(files.staging().rows("select path from layover.unclaimed_file"))
        .containsExactly("2/b");
  }
}
