package dev.layover.staging.embedded;

import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.sql.PostgresLogin;
import dev.layover.text.PrivateFiles;
import dev.layover.text.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.file.PathUtils;

/**
 * Creates, starts and stops the PostgreSQL server in a project's folder. The server outlives the
 * command that starts it, listens only on loopback, and requires a random password.
 */
public final class EmbeddedServer {
  private static final String USER = "layover";
  private static final int START_ATTEMPTS = 20;

  private final Path work;
  private final Path data;
  private final Path passwordFile;
  private final Path portFile;
  private final Path log;

  private interface Step<T> {
    T run() throws IOException;
  }

  public EmbeddedServer(Path workFolder) {
    work = workFolder.toAbsolutePath();
    data = work.resolve("staging");
    passwordFile = work.resolve("staging.password");
    portFile = work.resolve("staging.port");
    log = work.resolve("staging.log");
  }

  /**
   * Returns a login for the server. If it has to create or start the server first, it reports that
   * through {@code note}.
   */
  public PostgresLogin start(Consumer<String> note) {
    if (!Files.isWritable(work)) {
      return withoutWriting();
    }
    return locked(
        () -> {
          boolean isNew = !Files.exists(data);
          if (isNew) {
            create();
          }
          Optional<Postmaster> running = runningServer();
          int port;
          if (running.isPresent() && running.get().ready()) {
            port = running.get().port();
          } else {
            running.ifPresent(this::shutDown);
            port = launch();
            note.accept(
                (isNew ? "Created and started" : "Started")
                    + " staging (PostgreSQL) on 127.0.0.1:"
                    + port
                    + ". It stays up until: layover db stop");
          }
          return login(port);
        });
  }

  /**
   * Returns a login for a project in a read-only folder, where only a server that is already
   * running can be used.
   */
  private PostgresLogin withoutWriting() {
    String refusal =
        "Staging has to write to "
            + work
            + ", which is read-only for this user.\nMake it writable, run Layover as its owner, or work in a copy of the project.";
    try {
      Optional<Postmaster> running = Postmaster.of(data).filter(Postmaster::ready);
      if (running.isPresent() && running.get().serves(data)) {
        return login(running.get().port());
      }
    } catch (IOException e) {
      throw new RefusedException(refusal, e);
    }
    throw new RefusedException(refusal);
  }

  private PostgresLogin login(int port) throws IOException {
    return new PostgresLogin(
        "staging",
        "postgresql://127.0.0.1:" + port + "/postgres?sslmode=disable",
        USER,
        Files.readString(passwordFile).strip());
  }

  /** Stops the server, and returns false if none was running. */
  public boolean stop() {
    return locked(
        () -> {
          Optional<Postmaster> running = Postmaster.of(data);
          if (running.isEmpty()
              || (!running.get().serves(data) && running.get().isStillInStartFolder())) {
            return false;
          }
          shutDown(running.get());
          return true;
        });
  }

  /** Returns whether the server has been created. */
  public boolean exists() {
    return Files.exists(data);
  }

  public boolean isRunning() {
    return locked(() -> runningServer().isPresent());
  }

  /**
   * Returns this folder's running server, if any. If the folder was moved while its server ran,
   * that server is stopped. If the folder is a copy, the original's server is left alone.
   */
  private Optional<Postmaster> runningServer() throws IOException {
    Optional<Postmaster> server = Postmaster.of(data);
    if (server.isEmpty() || server.get().serves(data)) {
      return server;
    }
    if (!server.get().isStillInStartFolder()) {
      shutDown(server.get());
    }
    return Optional.empty();
  }

  private void create() throws IOException {
    byte[] secret = new byte[24];
    new SecureRandom().nextBytes(secret);
    PrivateFiles.write(passwordFile, HexFormat.of().formatHex(secret) + "\n");
    Path draft = work.resolve("staging.new");
    if (Files.exists(draft)) {
      PathUtils.deleteDirectory(draft);
    }
    Optional<String> failure = initialise(Binaries.find(work));
    if (failure.isPresent()) {
      throw cannotStart(failure.get());
    }
    Files.writeString(
        draft.resolve("postgresql.conf"),
        Resources.read("staging/postgresql.conf"),
        StandardOpenOption.APPEND);
    Files.move(draft, data, StandardCopyOption.ATOMIC_MOVE);
  }

  /**
   * Creates the cluster and returns any error output. initdb writes its own path into SQL, which a
   * UTF-8 database rejects if the path is in a code page. In that case the cluster is created as
   * SQL_ASCII, and staging's database is then recreated as UTF-8.
   */
  private Optional<String> initialise(Binaries binaries) throws IOException {
    if (binaries.hasUtf8Path()) {
      return initdb(binaries, "UTF8", "C.UTF-8");
    }
    Optional<String> failure = initdb(binaries, "SQL_ASCII", "C");
    return failure.isPresent()
        ? failure
        : binaries.runWithInput(
            work,
            "drop database postgres\ncreate database postgres template template0 encoding UTF8 builtin_locale 'C.UTF-8'\n",
            "postgres",
            "--single",
            "-D",
            "staging.new",
            "-c",
            "exit_on_error=on",
            "template1");
  }

