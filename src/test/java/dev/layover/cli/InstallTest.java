package dev.layover.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Extended;
import dev.layover.testing.Ran;
import dev.layover.testing.Scratch;
import dev.layover.testing.Spawned;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;

/** The program as a new user meets it: from a clone, and from an archive. */
@Extended
class InstallTest {
  private static Ran run(Path folder, String... command) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("LC_ALL", "C");
    // Beside other tests, a short build gains nothing from the slow compiler.
    builder.environment().merge("MAVEN_OPTS", " -XX:TieredStopAtLevel=1", String::concat);
    return new Spawned(builder).finish(Duration.ofMinutes(10)).expect(0);
  }

  private static Ran asOrdinaryUser(Path folder, String... command) {
    return run(
        folder,
        Stream.concat(
                System.getProperty("user.name").equals("root")
                    ? Stream.of("runuser", "-u", "nobody", "--")
                    : Stream.of("env"),
                Stream.of(command))
            .toArray(String[]::new));
  }

  /** The clone has what is committed, and no more. */
  @Test
  void theDemoRunsFromAFreshCloneAndFromTheArchiveThatItMakes() throws IOException {
    Path clone = Scratch.folder();
    run(Path.of("").toAbsolutePath(), "git", "clone", "--quiet", ".", clone.toString());

    assertThat(run(clone, "scripts/layover", "demo").out())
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

    // In the launcher's folder, the classes are compiled already.
    Path built = clone.resolve("target/app");
    run(clone, "mvn", "-B", "-q", "package", "-Dmaven.test.skip", "-Dbuild.folder=" + built);
    assertThat(run(built, "jar", "tf", archive(built, "windows-x64.zip")).out())
        .contains("bin/layover.cmd", "bin/java.options", "lib/postgres-binaries.jar");
    Map.of(
            "linux-arm64",
            "linux-arm_64",
            "macos-x64",
            "darwin-x86_64",
            "macos-arm64",
            "darwin-arm_64",
            "windows-x64",
            "windows-x86_64")
        .forEach(
            (platform, programs) ->
                assertThat(
                        run(
                                built,
                                "jar",
                                "tf",
                                "platforms/" + platform + "/lib/postgres-binaries.jar")
                            .out())
                    .contains("postgres-" + programs + ".txz"));

    Path home = Scratch.folder();
    run(
        home,
        "tar",
        "--strip-components=1",
        "--one-top-level=my tools",
        "-xzf",
        archive(
            built,
            System.getProperty("os.arch").equals("aarch64")
                ? "linux-arm64.tar.gz"
                : "linux-x64.tar.gz"));
    PathUtils.deleteDirectory(clone);
    Files.createSymbolicLink(home.resolve("link"), Path.of("my tools/bin/layover"));
    Files.createFile(Files.createDirectory(home.resolve("layover-demo")).resolve("in use"));
    if (System.getProperty("user.name").equals("root")) {
      run(home, "chown", "-R", "nobody", ".");
    }

    assertThat(asOrdinaryUser(home, "./link", "demo").out())
        .contains("Complete and verified", "That is the whole job");
    assertThat(
            asOrdinaryUser(
                    home,
                    "./link",
                    "-C",
                    "layover-demo-2",
                    "sql",
                    "--json",
                    "select count(result_id) || ' é' as n from tasks")
                .json()
                .at("/0/n")
                .asText())
        .isEqualTo("598 é");
    asOrdinaryUser(home, "./link", "-C", "layover-demo-2", "db", "stop");
    assertThat(
            Database.sqliteAt(home.resolve("layover-demo-2/new.db"))
                .rows("pragma foreign_key_check"))
        .isEmpty();
    assertThat(home.resolve("my tools/layover.jsa")).exists();
    assertThat(home.resolve("my tools/licenses/THIRD-PARTY.txt"))
        .content()
        .contains("picocli", "mariadb-java-client")
        .doesNotContain("junit");
    assertThat(
            run(
                    home,
                    "bash",
                    "-c",
                    "source 'my tools/completion/layover.bash'; COMP_LINE='layover rest'; COMP_WORDS=(layover rest); COMP_CWORD=1; _complete_layover; echo \"${COMPREPLY[@]}\"")
                .out())
        .isEqualTo("restore\n");
  }

  private static String archive(Path built, String ending) {
    return Arrays.stream(built.toFile().listFiles())
        .map(File::getPath)
        .filter(path -> path.endsWith(ending))
        .findFirst()
        .orElseThrow();
  }
}
