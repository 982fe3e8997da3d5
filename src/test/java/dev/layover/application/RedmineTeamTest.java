package dev.layover.application;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Extended;
import dev.layover.testing.TestProject;
import dev.layover.testing.app.Gitea;
import dev.layover.testing.app.Projects;
import dev.layover.testing.app.RealApplication;
import dev.layover.testing.app.Redmine;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Migrates a Redmine that is set up as real teams have theirs. */
@Extended
class RedmineTeamTest {
  private static final String AS = "X-Redmine-Switch-User";

  private static Redmine source;

  /** Ann is a member through a group, Bo has left, and Cy manages both projects by inheritance. */
  @BeforeAll
  static void fillRedmine() throws IOException {
    source = new Redmine();
    Map<String, JsonNode> ids = new HashMap<>();
    for (String login : List.of("ann", "bo", "cy")) {
      ids.put(
          login,
          source
              .call(
                  "POST /users.json",
                  "{'user': {'login': '%s', 'firstname': 'A', 'lastname': 'B', 'mail': '%<s@desk.example', 'generate_password': true}}"
                      .formatted(login))
              .at("/user/id"));
    }
    JsonNode group =
        source
            .call(
                "POST /groups.json",
                "{'group': {'name': 'Team', 'user_ids': [" + ids.get("ann") + "]}}")
            .at("/group/id");
    source.call(
        "POST /projects.json",
        "{'project': {'name': 'Top', 'identifier': 'top', 'is_public': false}}");
    source.call(
        "POST /projects.json",
        "{'project': {'name': 'Sub', 'identifier': 'sub', 'is_public': false, 'parent_id': 1, 'inherit_members': true}}");
    source.call(
        "POST /projects.json",
        "{'project': {'name': 'Wiki', 'identifier': 'wiki', 'enabled_module_names': ['wiki']}}");
    source.call(
        "POST /projects/top/memberships.json",
        "{'membership': {'user_id': " + group + ", 'role_ids': [4]}}");
    source.call(
        "POST /projects/top/memberships.json",
        "{'membership': {'user_id': " + ids.get("cy") + ", 'role_ids': [3]}}");
    JsonNode leaver =
        source
            .call(
                "POST /projects/top/memberships.json",
                "{'membership': {'user_id': " + ids.get("bo") + ", 'role_ids': [4]}}")
            .at("/membership/id");
    source.call(
        "POST /projects/top/versions.json",
        "{'version': {'name': 'Shared', 'sharing': 'descendants'}}");
    source.call("POST /projects/sub/issue_categories.json", "{'issue_category': {'name': 'Kept'}}");
    source.call(
        "POST /issues.json",
        "{'issue': {'project_id': 'top', 'subject': 'By the leaver'}}",
        AS,
        "bo");
    source.call(
        "POST /issues.json",
        "{'issue': {'project_id': 'top', 'subject': 'By the group', 'description': 'Plain'}}",
        AS,
        "ann");
    source.call(
        "POST /issues.json",
        "{'issue': {'project_id': 'sub', 'subject': 'By the heir', 'fixed_version_id': 1}}",
        AS,
        "cy");
    source.call("POST /issues/2/watchers.json", "{'user_id': " + group + "}");
    source.call("DELETE /memberships/" + leaver + ".json", "");
    source.call("PUT /projects/sub/close.json", "{}");
  }

  @AfterAll
  static void stop() {
    Optional.ofNullable(source).ifPresent(Redmine::close);
  }

  @Test
  void intoRedmineNothingJoinsAStrangersProjectAndTheLeaverIsAMemberOnlyMeanwhile()
      throws IOException {
    try (Redmine destination = new Redmine()) {
      destination.call(
          "POST /projects.json",
          "{'project': {'name': 'Unrelated', 'identifier': 'top', 'is_public': true}}");
      TestProject project = prepared(destination);
      assertThat(project.run("check").expect(1).out())
          .contains("a record matches", "incidents, 1 row: its author is no member");

      project.staging().run("update projects set key = 'ours' where key = 'top'");
      project.ok("sql", "--recipe", "authors-as-members");
      project.ok("restore");
      project
          .staging()
          .run("update memberships set row_exclusion = 'temporary' where id like 'temporary%'");
      project.ok("remove", "memberships", "--yes");

      assertThat(destination.issues())
          .extracting(issue -> issue.project() + " " + issue.author())
          .containsExactlyInAnyOrder(
              "ours bo@desk.example", "ours ann@desk.example", "sub cy@desk.example");
      assertThat(destination.get("/projects/ours/memberships.json").get("memberships")).hasSize(3);
      assertThat(
              destination
                  .get("/issues.json?project_id=sub")
                  .at("/issues/0/fixed_version/name")
                  .asText())
          .isEqualTo("Shared");
      assertThat(destination.get("/projects/sub/issue_categories.json").get("issue_categories"))
          .hasSize(1);
    }
  }

  @Test
  void intoGiteaAGroupsMembersAreLetInAndWhatBecomesPrivateIsNotSent() throws IOException {
    try (Gitea gitea = new Gitea()) {
      TestProject project = prepared(gitea);
      project.staging().run("update incidents set caller_id = null where title = 'By the leaver'");
      project.ok("restore");
      assertThat(
              gitea
                  .get("/api/v1/repos/root/top/collaborators/ann/permission")
                  .get("permission")
                  .asText())
          .isEqualTo("write");

      source.call("PUT /issues/2.json", "{'issue': {'is_private': true, 'notes': 'Secret'}}");
      source.attach(2, "secret.txt", "Secret");
      project.run("delta");
      source.call("PUT /issues/2.json", "{'issue': {'is_private': false}}");

      assertThat(gitea.issues())
          .hasSize(3)
          .allMatch(issue -> issue.comments().isEmpty() && issue.files().isEmpty());
      assertThat(
              project
                  .staging()
                  .one("select status_referencecode from incidents where title = 'By the group'"))
          .isEqualTo("SKIPPED");
      project.run("verify");
      project.run("report", "-o", "report.html");
      assertThat(project.read("report.html")).doesNotContain("Complete and verified");
    }
  }

  @Test
  void giteasRepositoriesStayApartAndNoMoreVisibleThanTheirOwners() throws IOException {
    try (Gitea gitea = new Gitea()) {
      gitea.call("POST /api/v1/orgs", "{'username': 'acme', 'visibility': 'private'}");
      gitea.call("POST /api/v1/user/repos", "{'name': 'notes'}");
      gitea.call("POST /api/v1/orgs/acme/repos", "{'name': 'notes'}");
      TestProject project = Projects.connected(gitea.connection(""), null);
      project.ok("init", "--source", "old");

      assertThat(
              project
                  .backedUp()
                  .staging()
                  .rows("select key || ' ' || is_public from projects order by id"))
          .containsExactly("notes true", "acme-notes false");
    }
  }

  private static TestProject prepared(RealApplication destination) {
    TestProject project = Projects.connected(source.connection(""), destination.connection(""));
    Projects.init(project);
    return project.backedUp();
  }
}
