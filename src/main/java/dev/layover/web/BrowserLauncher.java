package dev.layover.web;

import dev.layover.project.Project;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.SystemUtils;
import org.slf4j.LoggerFactory;

/** Opens the console in the user's browser. */
public final class BrowserLauncher {
  private BrowserLauncher() {}

  /**
   * Returns false if the machine has no program for it. The browser is given a private file that
   * leads to the URL, since others could read the token in a list of processes.
   */
  public static boolean open(URI url, Path project) {
    try {
      // A browser in a sandbox may have temporary files of its own.
      Path work = project.resolve(Project.WORK_FOLDER);
      Path page =
          Files.createTempFile(
              Files.isDirectory(work) ? work : FileUtils.getTempDirectory().toPath(),
              "console",
              ".html");
      CompletableFuture.delayedExecutor(1, TimeUnit.MINUTES).execute(() -> page.toFile().delete());
      Files.writeString(
          page,
          "<!doctype html><title>Layover</title><meta http-equiv=\"refresh\" content=\"0; url="
              + url
              + "\">");
      String program =
          SystemUtils.IS_OS_WINDOWS ? "explorer" : SystemUtils.IS_OS_MAC ? "open" : "xdg-open";
      new ProcessBuilder(program, page.toString())
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .start();
      return true;
    } catch (IOException e) {
      LoggerFactory.getLogger(BrowserLauncher.class).debug("Cannot open a browser", e);
      return false;
    }
  }
}
