package dev.layover.testing;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.text.ServerUrl;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** New, empty databases of the kinds that staging is not. */
public final class OtherServers {
  private static final AtomicInteger NUMBER = new AtomicInteger();
  private static String mariaDb;

  private OtherServers() {}

  public static synchronized Database mariaDb() {
    if (mariaDb == null) {
      mariaDb = startMariaDb();
    }
    return onMySql(mariaDb);
  }

  public static Database mySql() {
    return onMySql(named("LAYOVER_TEST_MYSQL_URL"));
  }

  /**
   * The URL is {@code sqlserver://USER:PASSWORD@HOST:PORT/master?...}, for a user who may create
   * databases.
   */
  public static Database sqlServer() {
    ServerUrl server = ServerUrl.parse(named("LAYOVER_TEST_SQLSERVER_URL"));
    String options =
        server.options().entrySet().stream()
            .map(option -> ";" + option.getKey() + "=" + option.getValue())
            .collect(joining());
    return within(
        server,
        name ->
            connect(
                "jdbc:sqlserver://" + server.hosts() + ";databaseName=" + name + options, server));
  }

  public static Database h2() {
    String url =
        "jdbc:h2:"
            + Scratch.folder().resolve("legacy")
            + ";DATABASE_TO_LOWER=TRUE;USER=sa;PASSWORD=h2secret";
    return new Database(url, () -> connect(url, null));
  }

  /** What {@code driver:} names for H2. */
  public static String h2Driver() {
    return Path.of(
            URI.create(
                org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().toString()))
        .toString();
  }

  private static Database onMySql(String url) {
    ServerUrl server = ServerUrl.parse(url);
    return within(
        server,
        name -> {
          Sql sql =
              connect(
                  "jdbc:mariadb://"
                      + server.hosts()
                      + "/"
                      + name
                      + "?tinyInt1isBit=false&allowPublicKeyRetrieval=true&allowMultiQueries=true",
                  server);
          sql.execute(
              "set sql_mode = 'NO_BACKSLASH_ESCAPES,PIPES_AS_CONCAT,NO_AUTO_VALUE_ON_ZERO', time_zone = '+00:00'");
          return sql;
        });
  }

  private static synchronized Database within(ServerUrl server, Function<String, Sql> connector) {
    String name =
        "layover_test_"
            + ProcessHandle.current().pid()
            + "_"
            + System.currentTimeMillis()
            + "_"
            + NUMBER.incrementAndGet();
    try (Sql sql = connector.apply(server.database())) {
      sql.execute("create database " + name);
    }
    return new Database(
        new ServerUrl(
                server.scheme(),
                server.user(),
                server.password(),
                server.hosts(),
                name,
                server.options())
            .inFull(),
        () -> connector.apply(name));
  }

  private static Sql connect(String url, ServerUrl login) {
    try {
      return new Sql(
          login == null
              ? DriverManager.getConnection(url)
              : DriverManager.getConnection(url, login.user(), login.password()));
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }

  private static String named(String variable) {
    return Optional.ofNullable(System.getenv(variable))
        .orElseGet(() -> abort(variable + " names no server"));
  }

  /** It is lenient and in an odd time zone, as Layover must not rely on a server's habits. */
  private static String startMariaDb() {
    String server = program("mariadbd");
    String installer = program("mariadb-install-db");
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      // The installer cannot take a space in its path.
      Path folder = Files.createTempDirectory("layover-mariadb");
      List<String> shared =
          List.of(
              "--no-defaults",
              "--datadir=" + folder.resolve("data"),
              "--user=" + System.getProperty("user.name"),
              "--innodb-log-file-size=16M",
              "--innodb-flush-log-at-trx-commit=0",
              "--debug-no-sync");
      new Spawned(command(installer, shared, "--skip-test-db", "--skip-name-resolve"))
          .finish()
          .expect(0);
      String password = UUID.randomUUID().toString();
      Files.writeString(
          folder.resolve("init.sql"),
          "create user layover@'127.0.0.1' identified by '"
              + password
              + "';\ngrant all on *.* to layover@'127.0.0.1';\n");
      int port = probe.getLocalPort();
      ProcessBuilder start =
          command(
              server,
              shared,
              "--bind-address=127.0.0.1",
              "--port=" + port,
              "--socket=" + folder.resolve("socket"),
              "--init-file=" + folder.resolve("init.sql"),
              "--skip-name-resolve",
              "--innodb-file-per-table=0",
              "--sql-mode=",
              "--default-time-zone=+05:45",
              "--character-set-server=utf8mb4");
      return serve(
          probe, start, folder, "mariadb://layover:" + password + "@127.0.0.1:" + port + "/mysql");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String serve(ServerSocket holder, ProcessBuilder start, Path folder, String url)
      throws IOException {
    holder.close();
    Process process =
        start.redirectErrorStream(true).redirectOutput(folder.resolve("log").toFile()).start();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  process.destroyForcibly().onExit().join();
                  try {
                    PathUtils.deleteDirectory(folder);
                  } catch (IOException e) {
                    throw new UncheckedIOException(e);
                  }
                }));
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> Files.readString(folder.resolve("log")).contains("ready for connections"));
    return url;
  }

  private static ProcessBuilder command(String program, List<String> shared, String... own) {
    return new ProcessBuilder(
        Stream.of(List.of(program), shared, List.of(own)).flatMap(List::stream).toList());
  }

  private static String program(String name) {
    String why = name + " is not installed; Debian has it in mariadb-server";
    return Arrays.stream((System.getenv("PATH") + ":/usr/sbin").split(":", -1))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .map(Path::toString)
        .findFirst()
        .orElseGet(() -> "true".equals(System.getenv("CI")) ? fail(why) : abort(why));
  }
}
