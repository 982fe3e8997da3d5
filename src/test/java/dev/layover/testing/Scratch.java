package dev.layover.testing;

import dev.layover.staging.embedded.EmbeddedServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/**
 * Folders for tests, with a space in their path. They go, with every server in them, when the tests
 * end.
 */
public final class Scratch {
  private static final Path ROOT = make(Path.of(System.getProperty("java.io.tmpdir")));

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(Scratch::clear));
  }

  private Scratch() {}

  public static Path folder() {
    return make(ROOT);
  }

  private static Path make(Path parent) {
    try {
      return Files.setPosixFilePermissions(
          Files.createTempDirectory(parent, "layover test "),
          PosixFilePermissions.fromString("rwxr-xr-x"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void clear() {
    try (Stream<Path> found =
        Files.find(ROOT, 5, (path, attributes) -> path.endsWith("staging/postmaster.pid"))) {
      found.toList().forEach(file -> new EmbeddedServer(file.getParent().getParent()).stop());
      PathUtils.deleteDirectory(ROOT);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
