package dev.layover.testing;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;

/** Runs a server that refuses to be root, on a folder and port of its own, until the tests end. */
final class PostgresProgram {
  final Path folder;
  final int port;

  PostgresProgram() {
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = probe.getLocalPort();
      folder = Files.createTempDirectory("layover-postgres");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String installed(Path program) {
    String why = program + " is not installed; .ci/run shows how to get it";
    return Files.isExecutable(program)
        ? program.toString()
        : "true".equals(System.getenv("CI")) ? fail(why) : abort(why);
  }

  void run(String... command) {
    new Spawned(asUser(command)).finish().expect(0);
  }

  /** Returns once its log has these words. */
  void start(String ready, String... command) {
    Path log = folder.resolve("log");
    try {
      Process process =
          asUser(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> {
                    process.descendants().forEach(ProcessHandle::destroy);
                    process.destroy();
                    process.onExit().join();
                    FileUtils.deleteQuietly(folder.toFile());
                  }));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    await().atMost(Duration.ofMinutes(1)).until(() -> Files.readString(log).contains(ready));
  }

  /** In a user namespace of its own, root is nobody and can still reach its files. */
  private ProcessBuilder asUser(String... command) {
    List<String> all =
        new ArrayList<>(
            System.getProperty("user.name").equals("root") ? List.of("unshare", "-U") : List.of());
    all.addAll(List.of(command));
    return new ProcessBuilder(all).directory(folder.toFile());
  }
}
