package dev.layover.web;

import static dev.layover.testing.ServedConsole.get;
import static dev.layover.testing.ServedConsole.post;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Database;
import dev.layover.testing.Extended;
import dev.layover.testing.Scratch;
import dev.layover.testing.ServedConsole;
import dev.layover.testing.TestProject;
import dev.layover.text.Json;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What the console answers and refuses, whatever a page would ask. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ConsoleAccessTest {
  private Database destination;
  private TestProject project;
  private ServedConsole console;
  private URI url;

  @BeforeAll
  void serve() {
    String table = "create table client (id integer primary key, name text, town text);";
    destination = Database.sqlite(table);
    project =
        TestProject.of(
                Database.sqlite(table + "insert into client values (1, 'Ann', 'Leeds')"),
                destination,
                "tables: {client: {sensitive: [name]}}")
            .backedUp();
    console = new ServedConsole(project);
    url = console.url;
  }

  @AfterAll
  void stop() {
    console.close();
  }

  private String askAsWatcher(String path, String query) {
    return post(console.watching.resolve(path), Json.read(query));
  }

  @Test
  void onlyItsOwnAddressAndPagesAreAnswered() {
    assertThat(url.getHost()).isEqualTo("127.0.0.1");
    assertThat(get(url, "Host: localhost:9", "Origin: http://localhost:9"))
        .startsWith("HTTP/1.1 200")
        .contains("default-src 'none'", "no-referrer")
        .doesNotContain("unsafe-");
    Map<String, String> delete = Map.of("id", "1", "text", "delete from client");
    for (String refused :
        List.of(
            get(url.resolve("/")),
            get(url.resolve("/" + "0".repeat(40) + "/errors")),
            get(url, "Host: example.com"),
            get(url, "Host: 127.0.0.1.example.com"),
            get(url, "Origin: http://example.com"),
            post(url.resolve("/sql/run"), delete),
            post(url.resolve("sql/run"), delete, "Origin: http://example.com"),
            post(url.resolve("sql/run"), delete, "Origin: null"))) {
      assertThat(refused).startsWith("HTTP/1.1 403").doesNotContain("client", url.getPath());
    }
    assertThat(project.staging().rows("select name from client")).containsExactly("Ann");
    project
        .run("serve", "--no-browser", "--port", Integer.toString(url.getPort()))
        .refused("Cannot listen");
  }

  @Test
  void theSecondUrlRunsNoSqlAndChangesNothing() {
    for (String path :
        List.of(
            "sql/run",
            "sql/export",
            "sql/playbook",
            "rows/change",
            "mapping/save",
            "mapping/preview",
            "mapping/values",
            "jobs",
            "jobs/agree",
            "stop",
            "schedules/pause",
            "setup/try")) {
      assertThat(askAsWatcher(path, "{}")).as(path).startsWith("HTTP/1.1 404");
    }
    for (String path :
        List.of(
            "sql",
            "mapping",
            "commands",
            "jobs/1",
            "errors/conflicts",
            "files/" + "0".repeat(64),
            "runs/1/artifact")) {
      assertThat(get(console.watching.resolve(path))).as(path).startsWith("HTTP/1.1 404");
    }
    for (String path : List.of("rows/ids", "rows/count")) {
      assertThat(askAsWatcher(path, "{\"query\": {\"table\": \"client\", \"where\": \"true\"}}"))
          .contains("runs no SQL");
    }
    assertThat(
            askAsWatcher(
                "rows/ids",
                "{\"query\": {\"table\": \"client\", \"filters\": {\"town\": \"= x' or 'a' = 'a\"}}}"))
        .contains("\"rowIds\":[]");
    assertThat(
            askAsWatcher(
                "rows/ids", "{\"query\": {\"table\": \"client\", \"sort\": \"name || ''\"}}"))
        .startsWith("HTTP/1.1 422");
  }

  @Test
  void theSecondUrlCannotReadSearchOrSortASensitiveColumn() {
    assertThat(askAsWatcher("rows/page", "{\"table\": \"Client\", \"rowIds\": [1]}"))
        .contains("Leeds", "•••")
        .doesNotContain("Ann");
    assertThat(
            askAsWatcher(
                "rows/cell", "{\"table\": \"client\", \"rowId\": 1, \"column\": \"name\"}"))
        .contains("is masked");
    assertThat(
            askAsWatcher(
                "rows/count",
                "{\"query\": {\"table\": \"client\", \"filters\": {\"name\": \"A\"}}}"))
        .contains("is masked");
    assertThat(askAsWatcher("rows/ids", "{\"query\": {\"table\": \"client\", \"sort\": \"name\"}}"))
        .contains("is masked");
    assertThat(get(console.watching.resolve("record?table=client&key=1")))
        .contains("name the row by its row_id");
  }

  @Test
  void nothingWritesWithoutTheAgreementThatFollowsItsTrial() {
    for (List<String> words :
        List.of(
            List.of("undo", "--yes"),
            List.of("restore", "-C", ".."),
            List.of("db", "url"),
            List.of("purge"),
            List.of("--json", "restore"))) {
      assertThat(post(url.resolve("jobs"), Map.of("words", words)))
          .as(words.toString())
          .startsWith("HTTP/1.1 422");
    }
    JsonNode job = console.call("jobs", Map.of("words", List.of("restore", "--", "client")));

    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> get(url.resolve("jobs/" + job.get("job"))), page -> page.contains("Go ahead?"));
    console.call("jobs/stop", job);

    assertThat(post(url.resolve("jobs/agree"), job)).contains("not waiting for an answer");
    assertThat(destination.rows("select * from client")).isEmpty();
  }

  @Test
  void onlyTheProjectsOwnFilesAndTheConsolesAssetsAreSent() {
    assertThat(get(url.resolve("assets/codemirror/lib/codemirror.js"))).startsWith("HTTP/1.1 200");
    for (String path :
        List.of(
            "assets/layout.ftlh",
            "assets/codemirror/%2e%2e/x.js",
            "runs/1/artifact?path=layover.yml",
            "runs/1/artifact?path=.layover/runs/1/../../../layover.yml",
            "files/..%2f..%2flayover.yml")) {
      assertThat(get(URI.create(url + path)))
          .as(path)
          .startsWith("HTTP/1.1 4")
          .doesNotContain("connections:");
    }
  }

  @Test
  void anIdleConsoleHasNoConnectionToStaging() {
    Stream.of("", "rows", "errors", "mapping", "runs")
        .forEach(path -> assertThat(get(url.resolve(path))).startsWith("HTTP/1.1 200"));

    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                project
                        .staging()
                        .number(
                            "select count(*) from pg_stat_activity where datname = current_database() and backend_type = 'client backend'")
                    == 1);
  }

  @Test
  @Extended
  void anOpenPageDoesNotStartStagingAgain() {
    TestProject embedded =
        new TestProject(Scratch.folder()).write("layover.yml", "connections: {}\n");
    try (ServedConsole other = new ServedConsole(embedded)) {
      assertThat(get(other.url.resolve("overview/counts"))).contains("Nothing is staged yet");
      assertThat(embedded.ok("db", "stop", "--json").json().get("stopped").asBoolean()).isTrue();

      assertThat(get(other.url.resolve("live"), "Layover-Refresh: true"))
          .contains("Staging has been stopped");

      assertThat(embedded.ok("db", "stop", "--json").json().get("stopped").asBoolean()).isFalse();
    } finally {
      embedded.run("db", "stop");
    }
  }
}
