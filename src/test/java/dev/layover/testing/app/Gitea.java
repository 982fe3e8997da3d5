package dev.layover.testing.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Spawned;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ArrayUtils;

/** conda-forge's Gitea, with only its administrator. */
public final class Gitea extends RealApplication {
  private static final Path PROGRAMS =
      Path.of(
          requireNonNullElse(
              System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache"),
          "layover-tests/gitea-1.25/bin");

  private static final String SETTINGS =
      """
      RUN_USER = %s
      I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
      WORK_PATH = %s
      [server]
      HTTP_ADDR = 127.0.0.1
      HTTP_PORT = %d
      DISABLE_SSH = true
      OFFLINE_MODE = true
      [database]
      DB_TYPE = sqlite3
      SQLITE_JOURNAL_MODE = WAL
      SQLITE_TIMEOUT = 20000
      [security]
      INSTALL_LOCK = true
      PASSWORD_HASH_ALGO = pbkdf2_v1
      [cron.update_checker]
      ENABLED = false
      [log]
      LEVEL = Error
      """;

  public Gitea() throws IOException {
    require(Files.isDirectory(PROGRAMS), "Gitea");
    Files.writeString(
        folder.resolve("app.ini"),
        SETTINGS.formatted(System.getProperty("user.name"), folder, port));
    run("migrate").finish().expect(0);
    String created =
        run(
                "admin",
                "user",
                "create",
                "--admin",
                "--username=root",
                "--random-password",
                "--email=root@example.com",
                "--access-token",
                "--must-change-password=false")
            .finish()
            .expect(0)
            .out();
    token =
        Pattern.compile("\\p{XDigit}{40}")
            .matcher(created)
            .results()
            .findFirst()
            .orElseThrow()
            .group();
    process = run("web").process.toHandle();
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> get("/api/v1/version").has("version"));
  }

  @Override
  protected String type() {
    return "gitea";
  }

  @Override
  protected String[] signIn() {
    return new String[] {"Authorization", "token " + token};
  }

  public void attach(String issuePath, String name, String text) {
    String form =
        "--cut\r\nContent-Disposition: form-data; name=\"attachment\"; filename=\""
            + name
            + "\"\r\n\r\n"
            + text
            + "\r\n--cut--\r\n";
    send(
        "POST " + issuePath + "/assets",
        form.getBytes(UTF_8),
        "Content-Type",
        "multipart/form-data; boundary=cut");
  }

  @Override
  public List<Issue> issues() {
    JsonNode all = get("/api/v1/repos/issues/search?state=all&limit=50");
    assertThat(all.size()).isLessThan(50);
    return all.valueStream()
        .sorted(Comparator.comparing(issue -> issue.get("id").asLong()))
        .map(this::describe)
        .sorted(Comparator.comparing(Issue::title))
        .toList();
  }

  private Issue describe(JsonNode issue) {
    String path =
        "/api/v1/repos/"
            + issue.at("/repository/full_name").asText()
            + "/issues/"
            + issue.get("number");
    Map<String, String> files = new TreeMap<>();
    get(path + "/assets")
        .forEach(
            file ->
                files.merge(
                    file.get("name").asText(),
                    new String(
                        send("GET /attachments/" + file.get("uuid").asText(), new byte[0]), UTF_8),
                    String::concat));
    return new Issue(
        issue.get("title").asText(),
        issue.at("/repository/name").asText(),
        issue.get("state").asText().equals("closed"),
        emailOf(issue.path("user")),
        emailOf(issue.path("assignee")),
        get(path + "/blocks").path(0).path("title").asText(),
        get(path + "/comments")
            .valueStream()
            .map(comment -> emailOf(comment.get("user")) + ": " + comment.get("body").asText())
            .toList(),
        files);
  }

  private String emailOf(JsonNode user) {
    return user.has("login")
        ? get("/api/v1/users/" + user.get("login").asText()).get("email").asText()
        : "";
  }

  private Spawned run(String... arguments) {
    ProcessBuilder builder =
        new ProcessBuilder(
            ArrayUtils.addAll(
                new String[] {
                  PROGRAMS.resolve("gitea").toString(), "-c", folder.resolve("app.ini").toString()
                },
                arguments));
    builder.environment().put("HOME", folder.toString());
    builder.environment().merge("PATH", PROGRAMS.toString(), (path, own) -> own + ":" + path);
    return new Spawned(builder.directory(folder.toFile()));
  }
}
