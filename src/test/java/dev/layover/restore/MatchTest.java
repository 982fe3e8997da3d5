package dev.layover.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Practice;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A destination that has data already, and duplicates among the staged rows. */
class MatchTest {
  private static final String PEOPLE =
      "create table people (id serial primary key, email text, name text, phone text);";

  private static Database destination(Database.Engine engine) {
    return Database.of(
        engine,
        PEOPLE
            + "insert into people (email, name, phone) values ('ÉVA@x', 'theirs', '1'), ('twin@x', 't1', null), ('twin@x', 't2', null), ('', 'blank', null)");
  }

  private static TestProject project(Database destination, String keys) {
    return TestProject.of(
            Database.sqlite(
                "create table people (id integer primary key, email text, name text, phone text);"
                    + "insert into people values (1, 'éva@x', 'ours', ''), (2, 'twin@x', 'twin', null), (3, '', 'no key', null), (4, 'new@x', 'first', '4'), (5, 'NEW@x', 'second', null)"),
            destination,
            "tables:\n  people: {" + keys + "}\n")
        .backedUp();
  }

  private static String states(TestProject project) {
    return String.join(
        " ",
        project
            .staging()
            .rows(
                "select coalesce(status_referencecode, layover.state(people)) from people order by id"));
  }

  @ParameterizedTest
  @CsvSource({"POSTGRESQL,1", "POSTGRESQL,100", "SQLITE,100"})
  void updateFillsInAndTwoRowsWithOneKeyMakeOneRecord(Database.Engine engine, int chunkRows) {
    Database destination = destination(engine);
    List<String> before = destination.rows("select * from people order by id");
    TestProject project =
        project(destination, "match: {by: [email], then: update, ignore_case: true}")
            .set("chunk_rows: " + chunkRows);

    project.run("restore", "--threads", "8").expect(1);

    assertThat(states(project)).isEqualTo("matched MATCH_AMBIGUOUS created created matched");
    assertThat(
            destination.rows(
                "select email, name, phone from people where id = 1 or id > 4 order by id"))
        .containsExactly("ÉVA@x|ours|1", "|no key|∅", "new@x|second|4");
    assertThat(project.run("tweak").out()).contains("nothing to send");

    project.ok("undo", "--yes");
    assertThat(destination.rows("select * from people order by id")).isEqualTo(before);
    assertThat(states(project)).isEqualTo("pending pending pending pending pending");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      match: {by: email, then: link}                                      | created MATCH_AMBIGUOUS created created created   | theirs/1
      match: {by: email, then: link, ignore_case: true}, create: false    | matched MATCH_AMBIGUOUS NO_MATCH NO_MATCH NO_MATCH | theirs/1
      match: {by: email, then: skip, ignore_case: true}                   | SKIPPED MATCH_AMBIGUOUS created created SKIPPED   | theirs/1
      match: {by: email, then: error, ignore_case: true}                  | MATCH_FOUND MATCH_AMBIGUOUS created created MATCH_FOUND | theirs/1
      match: {by: email, then: update, ignore_case: true, copy_empty: true} | matched MATCH_AMBIGUOUS created created matched | ours/
      """)
  void eachChoiceDoesWhatItSays(String keys, String states, String first) {
    Database destination = destination(Database.Engine.POSTGRESQL);
    TestProject project = project(destination, keys);

    project.run("restore").expect(1);

    assertThat(states(project)).isEqualTo(states);
    assertThat(destination.one("select name || '/' || phone from people where id = 1"))
        .isEqualTo(first);
  }

  @Test
  void severalFieldsMustAllMatchAndReferencesAmongThemAreTranslated() {
    Practice practice = Practice.of(Database.Engine.SQLITE, 2);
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
