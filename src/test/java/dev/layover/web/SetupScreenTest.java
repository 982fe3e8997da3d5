package dev.layover.web;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Scratch;
import dev.layover.testing.ServedConsole;
import dev.layover.testing.TestProject;
import dev.layover.text.ServerUrl;
import org.junit.jupiter.api.Test;

class SetupScreenTest extends ScreenTestBase {
  @Test
  void anEmptyFolderBecomesAProjectWithItsPasswordKeptApart() {
    source = Database.postgres(TABLES.formatted("") + ROWS);
    destination = Database.postgres(TABLES.formatted(""));
    project = new TestProject(Scratch.folder());
    console = new ServedConsole(project);
    ServerUrl server = ServerUrl.parse(source.url());
    String password = requireNonNull(server.password());

    open("runs")
        .shows("Start a project")
        .fill("#source [name=url]", source.url().replace(":" + password + "@", "@"))
        .fill("#source [name=password]", "wrong/@password")
        .press("Test the source");
    window
        .showsIn("#source .outcome", "Cannot connect")
        .isAccessible()
        .fill("#source [name=password]", password)
        .press("Test the source")
        .shows("It has 2 tables");
    window
        .fill("#destination [name=url]", destination.url())
        .press("Test the destination")
        .showsIn("#destination", "Connected")
        .click("#tables [value$=matter]")
        .isAccessible();
    assertThat(window.text("body"))
        .contains("${SOURCE_PASSWORD}", "--table")
        .doesNotContain(password);
    assertThat(project.folder.toFile().list()).isEmpty();
    window.press("Write the project").shows("layover.yml has 1 table");
    assertThat(project.read("layover.yml")).doesNotContain(password, "matter");
    project.withSharedStaging();
    window
        .press("Go to the overview")
        .press("Back up")
        .shows("This reads into staging")
        .press("Yes, go ahead")
        .showsIn("#stage", "Done");

    assertThat(project.read(".env")).contains(password);
    assertThat(staged("select name from client")).hasSize(4);
  }
}
