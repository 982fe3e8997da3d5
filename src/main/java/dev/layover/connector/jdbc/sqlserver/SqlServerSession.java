package dev.layover.connector.jdbc.sqlserver;

import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.Column;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Rejection;
import dev.layover.connector.Target;
import dev.layover.connector.UnavailableException;
import dev.layover.connector.jdbc.Bound;
import dev.layover.connector.jdbc.DialectSession;
import dev.layover.postgres.Sql;
import dev.layover.run.StoppedException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A transaction at a time in SQL Server. */
final class SqlServerSession extends DialectSession {

  /**
   * Conversions, overflows, constraints, truncation, XML, and a trigger that rolled back. Users'
   * own errors start at 50000.
   */
  private static final Set<Integer> OF_A_ROW =
      Set.of(
          220, 232, 241, 242, 244, 245, 248, 511, 515, 547, 550, 1946, 2601, 2627, 2628, 3609, 3616,
          6522, 8102, 8114, 8115, 8134, 8152, 8169, 13609);

  private static final Pattern VALUE =
      Pattern.compile(
          "(?s)(.*?)\\.? (?:The duplicate key value is \\((.*)\\)|Truncated value: '(.*)')\\.");

  private final SqlServerDialect dialect;
  private final Predicate<Target> keepsIdentity;

  SqlServerSession(Sql sql, SqlServerDialect dialect, Predicate<Target> keepsIdentity) {
    super(sql, dialect);
    this.dialect = dialect;
    this.keepsIdentity = keepsIdentity;
  }

  /** Its SQLSTATEs say little, so a row's code is the error's number. */
  static RuntimeException meaning(SQLException failure) {
    int number = failure.getErrorCode();
    String message = String.valueOf(failure.getMessage());
    if (new SqlServerDialect().isPassing(failure)) {
      return new UnavailableException(message, failure);
    }
    if (!OF_A_ROW.contains(number) && number < 50_000 && number / 100 != 94) {
      return new StoppedException(
          "The destination refuses every write of this kind: " + message, failure);
    }
    Matcher value = VALUE.matcher(message);
    return new RejectedException(
        new Rejection(
            Integer.toString(number),
            value.matches()
                ? value.group(1)
                    + ": \""
                    + requireNonNullElse(value.group(2), value.group(3))
                    + "\""
                : message));
  }

  @Override
  protected String beginStatement() {
    return "begin transaction";
  }

  @Override
  protected Savepoints savepoints() {
    return new Savepoints("save transaction piece", "rollback transaction piece", null);
  }

  @Override
  protected RuntimeException classify(SQLException failure) {
    return meaning(failure);
  }

  @Override
  protected List<List<String>> insertAll(Target target, List<List<@Nullable Object>> rows) {
    List<List<String>> keys = new ArrayList<>(Collections.nCopies(rows.size(), List.of()));
    // It lapses at once if it is set within a prepared statement, and only one table may have it.
    String setting =
        keepsIdentity.test(target) ? "set identity_insert " + dialect.name(target.table()) : null;
    Optional.ofNullable(setting).ifPresent(text -> sql.execute(text + " on"));
    try {
      SqlServerInserts.of(target, rows)
          .forEach(
              statement ->
                  sql.with(connection -> run(connection, statement, unsentKey(target), keys)));
    } finally {
      Optional.ofNullable(setting).ifPresent(text -> sql.execute(text + " off"));
    }
    return keys;
  }

  /** Triggers may send results of their own, and an error shows only when its result is reached. */
  private boolean run(
      Connection connection, Bound merge, List<Column> unsent, List<List<String>> keys)
      throws SQLException {
    try (PreparedStatement statement = Sql.prepare(connection, merge.text(), merge.values())) {
      for (boolean hasRows = statement.execute();
          hasRows || statement.getUpdateCount() >= 0;
          hasRows = statement.getMoreResults()) {
        ResultSet row = hasRows ? statement.getResultSet() : null;
        while (row != null && row.getMetaData().getColumnLabel(1).equals("n") && row.next()) {
          int position = row.getInt(1);
          List<String> key = new ArrayList<>();
          for (int i = 0; i < unsent.size(); i++) {
            Optional.ofNullable(dialect.getter(unsent.get(i)).get(row, i + 2)).ifPresent(key::add);
          }
          keys.set(position, key);
        }
      }
      return true;
    }
  }
}
