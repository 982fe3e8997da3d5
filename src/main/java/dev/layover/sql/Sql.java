package dev.layover.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A thin wrapper around one JDBC connection. Its methods throw {@link SqlFailure} instead of {@link
 * SQLException}. Not thread-safe.
 */
public final class Sql implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Sql.class);
  private final Connection connection;
  private final @Nullable String localSettings;
  private @Nullable DSLContext dsl;

  /** Maps the current row of a result set to a value. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Work that needs the JDBC connection itself. */
  public interface Work<T> {
    T on(Connection connection) throws SQLException;
  }

  public Sql(Connection connection) {
    this(connection, null);
  }

  /**
   * Wraps a connection on which every transaction starts with the given statements. Outside {@link
   * #inTransaction}, each {@link #execute} or query gets a transaction of its own.
   */
  public Sql(Connection connection, @Nullable String localSettings) {
    this.connection = connection;
    this.localSettings = localSettings;
  }

  /**
   * Returns jOOQ on this connection, joining any open transaction. It is for staging's connections
   * only, as it does not apply the local settings.
   */
  public DSLContext dsl() {
    if (dsl == null) {
      dsl = JooqContexts.on(connection);
    }
    return dsl;
  }

  public <T> T with(Work<T> work) {
    try {
      return work.on(connection);
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }

  /**
   * Runs statements and returns how many rows the first one changed. {@code ?} is a parameter only
   * if values are given.
   */
  public long execute(String statement, @Nullable Object... values) {
    if (lacksSettings()) {
      return inTransaction(() -> execute(statement, values));
    }
    try (Statement running = run(statement, values)) {
      return Math.max(0, running.getUpdateCount());
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }

  public <T> List<T> list(String query, RowReader<T> reader, @Nullable Object... values) {
    if (lacksSettings()) {
      return inTransaction(() -> list(query, reader, values));
    }
    try (Statement running = run(query, values);
        ResultSet rows = running.getResultSet()) {
      return rows(rows, reader);
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }

  public static <T> List<T> rows(ResultSet rows, RowReader<T> reader) throws SQLException {
    List<T> values = new ArrayList<>();
    while (rows.next()) {
      values.add(reader.read(rows));
    }
    return values;
  }

  /** Returns the first column of each row. */
  public List<String> texts(String query, @Nullable Object... values) {
    return list(query, row -> row.getString(1), values);
  }

  /** Returns the first column of the first row. Empty if that is null or there is no row. */
  public Optional<String> text(String query, @Nullable Object... values) {
    return texts(query, values).stream().limit(1).filter(Objects::nonNull).findFirst();
  }

  public long number(String query, @Nullable Object... values) {
    return list(query, row -> row.getLong(1), values).get(0);
  }

  /** Returns whether the query has any row. */
  public boolean exists(String query, @Nullable Object... values) {
    return list("select exists (" + query + "\n)", row -> row.getBoolean(1), values).get(0);
  }

  /**
   * Streams a query's rows in COPY's text format, line ends included. If the receiver throws or
   * memory runs out, the connection is closed, because it cannot be used in the middle of a stream.
   */
  public void copyOut(String query, Consumer<byte[]> receiver) {
    try {
      CopyOut copy =
          connection
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyOut("copy (" + query + "\n) to stdout");
      try {
        for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
          receiver.accept(line);
        }
      } catch (RuntimeException | Error e) {
        connection.abort(Runnable::run);
        throw e;
      }
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }

  /**
   * Runs work in a transaction, which is rolled back if the work throws. Joins the current
   * transaction if there is one.
   */
  public <T> T inTransaction(Supplier<T> work) {
    if (!with(Connection::getAutoCommit)) {
      return work.get();
    }
    setAutoCommit(false);
    T result;
    try {
      if (localSettings != null) {
        execute(localSettings);
      }
      result = work.get();
      commit();
    } catch (RuntimeException | Error e) {
      try {
        connection.rollback();
        connection.setAutoCommit(true);
      } catch (SQLException broken) {
        e.addSuppressed(broken);
      }
      throw e;
    }
    setAutoCommit(true);
    return result;
  }

  /**
   * Like {@link #inTransaction}, but inside a transaction a failed statement rolls back only this
   * work.
   */
  public <T> T withSavepoint(Supplier<T> work) {
    if (with(Connection::getAutoCommit)) {
      return inTransaction(work);
    }
    execute("savepoint layover_work");
    try {
      T result = work.get();
      execute("release savepoint layover_work");
      return result;
    } catch (SqlFailure e) {
      execute("rollback to savepoint layover_work; release savepoint layover_work");
      throw e;
    }
  }

  /**
   * Runs work under a savepoint with one planner method, such as {@code nestloop}, turned off. Use
   * it where stale statistics would lead to a slow plan.
   */
  public <T> T withoutPlannerMethod(String plan, Supplier<T> work) {
    return withSavepoint(
        () -> {
          execute("set local enable_" + plan + " = off");
          T result = work.get();
          execute("set local enable_" + plan + " = default");
          return result;
        });
  }

  /** Runs work in a transaction, and rolls that back afterwards if {@code rollBack} is true. */
  public <T> T inTransaction(boolean rollBack, Supplier<T> work) {
    return inTransaction(
        () -> {
          T result = work.get();
          if (rollBack) {
            rollback();
          }
          return result;
        });
  }

  public void transaction(Runnable work) {
    inTransaction(
        () -> {
          work.run();
          return true;
        });
  }

  /** Returns whether a PostgreSQL session has a transaction open, whoever began it. */
  public boolean isInTransaction() {
    return with(
        open -> open.unwrap(BaseConnection.class).getTransactionState() != TransactionState.IDLE);
  }

  public void setAutoCommit(boolean on) {
    with(
        open -> {
          open.setAutoCommit(on);
          return true;
        });
  }

  /** Fails the statement that a PostgreSQL session is running, if any. Any thread may call it. */
  public void cancel() {
    try {
      connection.unwrap(PGConnection.class).cancelQuery();
    } catch (SQLException e) {
      LOG.debug("There is nothing to cancel", e);
    }
  }

  public void commit() {
    with(
        open -> {
          open.commit();
          return true;
        });
  }

  public void rollback() {
    with(
        open -> {
          open.rollback();
          return true;
        });
  }

  /** Prepares a statement and binds its values. The caller runs and closes it. */
  public static PreparedStatement prepare(
      Connection connection, String text, List<? extends @Nullable Object> values)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(text);
    try {
      for (int i = 0; i < values.size(); i++) {
        statement.setObject(i + 1, values.get(i));
      }
      return statement;
    } catch (SQLException e) {
      statement.close();
      throw e;
    }
  }

  /** Reads a {@code text[]} column. Null becomes an empty list. */
  public static List<String> strings(ResultSet row, String column) throws SQLException {
    java.sql.Array array = row.getArray(column);
    return array == null ? List.of() : Arrays.asList((String[]) array.getArray());
  }

  /** Closes the connection and never throws, since a broken connection is closed already. */
  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      LOG.debug("Closing a connection failed", e);
    }
  }

  private boolean lacksSettings() {
    return localSettings != null && with(Connection::getAutoCommit);
  }

  private Statement run(String text, @Nullable Object[] values) throws SQLException {
    Statement statement =
        values.length == 0 ? connection.createStatement() : connection.prepareStatement(text);
    try {
      if (statement instanceof PreparedStatement prepared) {
        for (int i = 0; i < values.length; i++) {
          Object value = values[i];
          prepared.setObject(
              i + 1, value instanceof List<?> list ? list.toArray(new String[0]) : value);
        }
        prepared.execute();
      } else {
        statement.setEscapeProcessing(false);
        statement.execute(text);
      }
      return statement;
    } catch (SQLException e) {
      statement.close();
      throw e;
    }
  }
}
