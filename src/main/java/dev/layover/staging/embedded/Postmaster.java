package dev.layover.staging.embedded;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.SystemUtils;

/** A live server, as its {@code postmaster.pid} describes it. */
record Postmaster(ProcessHandle process, Path startedIn, int port, boolean ready) {
  static final String FILE = "postmaster.pid";

  /** Empty if there is no such file, or if it is left from a kill or a reboot. */
  static Optional<Postmaster> of(Path data) throws IOException {
    List<String> lines;
    try {
      lines =
          new String(Files.readAllBytes(data.resolve(FILE)), Binaries.PATH_CHARSET)
              .lines()
              .toList();
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
    if (lines.size() < 4 || !lines.get(0).matches("\\d+") || !lines.get(3).matches("\\d+")) {
      return Optional.empty();
    }
    boolean ready = lines.size() > 7 && lines.get(7).strip().equals("ready");
    return ProcessHandle.of(Long.parseLong(lines.get(0)))
        .map(
            process ->
                new Postmaster(
                    process, Path.of(lines.get(1)), Integer.parseInt(lines.get(3)), ready))
        .filter(Postmaster::isAlive);
  }

  /**
   * After a reboot its number may belong to any program, even to another project's server. One that
   * has ended and is not yet reaped has no command.
   */
  boolean isAlive() {
    ProcessHandle.Info info = process.info();
    // Windows does not tell a process's arguments.
    return SystemUtils.IS_OS_WINDOWS
        ? info.command().filter(program -> program.endsWith("postgres.exe")).isPresent()
        : info.commandLine()
            .filter(line -> line.contains("postgres") && line.contains(" -p " + port))
            .isPresent();
  }

  /**
   * Whether this server runs on that folder, rather than on one that it was copied or moved from.
   */
  boolean serves(Path data) throws IOException {
    return Files.exists(startedIn) && Files.isSameFile(startedIn, data);
  }

  /** Whether the folder that it started in still has it, which makes any other folder a copy. */
  boolean isAtHome() throws IOException {
    return of(startedIn).filter(there -> there.process().pid() == process.pid()).isPresent();
  }
}
