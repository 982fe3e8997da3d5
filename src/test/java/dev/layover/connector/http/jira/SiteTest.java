package dev.layover.connector.http.jira;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import dev.layover.testing.api.JiraSimulator;
import dev.layover.testing.api.Simulator;
import dev.layover.text.Json;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SiteTest {
  private final JiraSimulator jira = new JiraSimulator("OPS");

  @AfterEach
  void stop() {
    jira.close();
  }

  private TestProject issues(String values) {
    Database source =
        Database.sqlite(
            "create table t (id integer primary key, summary text, description text, status text, issuetype text, labels text); insert into t values "
                + values);
    return TestProject.between(
            Json.write(source.url()), jira.connection(""), "tables: {t: {to: OPS}}")
        .backedUp();
  }

  @Test
  void textStatusAndTypeComeBackAsTheyWent() {
    TestProject project =
        issues(
            "(1, 'a', 'one' || char(10) || 'two' || char(10, 10, 10) || ' three ' || char(10), 'Done', 'Bug', 'old'), (2, 'b', null, 'Lost', null, null), (3, 'c', null, null, 'Epic', null)");

    project.run("restore").expect(1);

    assertThat(
            project
                .staging()
                .rows("select coalesce(result_referencecode, status_subject) from t order by id"))
        .satisfiesExactly(
            key -> assertThat(key).matches("OPS-\\d"),
            why -> assertThat(why).contains("leads only to To Do, In Progress, Done"),
            why -> assertThat(why).contains("has only Bug, Task"));
    assertThat(
            TestProject.reading(jira.url(), "ops: {}")
                .backedUp()
                .staging()
                .one(
                    "select description, status, issuetype, labels ->> 0, updated at time zone 'UTC' from ops"))
        .isEqualTo("one\ntwo\n\n\n three \n|Done|Bug|old|2025-01-17 11:34:00");
  }

  @Test
  void aSearchThatLagsLeavesTheRowInDoubtUntilItShowsTheIssue() {
    TestProject project = issues("(1, 'a', null, 'To Do', null, null)");
    jira.lag = Duration.ofHours(1);
    jira.script("POST", ".*/issue", Simulator.Fault.LOST_AFTER);

    project.run("restore").expect(1);
    assertThat(project.staging().one("select layover.state(t) from t")).isEqualTo("in doubt");
    jira.lag = Duration.ZERO;
    jira.all().get(0).withObjectProperty("fields").putObject("status").put("name", "Done");
    project.ok("retry", "--resend");

    assertThat(jira.all()).hasSize(1);
    assertThat(project.staging().one("select layover.state(t), result_referencecode from t"))
        .isEqualTo("created|OPS-1");
    project.run("undo", "--yes").expect(1);
    assertThat(jira.all())
        .singleElement()
        .satisfies(issue -> assertThat(issue.at("/fields/status/name").asText()).isEqualTo("Done"));
  }

  @Test
  void aWorkNoteNeverBecomesAPublicComment() {
    Database source =
        Database.sqlite(
            "create table t (id integer primary key, summary text); create table c (id integer primary key, issue_id references t, element text, body text); insert into t values (1, 'a'); insert into c values (1, 1, 'comments', 'x'), (2, 1, 'work_notes', 'y')");
    TestProject project =
        TestProject.between(
                Json.write(source.url()),
                jira.connection(""),
                "tables: {t: {to: OPS}, c: {to: OPS/comments}}")
            .backedUp();
    jira.projectType = "software";

    project.run("restore").expect(1);
    jira.projectType = "service_desk";
    project.ok("retry");

    assertThat(jira.all().get(0).get("comments").findValuesAsText("jsdPublic"))
        .containsExactly("true", "false");
  }
}
