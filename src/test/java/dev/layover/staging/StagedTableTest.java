package dev.layover.staging;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.Practice;
import dev.layover.testing.TestProject;
import dev.layover.text.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a DBA may do to the staged tables from any SQL client. */
class StagedTableTest {
  private final Practice practice = Practice.of(Engine.SQLITE, 3);
  private final TestProject project = practice.project();
  private final Database staging = project.staging();

  @Test
  void originalShowsTheRowsAsBackedUpWhateverIsDoneToStage() {
    staging.run(
        "update contacts set name = 'x'; delete from contacts where id = 102; alter table contacts drop email, alter id type text using 'no', add extra int; insert into contacts (name) values ('new')");

    assertThat(staging.rows("select id, name, email from original.contacts order by row_id"))
        .isEqualTo(practice.source().rows("select * from contacts order by id"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "update original.contacts set name = 'x'",
        "delete from original.contacts",
        "insert into original.contacts (id) values (1)",
        "truncate original.contacts",
        "truncate contacts",
        "drop table contacts",
        "alter table contacts drop batch_number",
        "update contacts set row_id = 99"
      })
  void whatWouldLoseRowsOrResultsIsRefused(String statement) {
    project.run("sql", statement).refused("Nothing was changed");

    assertThat(
            staging.one(
                "select count(*), count(batch_number) from contacts join original.contacts o using (row_id, name)"))
        .isEqualTo("3|3");
  }

  @Test
  void everyRowIsInOneStateAndTheStatesAddUp() {
    staging.run(
        """
        delete from matters where id = 5001; update matters set row_exclusion = 'old' where id = 5002; update matters set result_id = '900' where id = 5003;
        update matters set title = null where id = 5004; update matters set contact_id = 0 where id = 5005; update matters set batch_number = 7 where id = 5006;
        update matters set row_merged_into = 8 where id = 5007; insert into matters (contact_id, title) values (101, 'added')""");

    project.run("restore").expect(1);

    assertThat(project.ok("status", "matters", "--json").json().at("/tables/0"))
        .isEqualTo(
            Json.read(
                """
        {"table": "matters", "read": 9, "added": 1, "rows": 10, "created": 3, "matched": 1, "pending": 1, "failed": 1, "blocked": 1,
         "conflict": 0, "in_doubt": 0, "skipped": 0, "excluded": 2, "merged": 1, "gone": 0}"""));
  }

  @Test
  void theResultOfADeletedRowIsRemembered() {
    project.ok("restore", "contacts");
    staging.run("delete from contacts; alter table contacts alter name type int using 0");

    project.ok("restore");

    assertThat(
            practice.destination().one("select count(*), count(distinct contact_id) from matters"))
        .isEqualTo("9|3");
  }

  @Test
  void errorsGroupsByCauseWithSqlThatSelectsTheRows() {
    staging.run(
        "update contacts set email = 'bad ' || id where id < 103; update matters set contact_id = id where id in (5002, 5005)");
    project.run("restore").expect(1);

    JsonNode errors = project.ok("errors", "--json").json();

    assertThat(errors.get("failed").findValuesAsText("rows")).containsExactly("2");
    assertThat(errors.get("blocked").findValuesAsText("code"))
        .containsExactly("PARENT_NOT_RESTORED", "PARENT_MISSING");
    for (JsonNode group : errors.findParents("sql")) {
      assertThat(staging.rows(group.get("sql").asText())).hasSize(group.get("rows").asInt());
    }
    assertThat(project.ok("errors").out())
        .containsSubsequence("Failed: 2 rows", "has_at", "Blocked", "8 rows", "layover retry");
  }

  @Test
  void sqlRunsAScriptWholeOrNotAtAll() {
    project.write(
        "fix.sql",
        "\uFEFFupdate contacts set name = 'a;b';\r\n-- it's; a comment\r\nselect\r\n  nmae from contacts;");

    project.run("sql", "-f", "fix.sql").refused("fix.sql:4", "nmae", "Nothing was changed");

    assertThat(
            project
                .runWithInput("select name, null as n from contacts where id = 101", "sql")
                .expect(0)
                .out())
        .isEqualTo("name       n\n---------  ----\ncontact 1  NULL\n(1 row)\n");
    assertThat(
            project
                .ok(
                    "sql",
                    "--json",
                    "-- note\nupdate contacts set name = '{\"a\": 1}' where '{\"a\": 1}'::jsonb ? 'a'")
                .json()
                .get("changed")
                .asInt())
        .isEqualTo(3);
    assertThat(project.ok("sql", "vacuum contacts").out()).isEqualTo("Done\n");
  }
}
