package dev.layover.web.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.run.RefusedException;
import dev.layover.text.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * One command in a process of its own, which goes on whatever becomes of the browser or the
 * console.
 */
public final class CommandProcess {
  private static final int SHOWN_BYTES = 100_000;

  /** Keeps the terminal's Ctrl-C and hang-up from the process, where there is such a program. */
  private static final Path SETSID = Path.of("/usr/bin/setsid");

  private final Process process;
  private final CompletableFuture<Process> ended;
  private final Path log;

  /**
   * Starts it in the project's folder. Its arguments go through a private file, as they may have a
   * client's data or a secret in them, and anyone can list processes.
   */
  CommandProcess(Path project, Path logs, List<String> javaArguments, List<String> words) {
    try {
      log = Files.createTempFile(PrivateFiles.folder(logs), "command", ".log");
      Path arguments = Files.createTempFile(logs, "command", ".arguments");
      Files.write(
          arguments,
          Stream.concat(javaArguments.stream(), words.stream())
              .map(CommandProcess::inArgumentFile)
              .toList(),
          Charset.forName(System.getProperty("native.encoding")));
      List<String> command =
          new ArrayList<>(Files.isExecutable(SETSID) ? List.of(SETSID.toString()) : List.of());
      command.addAll(
          List.of(
              Path.of(System.getProperty("java.home"), "bin", "java").toString(), "@" + arguments));
      process =
          new ProcessBuilder(command)
              .directory(project.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      process.getOutputStream().close();
      // Java has long read them by then, and this process may not live to see the command end.
      CompletableFuture.delayedExecutor(30, TimeUnit.SECONDS)
          .execute(() -> FileUtils.deleteQuietly(arguments.toFile()));
      ended =
          process
              .onExit()
              .whenComplete((same, failure) -> FileUtils.deleteQuietly(arguments.toFile()));
    } catch (IOException e) {
      throw new RefusedException(
          "The command cannot be started ("
              + e
              + ").\nCheck that you may write to "
              + logs
              + ", or run it in a terminal.",
          e);
    }
  }

  private static String inArgumentFile(String word) {
    return '"'
        + StringUtils.replaceEach(
            word,
            new String[] {"\\", "\"", "\n", "\r"},
            new String[] {"\\\\", "\\\"", "\\n", "\\r"})
        + '"';
  }

  /** Returns the exit status, or null while it runs. */
  public @Nullable Integer status() {
    return process.isAlive() ? null : process.exitValue();
  }

  /** Returns what it has printed so far, or the last lines of that. */
  public String output() {
    try (InputStream in = Files.newInputStream(log)) {
      long skipped = Math.max(0, Files.size(log) - SHOWN_BYTES);
      in.skipNBytes(skipped);
      String text = new String(in.readAllBytes(), UTF_8);
      return skipped == 0
          ? text
          : "The start is in " + log + "\n" + StringUtils.substringAfter(text, '\n');
    } catch (IOException e) {
      return "Its output has been removed.";
    }
  }

  /** Gives the exit status once it has ended. */
  CompletableFuture<Integer> end() {
    return ended.thenApply(Process::exitValue);
  }

  /**
   * Does what Ctrl-C does. Windows has no such signal, and ends the process, which a run survives
   * too.
   */
  void stop() {
    process.destroy();
  }
}