  private Optional<String> initdb(Binaries binaries, String encoding, String locale)
      throws IOException {
    // Relative paths keep any special characters in the project's path away from the shell that
    // initdb starts.
    return binaries.run(
        work,
        "initdb",
        "-D",
        "staging.new",
        "-U",
        USER,
        "--pwfile=staging.password",
        "--auth=scram-sha-256",
        "--set=scram_iterations=16",
        "--encoding=" + encoding,
        "--locale=C",
        "--locale-provider=builtin",
        "--builtin-locale=" + locale);
  }

  private int launch() throws IOException {
    String version = Files.readString(data.resolve("PG_VERSION")).strip();
    if (!version.equals(Binaries.MAJOR)) {
      throw new RefusedException(
          "Staging was made by a newer Layover (PostgreSQL "
              + version
              + "; this one has "
              + Binaries.MAJOR
              + ").\nUse the newer Layover.");
    }
    Binaries binaries = Binaries.find(work);
    // A copied or unpacked project may have lost the permissions that PostgreSQL requires.
    PrivateFiles.restrict(data);
    for (int attempt = 1; ; attempt++) {
      Files.deleteIfExists(data.resolve(Postmaster.FILE));
      long logged = Files.exists(log) ? Files.size(log) : 0;
      int port = choosePort();
      Optional<String> failure =
          binaries.run(
              work,
              "pg_ctl",
              "start",
              "-D",
              "staging",
              "-l",
              "staging.log",
              "-w",
              "-t",
              "3600",
              "-o",
              "-p " + port + " -h 127.0.0.1 -c unix_socket_directories=");
      if (failure.isEmpty()) {
        PrivateFiles.write(portFile, port + "\n");
        return port;
      }
      String logText = Files.exists(log) ? readFrom(logged) : "";
      // The backends of a killed server take a moment to exit, and another program can take the
      // port at any time.
      if (attempt == START_ATTEMPTS
          || !(logText.contains("still in use") || logText.contains("could not bind"))) {
        throw cannotStart(logText.isEmpty() ? failure.get() : logText);
      }
      new StopSignal().pause(Duration.ofMillis(500));
    }
  }

  private String readFrom(long position) throws IOException {
    try (InputStream in = Files.newInputStream(log)) {
      in.skipNBytes(position);
      return new String(in.readNBytes(2_000), Binaries.PATH_CHARSET).strip();
    }
  }

  /**
   * Returns the previous port if it is free, so that connections saved in SQL clients keep working,
   * and any free port otherwise.
   */
  private int choosePort() throws IOException {
    String last = Files.exists(portFile) ? Files.readString(portFile).strip() : "";
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    try (ServerSocket probe =
        new ServerSocket(last.matches("\\d{4,5}") ? Integer.parseInt(last) : 0, 1, loopback)) {
      return probe.getLocalPort();
    } catch (IOException taken) {
      try (ServerSocket probe = new ServerSocket(0, 1, loopback)) {
        return probe.getLocalPort();
      }
    }
  }

  private void shutDown(Postmaster server) {
    try {
      Binaries binaries = Binaries.find(work);
      Optional<String> failure =
          binaries.run(work, "pg_ctl", "kill", "INT", Long.toString(server.process().pid()));

      while (server.isAlive()) {
        if (failure.isPresent()) {
          throw new RefusedException(
              "Cannot stop staging: " + failure.get() + "\nRun this as the user who started it.");
        }
        new StopSignal().pause(Duration.ofMillis(20));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private <T> T locked(Step<T> step) {
    // A file lock excludes other processes, but not other threads.
    synchronized (EmbeddedServer.class) {
      try (FileChannel channel =
          FileChannel.open(
              work.resolve("staging.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        channel.lock();
        return step.run();
      } catch (IOException e) {
        throw new RefusedException(
            "Cannot use the staging database in "
                + work
                + ": "
                + e
                + "\nCheck that the folder is yours and that the disk has room.",
            e);
      }
    }
  }

  private RefusedException cannotStart(String output) {
    String next =
        output.contains("unshare")
            ? "As root, staging needs user namespaces (unshare -U). Run Layover as an ordinary user"
            : "Put that right";
    return new RefusedException(
        "Staging did not start:\n"
            + output
            + "\n"
            + next
            + ", or name a PostgreSQL server of your own with \"staging:\" in layover.yml.");
  }
}
