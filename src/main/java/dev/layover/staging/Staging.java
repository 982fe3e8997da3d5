package dev.layover.staging;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.layover.project.Project;
import dev.layover.run.Progress;
import dev.layover.run.RefusedException;
import dev.layover.spi.Connectors;
import dev.layover.spi.Endpoint;
import dev.layover.sql.Poolers;
import dev.layover.sql.PostgresLogin;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.staging.embedded.EmbeddedServer;
import dev.layover.staging.ledger.StagingConnections;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.ServerUrl;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * The staging database of one project, started and migrated to the current format. Thread-safe,
 * except for the connection that {@link #sql} returns.
 */
public final class Staging implements StagingConnections, AutoCloseable {
  /**
   * Settings for Layover's own sessions. Sorts are fastest in runs that fit the processor's cache,
   * so work_mem is small, while hash tables get much more.
   */
  private static final String OWN_SESSION =
      "set layover.writing = on; set search_path = stage, public, layover; set jit = off; set work_mem = '24MB'; set hash_mem_multiplier = 12; set temp_buffers = '128MB'";

  private static final Duration RECONNECT_DELAY = Duration.ofMillis(250);
  private static final int POOL_SIZE = 8;
  private static final Duration LONGEST_RECOVERY = Duration.ofMinutes(10);

  private final PostgresLogin login;
  private final Sql sql;
  private final Ownership ownership;
  private @Nullable HikariDataSource pool;

  private Staging(Project project, PostgresLogin login) {
    this.login = login;
    sql = new Sql(login.connectShared());
    if (project.staging() != null && Poolers.sharesSessions(sql, login)) {
      sql.close();
      throw new RefusedException(
          "Staging (\""
              + project.staging()
              + "\") is behind a connection pooler, which shares its sessions among clients. Layover keeps locks and temporary tables in them.\n"
              + "Give it the host and port of the server itself, or remove \"staging:\" to use the embedded server.");
    }
    try {
      sql.execute(PostgresLogin.SETTINGS);
      withOwnSettings(sql);
    } catch (SqlFailure e) {
      sql.close();
      throw e.is("42704")
          ? new RefusedException(
              "Staging must be PostgreSQL 14 or later.\nName another, or remove \"staging:\" to use the embedded server.",
              e)
          : e;
    }
    ownership = new Ownership(sql, project);
  }

  /** Opens a project's staging database, and refuses one that belongs to another project. */
  public static Staging open(Project project, Progress progress) {
    Staging staging = connectWhenReady(project, progress);
    try {
      staging.ownership.require();
      Migrations.apply(staging.sql, staging.login.dataSource());
      staging.ownership.refresh();
      staging.clearStampsIfMoved();
      return staging;
    } catch (RuntimeException e) {
      staging.close();
      throw e;
    }
  }

  /**
   * Opens a project's staging, and returns a source of connections to it for a process that
   * outlives the server. It starts a stopped server again, but never makes one anew after a purge.
   */
  public static DataSource lastingSource(Project project, Progress progress) {
    open(project, progress).close();
    return new PGSimpleDataSource() {
      private static final long serialVersionUID = 1;

      @Override
      public Connection getConnection() throws SQLException {
        if (project.staging() == null && !embeddedServerOf(project).exists()) {
          throw new SQLException("Staging has been removed.");
        }
        return login(project, progress).open();
      }
    };
  }

  /** Returns whether a project's staging is an embedded server that is not running. */
  public static boolean isStopped(Project project) {
    EmbeddedServer server = embeddedServerOf(project);
    return project.staging() == null && !(server.exists() && server.isRunning());
  }

  /** It does not make the work folder, as {@link Project#workFolder} would. */
  private static EmbeddedServer embeddedServerOf(Project project) {
    return new EmbeddedServer(project.folder().resolve(Project.WORK_FOLDER));
  }

  /** The format of the staging databases that this version makes. */
  public static int format() {
    return Migrations.FORMAT;
  }

  /** Makes a project the owner of its staging database, whoever owned it before. */
  public static void adopt(Project project, Progress progress) {
    try (Staging staging = connectWhenReady(project, progress)) {
      Migrations.apply(staging.sql, staging.login.dataSource());
      if (WriteLock.isHeld(staging.sql)) {
        throw new RefusedException(
            "A Layover command is writing to this staging database. Wait for it to finish.");
      }
      staging.ownership.take();
    }
  }

  /**
   * Gives an owner to a database of format 1, which recorded none. It goes to the project whose
   * sources its rows came from, and any other project is refused.
   */
  public static void settleOwner(Project project, Connectors connectors, Progress progress) {
    if (project.staging() == null) {
      return;
    }
    try (Staging staging = connectWhenReady(project, progress)) {
      if (!staging.ownership.isUnrecorded()) {
        return;
      }
      switch (SourceEvidence.of(staging.sql, project, connectors)) {
        case OTHER ->
            throw staging.ownership.refusal(
                "holds rows that were read from other sources than this project's");
        case NONE ->
            progress.note(
                "The source cannot be reached, so Layover cannot tell whether staging is this project's. If it is, say so once with: layover db adopt");
        case SAME -> {
          Migrations.apply(staging.sql, staging.login.dataSource());
          staging.ownership.take();
        }
      }
    }
  }

  Ownership ownership() {
    return ownership;
  }

  @Override
  public Sql sql() {
    return sql;
  }

  /** Restores the settings of the command's connection after a user's SQL has run on it. */
  public void resetSession() {
    sql.execute(
        PostgresLogin.SETTINGS
            + "; set layover.writing = on; set search_path = stage, public, layover");
  }

  @Override
  public Sql connect() {
    return withOwnSettings(connectAsUser());
  }

  /** Opens a new connection on which edits count as made by hand. */
  public Sql connectAsUser() {
    try {
      Sql user = new Sql(login.open());
      user.execute("set search_path = stage, public");
      return user;
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }

  @Override
  public <T> T borrow(Function<Sql, T> work) {
    try (Sql borrowed = new Sql(pool().getConnection())) {
      return work.apply(borrowed);
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }

  /** Returns a URL for psql, including the password. */
  public String url() {
    ServerUrl url = login.url();
    Map<String, String> options = new LinkedHashMap<>(url.options());
    // psql refuses an option that only the JDBC driver knows.
    options.keySet().retainAll(Set.of("sslmode", "sslcert", "sslkey", "sslrootcert", "options"));
    options.remove("sslmode", "disable");
    return new ServerUrl(
            "postgresql", url.user(), url.password(), url.hosts(), url.database(), options)
        .inFull();
  }

  @Override
  public synchronized void close() {
    sql.close();
    if (pool != null) {
      pool.close();
    }
  }

  /**
   * Clears all row stamps if the database has been restored into another server. There a stamp
   * could by chance equal the id of the transaction that loaded or edits its row, and so hide an
   * edit.
   */
  private void clearStampsIfMoved() {
    HomeStore home = new HomeStore(sql);
    if (home.isAnotherServer()) {
      sql.transaction(
          () -> {
            if (home.moveToThisServer()) {
              StagedTable.all(sql)
                  .values()
                  .forEach(
                      table ->
                          sql.execute(
                              "update "
                                  + table.stage()
                                  + " set row_stamp = null where row_stamp is not null"));
            }
          });
    }
  }

  /**
   * Connects, and retries while the server is recovering from a crash, such as one caused by a full
   * disk.
   */
  private static Staging connectWhenReady(Project project, Progress progress) {
    // The embedded server may have just exited, in which case the next attempt starts it again.
    RetryPolicy<Staging> restart =
        RetryPolicy.<Staging>builder()
            .handleIf(failure -> project.staging() == null && sqlStateOf(failure).startsWith("08"))
            .withMaxRetries(2)
            .withDelay(RECONNECT_DELAY)
            .build();
    RetryPolicy<Staging> recovery =
        RetryPolicy.<Staging>builder()
            .handleIf(failure -> sqlStateOf(failure).equals("57P03"))
            .withMaxRetries(-1)
            .withMaxDuration(LONGEST_RECOVERY)
            .withDelay(RECONNECT_DELAY)
            .onRetry(
                retry -> {
                  if (retry.getAttemptCount() == 5) {
                    progress.note("Waiting for staging to recover from a crash.");
                  }
                })
            .build();
    return Failsafe.with(List.of(restart, recovery))
        .get(() -> new Staging(project, login(project, progress)));
  }

  /** Returns the SQLSTATE of a refused connection, or an empty string for any other failure. */
  private static String sqlStateOf(Throwable failure) {
    return failure instanceof RefusedException && failure.getCause() instanceof SQLException cause
        ? String.valueOf(cause.getSQLState())
        : "";
  }

  private static PostgresLogin login(Project project, Progress progress) {
    if (project.staging() == null) {
      return new EmbeddedServer(project.workFolder()).start(progress::note);
    }
    Endpoint endpoint = project.endpoint(project.staging());
    if (!PostgresLogin.accepts(endpoint.url())) {
      throw requireNonNull(project.connections().get(endpoint.name()))
          .location()
          .refuse(
              "staging must be PostgreSQL. Give \""
                  + endpoint.name()
                  + "\" a postgresql:// URL, or remove \"staging:\" to use the embedded server.");
    }
    return new PostgresLogin(endpoint.name(), endpoint.url(), endpoint.user(), endpoint.password());
  }

  private static Sql withOwnSettings(Sql connection) {
    connection.execute(OWN_SESSION);
    return connection;
  }

  private synchronized HikariDataSource pool() {
    if (pool == null) {
      HikariConfig config = new HikariConfig();
      config.setPoolName("staging");
      config.setDataSource(login.dataSource());
      config.setConnectionInitSql(OWN_SESSION);
      config.setMaximumPoolSize(POOL_SIZE);
      config.setMinimumIdle(0);
      config.setConnectionTimeout(15_000);
      config.setInitializationFailTimeout(-1);
      pool = new HikariDataSource(config);
    }
    return pool;
  }
}
