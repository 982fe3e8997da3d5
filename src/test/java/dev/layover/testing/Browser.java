package dev.layover.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

/** Headless Chromium. */
public final class Browser {
  private static final Path PROGRAM = Path.of("/usr/bin/chromium");

  private Browser() {}

  /** The page as the browser has it once it has loaded and run whatever it would. */
  public static String open(Path page) throws IOException, InterruptedException {
    return open(page.toUri(), 0);
  }

  /** The same for a page on 127.0.0.1, after its timers have run for so many milliseconds. */
  public static String open(URI page, int milliseconds) throws IOException, InterruptedException {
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
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--no-proxy-server",
                "--virtual-time-budget=" + (milliseconds + 1),
                "--user-data-dir=" + Scratch.folder(),
                "--dump-dom",
                page.toString())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    String dom = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).isZero();
    return dom;
  }
}
