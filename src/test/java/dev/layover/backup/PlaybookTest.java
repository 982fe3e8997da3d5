package dev.layover.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.Practice;
import dev.layover.testing.Ran;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlaybookTest {
  private final Practice practice = Practice.of(Engine.POSTGRESQL, 3);
  private final TestProject project = practice.project();
  private final Database staging = project.staging();

  private Ran replay(String script) {
    return project.write("playbook/10-shape.sql", script).ok("playbook");
  }

  private List<String> names() {
    return staging.rows("select name from contacts order by id");
  }

  @Test
  void isAFunctionOfTheBackedUpRowsAndKeepsEditsByHand() {
    project.write(
        "playbook/20-later.sql",
        "begin; update contacts set name = name || '?' where id = 103; commit;");
    assertThat(replay("-- shout\nupdate stage.contacts set name = name || '!'").out())
        .containsPattern("10-shape.sql:2 +3 +update")
        .containsPattern("20-later.sql:1 +1");
    staging.run("update contacts set name = 'typed' where id = 102");

    project.ok("playbook");
    assertThat(names()).containsExactly("contact 1!", "typed", "contact 3!?");

    replay("");
    assertThat(names()).containsExactly("contact 1", "typed", "contact 3?");
  }

  @Test
  void aFailingStatementNamesItsFileAndLineAndChangesNothing() {
    project
        .write("playbook/a.sql", "update contacts set name = 'x';\n\nupdate contacts\nset nmae = 1")
        .run("playbook")
        .refused("playbook/a.sql:4", "nmae");
    project
        .write("playbook/a.sql", "update original.contacts set name = 'x'")
        .run("playbook")
        .refused("cannot be changed");
    project
        .write("playbook/a.sql", "drop table contacts")
        .run("playbook")
        .refused("drops or renames stage.contacts");
    project
        .write("playbook/a.sql", "insert into contacts (name) values ('no key')")
        .run("playbook")
        .refused("same on every replay");
    project.write("playbook/a.sql", "update contacts set name = 'x'").ok("playbook", "--dry-run");

    assertThat(names()).containsExactly("contact 1", "contact 2", "contact 3");
  }

  @Test
  void columnsTablesViewsAndFunctionsComeAndGoWithTheirStatements() {
    staging.run("create table by_hand as select 101 as id, 'vip' as tag");
    String script =
        """
        create extension if not exists pg_trgm;
        create function shout(t text) returns text language sql as 'select upper(t)';
        create table labels as select * from by_hand;
        alter table contacts add tag text, add score int default 1, alter email type varchar(40), alter name type bytea using name::bytea;
        update contacts c set tag = shout(l.tag) from labels l where l.id = c.id;
        create view tagged as select * from contacts where tag is not null""";
    replay(script);
    staging.run(
        "update contacts set score = 5, email = null where id = 102; insert into labels values (9, 'typed')");
    replay(script);

    assertThat(
            staging.rows(
                "select id, tag, shout('x'), similarity('a', 'a'), pg_typeof(name) from tagged"))
        .containsExactly("101|VIP|X|1|bytea");
    assertThat(staging.rows("select tag from labels order by id")).containsExactly("typed", "vip");

    staging.run("delete from labels where id = 9");
    assertThat(replay("select 1").err()).contains("contacts.score, but it has edits by hand");
    assertThat(
            staging.rows(
                "select to_regclass('tagged'), to_regclass('labels'), to_regproc('shout')"))
        .containsExactly("∅|∅|∅");
    assertThat(
            staging.rows(
                "select name, email, score, to_jsonb(c) -> 'tag' from contacts c order by id"))
        .containsExactly(
            "contact 1|1@example.org|1|∅", "contact 2|∅|5|∅", "contact 3|3@example.org|1|∅");
  }

  @Test
  void resultsAndTriedBatchesSurviveAndAnAddedRowKeepsItsResultByItsKey() {
    String add =
        "insert into contacts (id, name) values (1, 'fallback'); update matters set contact_id = 1 where id = 5001;";
    replay(add + "update matters set batch_number = 1000 where id = 5002");
    project.ok("restore");
    String results =
        "select id, result_id, batch_number, layover.state(contacts) from contacts order by id";
    List<String> before = staging.rows(results);

    replay(
        "insert into contacts (id, name) values (0, 'never sent');"
            + add
            + "update contacts set batch_number = 3 where id > 0");
    assertThat(staging.rows(results)).endsWith(before.toArray(new String[0])).hasSize(5);
    assertThat(staging.rows("select batch_number from matters where id < 5003 order by id"))
        .containsExactly("10", "0");

    replay("select 1");
    assertThat(staging.rows(results + " limit 1")).containsExactly("1|1|10|gone");
    replay(add);
    assertThat(staging.rows(results)).isEqualTo(before);
  }

  @Test
  void aDeletedRowComesBackWithItsResultAndEditsWhenTheStatementGoes() {
    project.ok("restore");
    staging.run(
        "update contacts set email = 'typed@' where id = 101; delete from contacts where id = 103");
    practice.source().run("insert into contacts values (104, 'new', null)");

    replay("delete from contacts where id <> 102");
    project.ok("backup");
    assertThat(project.ok("status", "contacts", "--json").json().at("/total/excluded").asInt())
        .isEqualTo(3);

    replay("update contacts set name = upper(name)");
    assertThat(
            staging.rows("select name, email, layover.state(contacts) from contacts order by id"))
        .containsExactly(
            "CONTACT 1|typed@|created", "CONTACT 2|2@example.org|created", "NEW|∅|pending");
  }

  @Test
  void aTableThatThePlaybookMakesIsRestoredLikeAnyOther() {
    practice
        .destination()
        .run(
            "create table mailboxes (id serial primary key, contact_id int references contacts, address text)");
    project.edit("tables:\n", "tables:\n  mailboxes: {source: playbook, key: [contact_id]}\n");
    project
        .write(
            "playbook/a.sql",
            "drop table if exists mailboxes; create table mailboxes as select id as contact_id, email as address from contacts where email is not null")
        .ok("delta");
    practice
        .source()
        .run(
            "update contacts set email = 'moved@' where id = 102; insert into contacts values (104, 'new', 'new@')");

    project.ok("delta");

    assertThat(
            practice
                .destination()
                .rows(
                    "select name, address from mailboxes m join contacts c on c.id = m.contact_id order by 1"))
        .containsExactly(
            "contact 1|1@example.org", "contact 2|moved@", "contact 3|3@example.org", "new|new@");

    practice.source().run("delete from contacts where id = 104");
    project
        .write(
            "playbook/b.sql",
            "alter table contacts add flag int not null default 1, add primary key (id); alter table contacts drop flag")
        .ok("delta", "--delete", "--yes");
    assertThat(
            practice
                .destination()
                .one("select (select count(*) from mailboxes), count(*) from contacts"))
        .isEqualTo("3|3");
  }

  @Test
  void aRenamedColumnKeepsItsEditsByHand() {
    staging.run("update contacts set name = 'typed' where id = 102");

    replay("alter table contacts rename name to title");
    assertThat(staging.rows("select title from contacts order by id"))
        .containsExactly("contact 1", "typed", "contact 3");

    project
        .write(
            "playbook/10-shape.sql",
            "alter table contacts rename name to label; update contacts set label = upper(label)")
        .run("playbook")
        .refused("contacts.title, which has edits by hand");
    replay("");
    assertThat(names()).containsExactly("contact 1", "typed", "contact 3");
  }

  @Test
  void whatItChangesInTheRunThatFirstStagesATableIsKnownAsSent() {
    String schema = "create table t (id serial primary key, v text);";
    Database destination = Database.postgres(schema);
    TestProject first =
        TestProject.init(
                Database.postgres(schema + "insert into t values (1, 'small')"), destination)
            .write("playbook/1.sql", "update t set v = upper(v)");
    first.ok("delta");
    assertThat(destination.rows("select v from t")).containsExactly("SMALL");

    first.write("playbook/1.sql", "select 1").ok("delta");

    assertThat(destination.rows("select v from t")).containsExactly("small");
  }
}
