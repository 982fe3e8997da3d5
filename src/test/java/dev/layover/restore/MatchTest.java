package dev.layover.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.Practice;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;

/** A destination that has data already, and duplicates among the staged rows. */
class MatchTest {
  @Test
  void severalFieldsMustAllMatchAndReferencesAmongThemAreTranslated() {
    Practice practice = Practice.of(Engine.SQLITE, 2);
    practice
        .destination()
        .run(
            "insert into contacts values (7, 'x', '2@example.org'), (8, 'y', null); insert into matters values (1, 7, 'matter 1'), (2, 8, 'matter 3')");

    practice
        .project()
        .edit("    to: contacts\n", "    to: contacts\n    match: {by: email}\n")
        .edit("    to: matters\n", "    to: matters\n    match: {by: [contact_id, title]}\n")
        .ok("restore");

    assertThat(
            practice
                .project()
                .staging()
                .rows(
                    "select title, result_id from matters where layover.state(matters) = 'matched'"))
        .containsExactly("matter 1|1");
  }

  @Test
  void referencesFollowAChainOfMergesLinkRowsCollapseAndClearingReversesIt() {
    String schema =
        "create table person (id serial primary key, name text); create table club (id serial primary key); create table member (person_id int references person, club_id int references club, primary key (person_id, club_id));";
    Database destination = Database.postgres(schema);
    TestProject project =
        TestProject.init(
                Database.postgres(
                    schema
                        + "insert into person values (1, 'a'), (2, 'b'), (3, 'c'); insert into club values (1), (2); insert into member values (1, 1), (3, 1), (2, 2)"),
                destination)
            .backedUp();
    String members =
        "select name, club_id from member join person p on p.id = person_id order by 2, 1";
    Database staging = project.staging().run("update person set row_merged_into = row_id % 3 + 1");
    project.run("restore").refused("is in a loop");

    staging.run("update person set row_merged_into = null where name = 'c'");
    project.ok("restore");
    assertThat(destination.rows(members)).containsExactly("c|1", "c|2");

    staging.run("update person set row_merged_into = null");
    project.ok("delta");
    project.ok("delta");
    assertThat(destination.rows(members)).containsExactly("a|1", "c|1", "b|2");
  }
}
