package dev.layover.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.Practice;
import dev.layover.testing.Ran;
import dev.layover.testing.Scratch;
import dev.layover.testing.Spawned;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The program as a new user meets it: through {@code scripts/layover}. */
class LauncherTest {
  private static final Path CHECKOUT = Path.of("").toAbsolutePath();

  private static Ran run(Path folder, String... command) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("LC_ALL", "C");
    return new Spawned(builder).finish();
  }

  @Test
  void theDemoRunsTwiceAndLeavesAProjectToPlayWith() throws IOException {
    Path folder = Scratch.folder();
    String layover =
        Files.createSymbolicLink(folder.resolve("link"), CHECKOUT.resolve("scripts/layover"))
            .toString();

    Ran demo = run(folder, layover, "demo").expect(0);
    run(folder, layover, "demo").expect(0);

    assertThat(demo.out())
        .containsSubsequence(
            "$ layover init",
            "$ layover backup",
            "$ layover check",
            "have no email",
            "$ layover restore",
            "Failed",
            "$ layover sql",
            "$ layover retry",
            "Nothing is left to restore",
            "$ layover tweak",
            "$ layover delta",
            "555-0177",
            "--take source",
            "$ layover verify",
            "Complete and verified");
    assertThat(
            run(
                    folder,
                    layover,
                    "-C",
                    "layover-demo",
                    "sql",
                    "--json",
                    "select count(result_id) || ' é' as n from tasks")
                .expect(0)
                .json()
                .at("/0/n")
                .asText())
        .isEqualTo("598 é");
    assertThat(
            Database.sqliteAt(folder.resolve("layover-demo-2/new.db"))
                .rows("pragma foreign_key_check"))
        .isEmpty();
    run(folder, layover, "-C", "layover-demo", "db", "stop").expect(0);
  }

  @Test
  void theDemoRunsForAnOrdinaryUserFromAPathWithSpaces() throws IOException {
    Path home = Scratch.folder();
    Files.createDirectories(home.resolve("a checkout/target"));
    run(
            CHECKOUT,
            "cp",
            "-Rp",
            "pom.xml",
            "src",
            "schema",
            "sql",
            "scripts",
            home.resolve("a checkout").toString())
        .expect(0);
    run(CHECKOUT, "cp", "-Rp", "target/app", home.resolve("a checkout/target").toString())
        .expect(0);
    List<String> command = new ArrayList<>(List.of("a checkout/scripts/layover", "demo"));
    if (System.getProperty("user.name").equals("root")) {
      run(home, "chown", "-R", "nobody", ".").expect(0);
      command.addAll(0, List.of("runuser", "-u", "nobody", "--"));
    }
    command.add(0, "env");

    assertThat(run(home, command.toArray(String[]::new)).expect(0).out())
        .contains("That is the whole job");
  }

  @Test
  void aTerminalGetsABarForEachTable() {
    Practice practice = Practice.of(Engine.SQLITE, 50);

    Ran restore =
        practice.project().spawn(List.of("-Dlayover.width=100"), "restore").finish().expect(0);

    assertThat(restore.err())
        .containsPattern("contacts +100% \\[=+] +50/50 .*/s")
        .containsPattern("matters +100%");
  }
}
