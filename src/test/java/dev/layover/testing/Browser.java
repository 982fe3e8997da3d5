package dev.layover.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Headless Chromium. */
public final class Browser {
  private static final Path PROGRAM = Path.of("/usr/bin/chromium");

  private Browser() {}

  /** The page as the browser has it once it has loaded and run whatever it would. */
  public static String open(Path page) throws IOException, InterruptedException {
    assumeTrue(
        Files.isExecutable(PROGRAM) || "true".equals(System.getenv("CI")),
        "Chromium is not installed: apt-get install chromium");
    Process process =
        new ProcessBuilder(
                PROGRAM.toString(),
                "--headless",
                "--no-sandbox",
                "--disable-gpu",
                "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--no-proxy-server",
                "--user-data-dir=" + Scratch.folder(),
                "--dump-dom",
                page.toUri().toString())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    String dom = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).isZero();
    return dom;
  }
}
