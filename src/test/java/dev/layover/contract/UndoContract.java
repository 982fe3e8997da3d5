package dev.layover.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Practice;
import dev.layover.testing.Ran;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;

/** Undo and deletions take back Layover's work, and nobody else's. */
interface UndoContract extends OnEngine {

  @Test
  default void leavesWhatWasEditedGainedChildrenOrIsSharedEvenUnderACascade() {
    Practice practice = Practice.of(engine(), 5);
    TestProject project = practice.project();
    project.ok("restore");
    Database destination =
        practice
            .destination()
            .run(
                engine()
                    .spell(
                        """
        create table notes (id integer primary key, contact_id int references contacts on delete cascade); insert into notes values (1, 1);
        update contacts set email = 'theirs@' where id = 2; update matters set title = 'theirs' where title = 'matter 2'"""));
    project
        .staging()
        .run("insert into contacts (id, name, result_id) values (1, 'a duplicate', '4')");

    project.run("undo").refused("--yes");
    assertThat(project.ok("undo", "--dry-run").out())
        .containsPattern("matters +15")
        .contains("Nothing was changed");
    assertThat(destination.number("select count(*) from matters")).isEqualTo(15);
    Ran undo = project.run("undo", "--yes").expect(1);

    assertThat(undo.out())
        .contains(
            "edited its record since: \"email\"",
            "records of notes refer to it",
            "records of matters refer to it",
            "shares its record");
    assertThat(destination.rows("select id from contacts order by id"))
        .containsExactly("1", "2", "3", "4");
    assertThat(destination.rows("select title from matters union all select 'note' from notes"))
        .containsExactly("theirs", "note");
    assertThat(project.staging().one("select result_id, batch_number from contacts where id = 105"))
        .isEqualTo("∅|0");
    project.run("undo", "--yes").refused("no run left");

    project.ok("restore");
    assertThat(destination.number("select count(*) from matters")).isEqualTo(15);
  }

  @Test
  default void takesACycleApartBeforeDeletingIt() {
    Database destination =
        engine().make("create table t (id serial primary key, up int references t)");
    TestProject project =
        TestProject.init(
                Database.sqlite(
                    "create table t (id integer primary key, up references t); insert into t values (1, 2), (2, 1), (3, 1), (4, 3), (5, 5)"),
                destination)
            .backedUp();
    project.ok("restore");

    project.ok("undo", "--yes");

    assertThat(destination.rows("select * from t")).isEmpty();
  }

  @Test
  default void deltaDeletesOnlyWhenAskedAndUnderTheSameGuards() {
    Practice practice = Practice.of(engine(), 3);
    TestProject project = practice.project();
    project.ok("restore");
    practice
        .source()
        .run("delete from matters where contact_id < 103; delete from contacts where id < 103");
    practice.destination().run("update matters set title = 'theirs' where title = 'matter 1'");

    assertThat(project.ok("delta").out()).contains("Gone from the source: 8 rows");
    project
        .run("delta", "--delete")
        .refused("Deletions cannot be undone. To delete: 8 records", "--yes");
    assertThat(practice.destination().number("select count(*) from matters")).isEqualTo(9);
    project.run("delta", "--delete", "--yes").expect(1);

    assertThat(
            practice
                .destination()
                .rows(
                    "select c.name, count(*) from contacts c join matters m on m.contact_id = c.id group by c.name order by 1"))
        .containsExactly("contact 2|1", "contact 3|3");
    assertThat(
            project
                .staging()
                .rows("select layover.state(contacts), result_id from contacts order by id"))
        .containsExactly("gone|∅", "gone|2", "created|3");
  }

  @Test
  default void recordsOfACycleThatMustStayKeepTheirLinks() {
    Database destination =
        engine().make("create table t (id serial primary key, name text, buddy int references t)");
    TestProject project =
        TestProject.init(
                Database.sqlite(
                    "create table t (id integer primary key, name text, buddy references t); insert into t values (1, 'a', 2), (2, 'b', 1)"),
                destination)
            .backedUp();
    project.ok("restore");
    destination.run("update t set name = 'theirs' where id = 1");

    project.run("undo", "--yes").expect(1);
    assertThat(destination.rows("select id, buddy from t order by id"))
        .containsExactly("1|2", "2|1");

    destination.run("update t set name = 'a' where id = 1");
    project.ok("undo", "--run", "2", "--yes");
    assertThat(destination.rows("select * from t")).isEmpty();
  }
}
