package dev.layover.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.layover.testing.Browser;
import dev.layover.testing.Database;
import dev.layover.testing.Scratch;
import dev.layover.testing.Spawned;
import dev.layover.testing.TestProject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The console of a project that has been restored in part, as a process of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ConsoleTest {
  private static final String MARKUP = "<img src=x id=injected>";
  private static final String SECRET = "hunter2&<hunter2>";

  private TestProject project;
  private Spawned console;
  private URI url;

  @BeforeAll
  void serve() {
    String tables =
        "create table client (id integer primary key, name text %s); create table matter (id integer primary key, client_id int not null references client, title text);";
    project =
        TestProject.of(
                Database.sqlite(
                    tables.formatted("")
                        + "insert into client values (1, 'Ann'), (2, null); insert into matter values (1, 1, '"
                        + MARKUP
                        + " "
                        + SECRET
                        + "'), (2, 2, 'Lease')"),
                Database.sqlite(tables.formatted("not null")),
                "tables: {client: {sensitive: [name]}, matter: {}}")
            .edit(
                "connections:\n",
                "connections:\n  other: {url: \"postgresql://db/other\", password: \""
                    + SECRET
                    + "\"}\n")
            .backedUp();
    project.staging().run("update client set name = 'Anne' where id = 1");
    project.run("restore").expect(1);
    console = project.spawn(List.of(), "serve", "--no-browser");
    url = urlOf(console);
  }

  @AfterAll
  void stop() {
    console.process.destroyForcibly();
  }

  private static URI urlOf(Spawned server) {
    String line =
        await()
            .atMost(Duration.ofMinutes(1))
            .until(server::outputSoFar, printed -> printed.contains("\n"))
            .lines()
            .findFirst()
            .orElseThrow();
    return URI.create(line.substring(line.indexOf("http://")));
  }

  /** Java's own client would not send another Host. */
  private static String get(URI page, String... headers) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), page.getPort())) {
      String host =
          Stream.of(headers).anyMatch(header -> header.startsWith("Host"))
              ? ""
              : "Host: " + page.getAuthority() + "\r\n";
      socket
          .getOutputStream()
          .write(
              ("GET "
                      + page.toString().replaceFirst("http://[^/]*", "")
                      + " HTTP/1.1\r\n"
                      + host
                      + Stream.of(headers).map(header -> header + "\r\n").collect(joining())
                      + "Connection: close\r\n\r\n")
                  .getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private String textOf(String path) throws IOException {
    return get(url.resolve(path)).replaceAll("<[^>]*>", " ").replaceAll("\\s+", " ");
  }

  @Test
  void eachScreenShowsWhatItsCommandDoes() throws IOException {
    assertThat(textOf(""))
        .contains(
            "layover status",
            "Rows Created Failed Blocked client 2 1 1 0 matter 2 1 0 1",
            "2 rows failed or blocked");
    assertThat(textOf("errors"))
        .contains("layover errors", "1 row of client", "which block 1 other row");
    assertThat(textOf("record?table=client&key=1"))
        .contains(
            "layover trace client 1", "name Ann Anne changed", "1 row of matter , by client_id");
    assertThat(textOf("runs")).contains("Run 2 restore", "Run 1 backup");
    assertThat(textOf("runs/2")).contains("layover runs 2", "Created 2");
  }

  @Test
  void whatCannotBeShownSaysWhy() throws IOException {
    assertThat(textOf("record?table=client&key=77")).contains("No row of client has the key");
    assertThat(textOf("runs/77")).contains(" 422 ", "There is no run 77");
    assertThat(textOf("errors?table=clients")).contains(" 422 ", "has no table");
    project
        .run("serve", "--no-browser", "--port", Integer.toString(url.getPort()))
        .refused("Cannot listen");
  }

  @Test
  void onlyItsOwnAddressAndPagesAreAnswered() throws IOException {
    assertThat(url.getHost()).isEqualTo("127.0.0.1");
    assertThat(get(url, "Host: localhost:9", "Origin: http://localhost:9"))
        .startsWith("HTTP/1.1 200")
        .contains("default-src 'none'", "no-referrer");
    for (String refused :
        List.of(
            get(url.resolve("/")),
            get(url.resolve("/" + "0".repeat(40) + "/errors")),
            get(url, "Host: example.com"),
            get(url, "Host: 127.0.0.1.example.com"),
            get(url, "Origin: http://example.com"),
            get(url, "Origin: null"))) {
      assertThat(refused).startsWith("HTTP/1.1 403").doesNotContain("client", url.getPath());
    }
  }

  @Test
  void theSecondUrlShowsNoSensitiveValueNorTheFirstUrl() throws IOException {
    URI watching =
        URI.create(console.outputSoFar().lines().toList().get(1).replaceFirst(".*http", "http"));

    assertThat(get(url.resolve("record?table=client&key=%231"))).contains("Anne");
    assertThat(get(watching.resolve("record?table=client&key=%231")))
        .contains("Row 1 of client", "•••");
    assertThat(get(watching.resolve("record?table=client&key=1")))
        .contains("name the row by its row_id");
    assertThat(get(watching.resolve("errors"))).contains("withheld").doesNotContain("client.name");
    for (String path :
        List.of(
            "",
            "errors",
            "record?table=client&key=%231",
            "record?table=matter&key=%231",
            "runs",
            "runs/2")) {
      assertThat(get(watching.resolve(path)))
          .startsWith("HTTP/1.1 200")
          .doesNotContain("Ann", url.getPath());
    }
  }

  @Test
  void dataStaysTextAndHasNoSecret() throws IOException, InterruptedException {
    assertThat(Browser.open(url.resolve("record?table=matter&key=1"), 0))
        .contains("&lt;img src=x id=injected&gt;")
        .doesNotContain("<img", "hunter2");
    assertThat(Browser.open(url.resolve("record?table=matter&key=%22%3E%3Cimg%20src=x%3E"), 0))
        .doesNotContain("<img src=\"x\"");
  }

  @Test
  void aLiveScreenLoadsItselfAgainUnderThePolicy() throws IOException, InterruptedException {
    assertThat(Browser.open(url, 5_000))
        .contains(
            "<p id=\"offline\" role=\"alert\" hidden=\"\">",
            "data-table=\"client\"",
            "data-refreshed");
  }

  @Test
  void aFolderWithNoProjectSaysWhatToDo() throws IOException {
    Spawned empty = new TestProject(Scratch.folder()).spawn(List.of(), "serve", "--no-browser");
    try {
      assertThat(get(urlOf(empty))).contains("layover init");
    } finally {
      empty.process.destroyForcibly();
    }
  }

  @Test
  void aWatchedProjectCanBeWrittenAndItsRunShows() throws IOException {
    TestProject other =
        TestProject.of(
                Database.sqlite(
                    "create table t (id integer primary key); insert into t values (1)"),
                Database.sqlite("create table t (id integer primary key)"),
                "tables: {t: {}}")
            .write("playbook/10.sql", "select pg_sleep(30);");
    Spawned watching = other.spawn(List.of(), "serve", "--no-browser");
    try {
      URI overview = urlOf(watching);
      assertThat(get(overview)).contains("Nothing is staged yet");
      Spawned run = other.spawn(List.of(), "delta");
      try {
        await()
            .atMost(Duration.ofMinutes(1))
            .until(() -> get(overview), page -> page.contains("is under way"));
      } finally {
        run.process.destroyForcibly();
      }
    } finally {
      watching.process.destroyForcibly();
    }
  }
}
