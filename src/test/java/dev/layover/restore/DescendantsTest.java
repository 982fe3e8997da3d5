package dev.layover.restore;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code exclude} and {@code undo --only}, which both take rows with everything under them. */
class DescendantsTest {
  private static final String SCHEMA =
      """
      create table clients (id serial primary key, name text, referrer_id int references clients);
      create table matters (id serial primary key, client_id int not null references clients, title text);
      create table tasks (id serial primary key, matter_id int not null references matters, parent_id int references tasks, name text)""";

  private final Database old =
      Database.postgres(
          SCHEMA
              + """
      ; insert into clients values (1, 'Ann', null), (2, 'Bo', 1);
      insert into matters values (10, 1, 'Will'), (11, 1, 'Sale'), (12, 2, 'Lease');
      insert into tasks values (20, 10, null, 'draft'), (21, 10, 20, 'sign'), (22, 11, null, 'search'), (23, 12, null, 'view')""");
  private final Database fresh = Database.postgres(SCHEMA);
  private final TestProject project = TestProject.init(old, fresh).backedUp();

  @Test
  void aRowIsLeftOutWithAllUnderItAndWithWhatArrivesLater() {
    assertThat(
            project.ok("exclude", "matters: title = 'Will'", "--reason", "closed", "--yes").out())
        .containsPattern("matters +1\ntasks +2\n");
    old.run("insert into tasks values (24, 10, null, 'late')");

    project.ok("delta");

    assertThat(tasks()).containsExactly("Lease|view", "Sale|search");
    project.ok("verify");
    assertThat(project.ok("report").out()).contains("Complete and verified");
  }

  @Test
  void aReferrerOwnsNobody() {
    assertThat(project.ok("exclude", "clients: id = 1", "--reason", "left", "--yes").out())
        .contains("Not followed: clients.referrer_id");

    assertThat(excluded()).containsExactly("1", "10", "11", "20", "21", "22");
  }

  @Test
  void aRecordBelongsNeitherToItsStaffNorToAnOptionalReference() {
    old.run(
        """
        create table staff (id int primary key); insert into staff values (5);
        create table bills (id int primary key); insert into bills values (6);
        alter table tasks add staff_id int default 5 references staff, add bill_id int references bills; update tasks set bill_id = 6 where id = 23""");
    TestProject wider =
        TestProject.reading(
                old.url(), "{clients: {}, matters: {}, tasks: {}, staff: {}, bills: {}}")
            .backedUp();

    assertThat(wider.ok("exclude", "staff: true", "--reason", "left", "--yes").out())
        .contains("Not followed: tasks.staff_id");
    assertThat(wider.ok("exclude", "bills: true", "--reason", "void", "--yes").out())
        .contains("Not followed: tasks.bill_id");

    assertThat(wider.staging().number("select count(row_exclusion) from tasks")).isZero();
  }

  @Test
  void aRecordBelongsToItsOwnerWhereOwnersAreATable() {
    old.run(
        "create table owners (id int primary key); insert into owners values (5); alter table matters add owner_id int default 5 references owners");
    TestProject wider =
        TestProject.reading(old.url(), "{clients: {}, matters: {}, owners: {}}").backedUp();

    assertThat(wider.ok("exclude", "owners: true", "--reason", "left", "--yes").out())
        .containsPattern("matters +3");
  }

  @Test
  void reversingFreesOnlyWhatThatExclusionTook() {
    project.staging().run("update tasks set row_exclusion = 'mine' where id = 22");
    project.ok("exclude", "matters: id = 10", "--reason", "closed", "--yes");
    project.ok("exclude", "clients: id = 1", "--reason", "left", "--yes");

    project.ok("exclude", "clients: id = 1", "--reverse", "--yes");
    assertThat(excluded()).containsExactly("10", "20", "21", "22");

    project.ok("exclude", "matters: id = 10", "--reverse", "--yes");
    assertThat(
            project.staging().rows("select id, row_exclusion from tasks where row_exclusion <> ''"))
        .containsExactly("22|mine");
  }

  @Test
  void badInputToExcludeChangesNothing() {
    project.run("exclude", "matters: id = 10", "--reason", "closed").refused("--yes");
    project.run("exclude", "matters: id = 10", "--yes").refused("--reason");
    project.run("exclude", "maters: true", "--reason", "closed", "--yes").refused("matters");
    project
        .run("exclude", "matters: titel = 'Will'", "--reason", "closed", "--yes")
        .refused("titel");
    project.run("exclude", "matters: id = 99", "--reason", "closed", "--yes").refused("matters");
    project.run("exclude", "matters: id = 10", "--reverse", "--yes").refused("none of these rows");
    project.ok("exclude", "matters: id = 10", "--reason", "closed", "--dry-run");

    assertThat(excluded()).isEmpty();
  }

  @Test
  void someRecordsAreUndoneAcrossRunsAndTheRestLater() {
    project.ok("restore");
    old.run(
        "insert into tasks values (24, 10, null, 'late'); update tasks set name = name || '!' where id in (20, 23)");
    project.ok("delta");

    project.ok("undo", "--only", "matters: title = 'Will'", "--yes");
    assertThat(tasks()).containsExactly("Lease|view!", "Sale|search");
    assertThat(fresh.rows("select title from matters order by 1")).containsExactly("Lease", "Sale");

    project.ok("undo", "--yes");
    assertThat(tasks()).containsExactly("Lease|view", "Sale|search");
    project.ok("undo", "--yes");
    assertThat(fresh.number("select count(*) from clients")).isZero();
  }

  @Test
  void undoneRecordsAreCreatedOnceByTheNextRestore() {
    project.ok("restore");
    project.ok("undo", "--only", "matters: id = 10", "--yes");

    project.ok("restore");

    assertThat(tasks()).containsExactly("Lease|view", "Sale|search", "Will|draft", "Will|sign");
  }

  @Test
  void undoingSomeLeavesARecordThatSomeoneHasEdited() {
    project.ok("restore");
    fresh.run("update tasks set name = 'theirs' where name = 'draft'");

    project.run("undo", "--only", "matters: id = 10", "--yes").expect(1);

    assertThat(tasks()).containsExactly("Lease|view", "Sale|search", "Will|theirs");
  }

  @Test
  void badInputToUndoChangesNothing() {
    project.run("undo", "--only", "matters: id = 10", "--yes").refused("undo");
    project.ok("restore");

    project.run("undo", "--only", "matters: id = 10").refused("--yes");
    project.run("undo", "--only", "matters: titel = 1", "--yes").refused("titel");
    project.run("undo", "--only", "matters: id = 99", "--yes").refused("matters");

    assertThat(tasks()).hasSize(4);
  }

  private List<String> tasks() {
    return fresh.rows(
        "select title, name from tasks join matters m on m.id = matter_id order by 1, 2");
  }

  private List<String> excluded() {
    return project
        .staging()
        .rows(
            Stream.of("clients", "matters", "tasks")
                .map(table -> "select id from " + table + " where row_exclusion <> ''")
                .collect(joining(" union ", "", " order by 1")));
  }
}
