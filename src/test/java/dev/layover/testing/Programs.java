package dev.layover.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Runs the other programs that tests compare Layover with. */
public final class Programs {
  private Programs() {}

  /** Returns what a program prints. Where it is not installed the test is skipped, except in CI. */
  public static String output(String... command) {
    try {
      Process process =
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      require(process.waitFor() == 0, command[0]);
      return output;
    } catch (IOException e) {
      require(false, command[0]);
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  /** Returns the path of a program that {@code .ci/run} installs from conda-forge. */
  public static String installed(String folder, String name) {
    Path program =
        Path.of(
            requireNonNullElse(
                System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache"),
            "layover-tests",
            folder,
            "bin",
            name);
    require(Files.isExecutable(program), name);
    return program.toString();
  }

  /** Runs a script with Debian's Python, which has the packages that {@code .ci/run} installs. */
  public static String python(String script, Object... arguments) {
    return output(
        Stream.concat(
                Stream.of("/usr/bin/python3", "-c", script),
                Stream.of(arguments).map(String::valueOf))
            .toArray(String[]::new));
  }

  private static void require(boolean hasRun, String program) {
    assumeTrue(
        hasRun || System.getenv("CI") != null, program + " or a package of its is not installed");
    assertThat(hasRun).as("%s has run", program).isTrue();
  }
}
