package dev.layover.connector.http.jira;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.testing.api.JiraSimulator;
import dev.layover.text.Json;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DataCenterTest {
  private final JiraSimulator old = new JiraSimulator("OPS");
  private final JiraSimulator cloud = new JiraSimulator("OPS");

  @BeforeEach
  void start() {
    old.dataCenter = true;
  }

  @AfterEach
  void stop() {
    old.close();
    cloud.close();
  }

  @Test
  void issuesCommentsAndFilesGoToCloudAsInitWritesTheProject() {
    cloud.define("parent", "Parent", "issuelink");
    ObjectNode issue =
        old.add(
            1,
            Json.read(
                """
        {"summary": "a", "description": "h1. Title\\r\\n*bold*",
         "reporter": {"name": "ann", "key": "JIRAUSER1", "displayName": "Ann", "emailAddress": "ann@example.com"}}"""));
    old.add(2, Json.read("{\"summary\": \"b\", \"parent\": {\"id\": \"1\", \"key\": \"OPS-1\"}}"));
    old.comment(issue, Json.read("{\"body\": \"open\", \"author\": {\"name\": \"bob\"}}"));
    old.comment(
        issue,
        Json.read(
            "{\"body\": \"ours\", \"properties\": [{\"key\": \"sd.public.comment\", \"value\": {\"internal\": true}}]}"));
    old.attach(issue, "a b#.txt", "bytes".getBytes(UTF_8));
    TestProject project = new TestProject(Scratch.folder());

    project.ok("init", "--source", old.url(), "--destination", cloud.url());
    project.withSharedStaging().backedUp().ok("restore");

    assertThat(
            project
                .staging()
                .one("select description, reporter_username, reporter_email from ops where id = 1"))
        .isEqualTo("h1. Title\r\n*bold*|ann|ann@example.com");
    JsonNode arrived = cloud.all().get(0);
    assertThat(JiraSimulator.text(arrived.at("/fields/description"))).contains("*bold*");
    assertThat(arrived.get("comments").findValuesAsText("jsdPublic"))
        .containsExactly("true", "false");
    assertThat(cloud.bytesOf(arrived.at("/fields/attachment/0")))
        .asString(UTF_8)
        .isEqualTo("bytes");
    assertThat(cloud.all().get(1).at("/fields/parent/id")).isEqualTo(arrived.get("id"));
    assertThat(old.emails).isEmpty();
    project.ok("verify");
  }

  @Test
  void noIssueIsMissedWhenEarlierOnesAreDeletedDuringTheRead() {
    IntStream.rangeClosed(1, 12).forEach(id -> old.add(id, Json.object().put("summary", "a")));
    old.before =
        asked -> {
          if (asked.is("POST", ".*/search") && asked.json().path("startAt").asInt() > 3) {
            IntStream.rangeClosed(1, 3).forEach(old::remove);
          }
          return null;
        };

    TestProject project = TestProject.reading(old.url(), "ops: {}").backedUp();

    assertThat(project.staging().one("select count(*), count(distinct id) from ops"))
        .isEqualTo("12|12");
  }

  @Test
  void itIsRefusedAsADestination() {
    new TestProject(Scratch.folder())
        .run("init", "--source", cloud.url(), "--destination", old.url())
        .refused("Data Center", "only to Jira Cloud");
    TestProject.between(cloud.connection(""), old.connection(""), "tables: {ops: {}}")
        .backedUp()
        .run("restore")
        .refused("Data Center", "only to Jira Cloud");
  }
}
