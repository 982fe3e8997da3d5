package dev.layover.testing.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Database;
import dev.layover.testing.PublicData;
import dev.layover.testing.Spawned;
import dev.layover.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Debian's Redmine, empty but for three custom fields. */
public final class Redmine extends RealApplication {
  /** A new database takes half a minute, so the first is kept for the others. */
  private static final Path EMPTY = Path.of("target/redmine-empty.db").toAbsolutePath();

  public Redmine() throws IOException {
    require(Files.isDirectory(Path.of("/usr/share/redmine")), "Redmine");
    Path scripts = PublicData.applications();
    Path database = folder.resolve("redmine.db");
    boolean isFirst = !Files.exists(EMPTY);
    if (!isFirst) {
      Files.copy(EMPTY, database);
    }
    ProcessBuilder start =
        new ProcessBuilder(
            "sh",
            scripts.resolve("start-redmine").toString(),
            folder.toString(),
            Integer.toString(port));
    start.environment().put("SEED", scripts.resolve("redmine-seed.rb").toString());
    new Spawned(start).finish(Duration.ofMinutes(10)).expect(0);
    token = Files.readString(folder.resolve("key"));
    process =
        ProcessHandle.of(Long.parseLong(Files.readString(folder.resolve("pid")).strip()))
            .orElseThrow();
    if (isFirst) {
      Path copy = EMPTY.resolveSibling("redmine-" + port + ".db");
      Database.sqliteAt(database).run("vacuum into '" + copy + "'");
      Files.move(copy, EMPTY, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  @Override
  protected String type() {
    return "redmine";
  }

  @Override
  protected String[] signIn() {
    return new String[] {"X-Redmine-API-Key", token};
  }

  public void attach(long issue, String name, String text) {
    JsonNode sent =
        Json.read(
            new String(
                send(
                    "POST /uploads.json",
                    text.getBytes(UTF_8),
                    "Content-Type",
                    "application/octet-stream"),
                UTF_8));
    call(
        "PUT /issues/" + issue + ".json",
        "{'issue': {'uploads': [{'token': '"
            + sent.at("/upload/token").asText()
            + "', 'filename': '"
            + name
            + "'}]}}");
  }

  @Override
  public List<Issue> issues() {
    JsonNode all = get("/issues.json?status_id=*&limit=100&sort=subject,id");
    assertThat(all.get("total_count").asInt()).isLessThanOrEqualTo(100);
    return all.get("issues")
        .valueStream()
        .map(
            listed ->
                describe(
                    get("/issues/" + listed.get("id") + ".json?include=journals,attachments")
                        .get("issue")))
        .toList();
  }

  private Issue describe(JsonNode issue) {
    Map<String, String> files = new TreeMap<>();
    issue
        .get("attachments")
        .forEach(
            file ->
                files.merge(
                    file.get("filename").asText(),
                    new String(
                        send("GET /attachments/download/" + file.get("id"), new byte[0]), UTF_8),
                    String::concat));
    return new Issue(
        issue.get("subject").asText(),
        get("/projects/" + issue.at("/project/id") + ".json").at("/project/identifier").asText(),
        issue.at("/status/is_closed").asBoolean(),
        emailOf(issue.path("author")),
        emailOf(issue.path("assigned_to")),
        issue.has("parent")
            ? get("/issues/" + issue.at("/parent/id") + ".json").at("/issue/subject").asText()
            : "",
        issue
            .get("journals")
            .valueStream()
            .filter(entry -> !entry.get("notes").asText("").isEmpty())
            .map(entry -> emailOf(entry.get("user")) + ": " + entry.get("notes").asText())
            .toList(),
        files);
  }

  private String emailOf(JsonNode user) {
    return user.has("id")
        ? get("/users/" + user.get("id") + ".json").at("/user/mail").asText()
        : "";
  }
}
