package dev.layover.testing;

import dev.layover.project.yaml.TextFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A process whose output is kept. */
public final class Spawned {
  public final Process process;
  private final Path folder = Scratch.folder();

  public Spawned(ProcessBuilder builder) {
    try {
      process =
          builder
              .redirectOutput(folder.resolve("out").toFile())
              .redirectError(folder.resolve("err").toFile())
              .start();
      process.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String outputSoFar() {
    return TextFiles.read(folder.resolve("out"));
  }

  public String errorsSoFar() {
    return TextFiles.read(folder.resolve("err"));
  }

  public Ran finish() {
    return finish(Duration.ofMinutes(4));
  }

  public Ran finish(Duration most) {
    try {
      process.onExit().orTimeout(most.toSeconds(), TimeUnit.SECONDS).join();
    } finally {
      process.destroyForcibly();
    }
    return new Ran(
        process.exitValue(),
        TextFiles.read(folder.resolve("out")),
        TextFiles.read(folder.resolve("err")));
  }
}
