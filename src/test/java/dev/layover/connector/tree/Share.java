package dev.layover.connector.tree;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.layover.testing.Scratch;
import dev.layover.testing.Spawned;
import dev.layover.testing.TestProject;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** A firm's shared drive, and the projects that tests make for it. */
final class Share {
  static final String PATTERN = "{client}/{number} - {matter}/**";
  static final String WILL = "Smith/1001 - Will/Signed/will.pdf";

  final Path folder = Scratch.folder();

  static Share ofFirm() throws IOException {
    Share share =
        new Share()
            .put("Smith/1001 - Will/Drafts/will.pdf", "draft")
            .put(WILL, "signed")
            .put("Müller & Co/1002 - Lease - A/50% #1 + ?;=.docx", "lease")
            .put("Müller & Co/empty.txt", "")
            .put("readme.txt", "read me");
    Files.createDirectory(share.folder.resolve("Vacant"));
    Files.setLastModifiedTime(
        share.folder.resolve(WILL), FileTime.from(Instant.parse("2011-03-04T05:06:07.25Z")));
    return share;
  }

  Share put(String path, String text) throws IOException {
    return put(path, text.getBytes(UTF_8));
  }

  Share put(String path, byte[] bytes) throws IOException {
    Files.createDirectories(folder.resolve(path).getParent());
    Files.write(folder.resolve(path), bytes);
    return this;
  }

  static byte[] noise(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  /** Runs {@code init} with these options. */
  static TestProject init(String... options) {
    TestProject project = new TestProject(Scratch.folder());
    project.ok(Stream.concat(Stream.of("init"), Stream.of(options)).toArray(String[]::new));
    return project.withSharedStaging();
  }

  /** Starts a command, and kills it once it has made some progress. Returns what it had printed. */
  static String kill(TestProject project, String command, Callable<Boolean> hasProgressed) {
    Spawned run = project.spawn(List.of(), command);
    await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofMinutes(2))
        .until(() -> hasProgressed.call() || !run.process.isAlive());
    run.process.destroyForcibly();
    return run.finish().expect(137).err();
  }

  /** Counts the files under a folder that others are writing to. */
  static long filesIn(Path folder) {
    return countIn(folder.toFile());
  }

  private static long countIn(File file) {
    File[] inside = file.listFiles();
    return inside == null
        ? (file.isFile() ? 1 : 0)
        : Stream.of(inside).mapToLong(Share::countIn).sum();
  }
}
