package dev.layover.application;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Extended;
import dev.layover.testing.TestProject;
import dev.layover.testing.app.Gitea;
import dev.layover.testing.app.Kills;
import dev.layover.testing.app.Projects;
import dev.layover.testing.app.RealApplication;
import dev.layover.testing.app.Redmine;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Migrates between real applications, and compares them through their own APIs. */
@Extended
class TrackerMigrationTest {
  private static final int ISSUES = 24;

  private static Redmine source;
  private static List<RealApplication.Issue> issues;

  /**
   * Fills a Redmine as its users would: with subtasks, twins, a closed version and a locked author.
   */
  @BeforeAll
  static void fillRedmine() throws IOException {
    source = new Redmine();
    source.call(
        "POST /projects.json",
        "{'project': {'name': 'Help desk', 'identifier': 'desk', 'is_public': false}}");
    List<String> logins = List.of("ada", "bo", "cy");
    List<JsonNode> ids = new ArrayList<>();
    for (String login : logins) {
      ids.add(
          source
              .call(
                  "POST /users.json",
                  "{'user': {'login': '%s', 'firstname': 'A', 'lastname': 'B', 'mail': '%<s@desk.example', 'generate_password': true}}"
                      .formatted(login))
              .at("/user/id"));
      source.call(
          "POST /projects/desk/memberships.json",
          "{'membership': {'user_id': " + ids.get(ids.size() - 1) + ", 'role_ids': [3]}}");
    }
    source.call("POST /projects/desk/versions.json", "{'version': {'name': '1.0'}}");
    for (int i = 1; i <= ISSUES; i++) {
      String fields =
          "'subject': 'Issue %02d', 'description': 'Line\\nand line', 'assigned_to_id': %s"
              .formatted(i > ISSUES - 3 ? 99 : i, ids.get(i % 2));
      fields +=
          (i % 4 == 2 ? ", 'parent_issue_id': " + (i - 1) : "")
              + (i == 3 ? ", 'fixed_version_id': 1" : "");
      source.call(
          "POST /issues.json",
          "{'issue': {'project_id': 'desk', " + fields + "}}",
          "X-Redmine-Switch-User",
          logins.get(i % 3));
      for (int note = 0; note < i % 4; note++) {
        source.call(
            "PUT /issues/" + i + ".json",
            "{'issue': {'notes': '" + (note < 2 ? "Same" : "Note " + i) + "'}}",
            "X-Redmine-Switch-User",
            logins.get((i + note) % 3));
      }
      if (i % 6 == 0) {
        source.attach(i, "log " + i + ".txt", "Bytes of " + i);
        source.attach(i, "more.txt", "Other of " + i);
      }
    }
    Stream.of(2, 1, 3, 8)
        .forEach(
            closed ->
                source.call("PUT /issues/" + closed + ".json", "{'issue': {'status_id': 5}}"));
    source.call("PUT /versions/1.json", "{'version': {'status': 'closed'}}");
    source.call("PUT /users/" + ids.get(2) + ".json", "{'user': {'status': 3}}");
    issues = source.issues();
    assertThat(issues)
        .hasSize(ISSUES)
        .anyMatch(issue -> issue.closed() && !issue.parent().isEmpty())
        .anyMatch(issue -> issue.comments().size() == 3);
  }

  @AfterAll
  static void stop() {
    Optional.ofNullable(source).ifPresent(Redmine::close);
  }

  @Test
  void redmineGoesIntoRedmineThroughTwentyKills() throws IOException {
    try (Redmine destination = new Redmine()) {
      TestProject project =
          Projects.connected(source.connection(""), destination.connection(Projects.SETTLE_TIME));
      assertThat(Projects.init(project).out())
          .contains(
              "Redmine lacks 3 of the 4 users, who would be created",
              "otherwise: admin@example.net");
      assertThat(project.backedUp().ok("check").out())
          .contains("incidents: opened_at (Redmine sets the times itself; 24 rows)")
          .doesNotContain("parent_id", "author_id");

      Kills.duringRestore(project, destination, 20, 6);
      project.ok("restore");

      assertThat(destination.issues()).containsExactlyInAnyOrderElementsOf(issues);
      assertThat(destination.get("/users.json?status=3").findValuesAsText("login"))
          .containsExactly("cy");
      assertThat(destination.get("/projects/desk/versions.json").findValuesAsText("status"))
          .containsExactly("closed");
      project.ok("verify", "--source");
      assertThat(source.calls).allMatch(call -> call.method().equals("GET"));

      project.staging().run("update incidents set title = 'Renamed' where title = 'Issue 06'");
      project.ok("tweak");
      assertThat(destination.issues())
          .anyMatch(issue -> issue.title().equals("Renamed") && issue.parent().equals("Issue 05"));
    }
  }

  @Test
  void redmineGoesIntoGiteaAndOnIntoRedmine() throws IOException {
    try (Gitea gitea = new Gitea();
        Redmine last = new Redmine()) {
      Projects.migrate(source, gitea);
      assertThat(gitea.issues()).containsExactlyInAnyOrderElementsOf(issues);

      gitea.call(
          "POST /api/v1/repos/root/desk/issues",
          "{'title': 'Made in Gitea', 'body': 'Text'}",
          "Sudo",
          "ada");
      gitea.attach("/api/v1/repos/root/desk/issues/" + (ISSUES + 1), "own.txt", "From Gitea");
      TestProject project = Projects.migrate(gitea, last);

      // Gitea has no sub-issues, so a parent has become an issue that is blocked.
      assertThat(last.issues())
          .hasSize(ISSUES + 1)
          .usingRecursiveFieldByFieldElementComparatorIgnoringFields("parent")
          .containsExactlyInAnyOrderElementsOf(gitea.issues());
      assertThat(
              last.get("/issues.json?status_id=*&limit=100&include=relations")
                  .findValuesAsText("relation_type"))
          .hasSize(2 * ISSUES / 4)
          .containsOnly("blocks");

      String commented =
          project.staging().one("select result_id from incidents where title = 'Issue 04'");
      last.call(
          "PUT /issues/" + commented + ".json",
          "{'issue': {'notes': 'Written after the migration'}}");
      project.run("undo", "--yes").expect(1);
      assertThat(last.issues())
          .singleElement()
          .satisfies(
              issue ->
                  assertThat(issue.comments())
                      .containsExactly("admin@example.net: Written after the migration"));
    }
  }

  @Test
  void usersWhoAreLackingCanAllBeOne() throws IOException {
    try (Gitea gitea = new Gitea()) {
      TestProject project = Projects.connected(source.connection(""), gitea.connection(""));
      Projects.init(project);
      project.edit("# otherwise:", "otherwise:").backedUp().ok("check");
      project.ok("restore");
      project.ok("verify");

      assertThat(gitea.get("/api/v1/admin/users"))
          .singleElement()
          .satisfies(root -> assertThat(root.get("prohibit_login").asBoolean()).isFalse());
      assertThat(gitea.issues())
          .hasSize(ISSUES)
          .allMatch(issue -> issue.author().equals("root@example.com"));
      assertThat(project.ok("tweak", "--dry-run", "--json").json().findValuesAsText("to_update"))
          .containsOnly("0");
    }
  }
}
