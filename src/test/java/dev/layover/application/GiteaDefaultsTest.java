package dev.layover.application;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Extended;
import dev.layover.testing.TestProject;
import dev.layover.testing.app.Gitea;
import dev.layover.testing.app.Projects;
import dev.layover.text.Json;
import dev.layover.text.Resources;
import java.io.IOException;
import org.junit.jupiter.api.Test;

@Extended
class GiteaDefaultsTest {
  private static final String DESK = "/api/v1/repos/root/desk";

  @Test
  void projectsArePublicOnlyOnRequestAndUndoLeavesWhatOthersUse() throws IOException {
    try (Gitea gitea = new Gitea()) {
      TestProject project =
          Projects.connected(
              Json.write(Database.sqlite(Resources.read("apps/service-desk.sql")).url()),
              gitea.connection(""));
      Projects.init(project, "--table", "projects,milestones,tags");
      assertThat(project.backedUp().ok("check").out())
          .contains("projects: is_public (projects arrive private");
      project.ok("restore");
      assertThat(gitea.get("/api/v1/repos/root/network").get("private").asBoolean()).isTrue();

      project
          .edit("  projects:\n", "  projects:\n    fields: {is_public: is_public}\n")
          .ok("tweak");
      assertThat(gitea.get("/api/v1/repos/root/network").get("private").asBoolean(true)).isFalse();
      project.ok("undo", "--yes");

      String label = project.staging().one("select result_id from tags where name = 'remote'");
      String milestone =
          project.staging().one("select result_id from milestones where name = 'Next'");
      gitea.call(
          "POST " + DESK + "/issues",
          "{'title': 'Theirs', 'labels': [" + label + "], 'milestone': " + milestone + "}");
      project.run("undo", "--yes").expect(1);
      assertThat(gitea.get(DESK + "/labels").findValuesAsText("name")).containsExactly("remote");
      assertThat(gitea.get(DESK + "/milestones?state=all").findValuesAsText("title"))
          .containsExactly("Next");
    }
  }
}
