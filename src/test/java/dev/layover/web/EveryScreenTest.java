package dev.layover.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.layover.testing.Database;
import dev.layover.testing.ServedConsole;
import dev.layover.testing.TestProject;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

class EveryScreenTest extends ScreenTestBase {
  private static final List<String> SHARED =
      List.of(
          "",
          "rows",
          "errors",
          "record?table=client&key=%232",
          "profile",
          "profile?table=matter",
          "runs",
          "runs/2",
          "runs/77");

  @ParameterizedTest
  @ValueSource(strings = {"light", "dark"})
  void noScreenHasASeriousFaultOfAccessibility(String scheme) {
    serveFirm();
    project.staging().run("update client set name = 'Anne' where id = 1");
    project.run("restore").expect(1);
    window.inScheme(scheme);

    Stream.concat(SHARED.stream(), Stream.of("mapping", "command?name=conflicts"))
        .forEach(path -> open(path).isAccessible());
    open("sql")
        .type("select 'text', 1.5, null from client -- a comment")
        .press("Run")
        .shows("4 rows")
        .isAccessible();

    window.script("document.querySelector('main').append(document.createElement('button'))");
    assertThat(window.accessibilityFaults()).singleElement().asString().startsWith("button-name");
  }

  @Test
  void theProfileHasCharts() {
    serveFirm();

    open("profile")
        .press("matter")
        .shows("Key: id", "client_id refers to client", "8 filled, 4 distinct");

    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .untilAsserted(
            () ->
                assertThat(
                        window.script(
                            "return Chart.getChart(document.querySelector('canvas')).data.datasets[0].data.join()"))
                    .isEqualTo("2,2,2,2"));
  }

  @Test
  void beforeABackupEachScreenSaysWhatToDo() {
    project =
        TestProject.of(
            Database.sqlite("create table t (id integer primary key)"),
            Database.sqlite("create table t (id integer primary key)"),
            "tables: {t: {}}");
    console = new ServedConsole(project);

    Stream.of("", "rows", "record", "mapping", "sql", "profile")
        .forEach(path -> open(path).shows("Nothing is staged yet").isAccessible());
    open("runs").shows("Start with a backup");
    console.close();
    window.shows("The console does not answer", "layover serve");
  }

  @Test
  void thoseWhoWatchSeeNoSensitiveValueAndHaveNothingToPress() {
    serveFirm("tables: {client: {sensitive: [name]}, matter: {}}\n");
    project.staging().run("alter table matter add copied text; update matter set copied = 'Ann'");
    project.edit("matter: {}", "matter: {omit: [copied]}").run("restore").expect(1);

    for (String path :
        Stream.concat(
                SHARED.stream(),
                Stream.of(
                    "rows?table=matter", "record?table=matter&key=%231", "profile?table=client"))
            .toList()) {
      window
          .open(console.watching.resolve(path))
          .shows("Read-only")
          .lacks("[data-start], [data-call], [data-action], #where");
      assertThat(window.script("return document.documentElement.outerHTML"))
          .asString()
          .as(path)
          .doesNotContain("Ann", "Bo<", console.url.getPath());
    }
    window
        .open(console.watching.resolve("rows"))
        .showsIn("#grid", "•••", "ann@example.org")
        .fill("[data-filter=email]", "cy", Keys.ENTER)
        .showsIn("#position", "1 to 1 of 1")
        .isAccessible();
  }
}
