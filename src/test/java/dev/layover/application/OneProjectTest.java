package dev.layover.application;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Extended;
import dev.layover.testing.api.NowSimulator;
import dev.layover.testing.app.Gitea;
import dev.layover.testing.app.Projects;
import dev.layover.testing.app.RealApplication;
import dev.layover.testing.app.Redmine;
import dev.layover.text.Json;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

@Extended
class OneProjectTest {
  @Test
  void aSourceWithNoProjectsGoesIntoOnePrivateProject() throws IOException {
    try (NowSimulator instance = ServiceNowContractTest.instance();
        Gitea gitea = new Gitea();
        Redmine redmine = new Redmine()) {
      JsonNode user =
          instance.add(
              "sys_user",
              Json.object()
                  .put("user_name", "di")
                  .put("first_name", "Di")
                  .put("last_name", "Ash")
                  .put("email", "di@desk.example")
                  .put("active", "true"));
      instance.add(
          "incident",
          Json.object()
              .put("short_description", "Down")
              .put("state", "7")
              .put("priority", "3")
              .put("comments", "Seen")
              .set("caller_id", user.get("sys_id")));
      for (RealApplication destination : List.of(gitea, redmine)) {
        Projects.migrate(instance, destination);
        assertThat(destination.issues())
            .singleElement()
            .satisfies(
                issue ->
                    assertThat(
                            List.of(
                                issue.project(),
                                issue.author(),
                                issue.closed(),
                                issue.comments().size()))
                        .isEqualTo(List.of("migrated", "di@desk.example", true, 1)));
      }
      assertThat(redmine.get("/projects/migrated.json").at("/project/is_public").asBoolean(true))
          .isFalse();
    }
  }
}
