package dev.layover.mapping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code on_null: default}, and a map that feeds a lookup. */
class NullsAndCodesTest {
  private final Database old =
      Database.sqlite(
          "create table people (id integer primary key, country text, team text); insert into people values (1, 'FR', 'A'), (2, null, 'B'), (3, 'DE', null), (4, null, 'A')");

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNullTakesTheDefaultAndACodeFindsItsRecord(boolean isPostgres) {
    Database fresh = destination(isPostgres);
    TestProject project = project(fresh, "{A: Alpha, B: Beta}");

    project.ok("check");
    project.ok("restore");

    assertThat(fresh.rows("select country, team_id from people order by 1, 2"))
        .containsExactly("DE|∅", "FR|7", "GB|7", "GB|8");
    project.ok("verify");
    assertThat(project.ok("tweak", "--dry-run").out()).containsPattern("people +0 +0");
    project.ok("undo", "--yes");
    assertThat(fresh.number("select count(*) from people")).isZero();
  }

  @Test
  void aValueThatArrivesLaterIsSentAndOneThatGoesFailsItsRow() {
    Database fresh = destination(true);
    TestProject project = project(fresh, "{A: Alpha, B: Beta}");
    project.ok("restore");
    project
        .staging()
        .run(
            "update people set country = 'IE' where id = 2; update people set country = null where id = 1");

    project.run("tweak").expect(1);

    assertThat(fresh.rows("select country from people order by 1"))
        .containsExactly("DE", "FR", "GB", "IE");
    assertThat(project.staging().one("select status_referencecode from people where id = 1"))
        .isEqualTo("CANNOT_CHANGE");
  }

  @Test
  void aReferenceThatTookTheDefaultIsNoEdit() {
    String schema =
        "create table users (id integer primary key); create table notes (id integer primary key, text text, user_id int %s references users); insert into users values (2);";
    Database fresh = Database.sqlite(schema.formatted("not null default 2"));
    TestProject project =
        TestProject.of(
                Database.sqlite(schema.formatted("") + "insert into notes values (1, 'a', null)"),
                fresh,
                "tables: {users: {}, notes: {fields: {user_id: {on_null: default}}}}")
            .backedUp();
    project.ok("restore");
    assertThat(project.ok("verify").out()).doesNotContain("edited");

    project.staging().run("update notes set text = 'b'");
    project.ok("tweak");

    assertThat(fresh.one("select text, user_id from notes")).isEqualTo("b|2");
  }

  @Test
  void aMissInTheMapOrInTheLookupFailsItsRow() {
    TestProject project = project(destination(true), "{B: Gamma}");

    project.run("restore").expect(1);

    assertThat(
            project
                .staging()
                .rows(
                    "select id, status_referencecode from people where result_id is null order by 1"))
        .containsExactly("1|NOT_MAPPED", "2|LOOKUP_FAILED", "4|NOT_MAPPED");
  }

  private static Database destination(boolean isPostgres) {
    String schema =
        """
        create table teams (id integer primary key, name text); insert into teams values (7, 'Alpha'), (8, 'Beta');
        create table people (id integer primary key, country text not null default 'GB', team_id integer references teams)""";
    return isPostgres
        ? Database.postgres(schema.replace("people (id integer", "people (id serial"))
        : Database.sqlite(schema);
  }

  private TestProject project(Database fresh, String map) {
    return TestProject.of(
            old,
            fresh,
            "tables:\n  people:\n    fields:\n      country: {on_null: default}\n      team_id: {from: team, map: "
                + map
                + ", lookup: {destination: teams, by: name}}\n")
        .backedUp();
  }
}
