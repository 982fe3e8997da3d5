package dev.layover.staging.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.run.RefusedException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.lang3.SystemUtils;
import org.tukaani.xz.XZInputStream;

/** PostgreSQL's programs, which ship inside Layover and are unpacked once for each user. */
final class Binaries {
  static final String MAJOR = "18";
  private static final String FOLDER = "postgresql-" + MAJOR + ".1";

  /** How the programs spell a path: on Windows, in the system's code page. */
  static final Charset PATH_CHARSET = Charset.forName(System.getProperty("sun.jnu.encoding"));

  private final Path home;

  private Binaries(Path home) {
    this.home = home;
  }

  /** Unpacks into the user's cache, or into the project for a user who has no home to write in. */
  static Binaries find(Path workFolder) throws IOException {
    String configured = System.getenv("XDG_CACHE_HOME");
    Path cache =
        (configured == null || configured.isEmpty()
                ? Path.of(System.getProperty("user.home"), ".cache")
                : Path.of(configured))
            .resolve("layover");
    boolean usable = cache.isAbsolute() && (cache.toFile().mkdirs() || Files.isWritable(cache));
    Path home = (usable ? cache : workFolder).resolve(FOLDER);
    if (!Files.exists(home)) {
      unpack(home);
    }
    return new Binaries(home);
  }

  /** Whether the bytes of the programs' own path are UTF-8. */
  boolean hasUtf8Path() {
    return Arrays.equals(home.toString().getBytes(PATH_CHARSET), home.toString().getBytes(UTF_8));
  }

  /** Runs one of the programs to its end. Returns what it printed if it failed. */
  Optional<String> run(Path folder, String program, String... arguments) throws IOException {
    return runWithInput(folder, "", program, arguments);
  }

  Optional<String> runWithInput(Path folder, String input, String program, String... arguments)
      throws IOException {
    List<String> command = new ArrayList<>();
    // PostgreSQL refuses to run as root. In a user namespace of its own it is nobody, and still
    // owns root's files.
    if (SystemUtils.IS_OS_LINUX && new com.sun.security.auth.module.UnixSystem().getUid() == 0) {
      command.addAll(List.of("unshare", "-U"));
    }
    command.add(home.resolve("bin").resolve(program).toString());
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
    // The server outlives the command, and must not keep its secrets or heed its PG settings.
    builder
        .environment()
        .keySet()
        .removeIf(name -> !name.matches("(?i)PATH|HOME|TMPDIR|TEMP|SYSTEMROOT|COMSPEC"));
    builder.environment().put("LC_ALL", "C");
    // On Windows the server would inherit a pipe, and hold it open.
    Path output = Files.createTempFile("layover", ".txt");
    try {
      Process process = builder.redirectOutput(output.toFile()).start();
      try (OutputStream in = process.getOutputStream()) {
        in.write(input.getBytes(UTF_8));
      }
      return process.onExit().join().exitValue() == 0
          ? Optional.empty()
          : Optional.of(new String(Files.readAllBytes(output), PATH_CHARSET).strip());
    } finally {
      FileUtils.deleteQuietly(output.toFile());
    }
  }

  private static void unpack(Path home) throws IOException {
    String system =
        SystemUtils.IS_OS_MAC ? "darwin" : SystemUtils.IS_OS_WINDOWS ? "windows" : "linux";
    String processor = System.getProperty("os.arch").equals("aarch64") ? "arm_64" : "x86_64";
    InputStream packed =
        Binaries.class.getResourceAsStream("/postgres-" + system + "-" + processor + ".txz");
    if (packed == null) {
      throw new RefusedException(
          "This build of Layover has no embedded PostgreSQL for this machine.\nName a PostgreSQL server of your own with \"staging:\" in layover.yml.");
    }
    Path draft = Files.createTempDirectory(home.getParent(), ".unpacking");
    try (TarArchiveInputStream archive =
        new TarArchiveInputStream(new XZInputStream(new BufferedInputStream(packed)))) {
      for (TarArchiveEntry entry = archive.getNextEntry();
          entry != null;
          entry = archive.getNextEntry()) {
        Path file = entry.resolveIn(draft);
        Files.createDirectories(entry.isDirectory() ? file : file.getParent());
        if (entry.isSymbolicLink()) {
          Files.createSymbolicLink(file, Path.of(entry.getLinkName()));
        } else if (entry.isFile()) {
          Files.copy(archive, file);
          file.toFile().setExecutable((entry.getMode() & 0100) != 0);
        }
      }
      // The move fails if another command got there first, which is as good.
      if (!draft.toFile().renameTo(home.toFile()) && !Files.exists(home)) {
        throw new IOException("cannot create " + home);
      }
    } finally {
      if (Files.exists(draft)) {
        PathUtils.deleteDirectory(draft);
      }
    }
  }
}
