package dev.layover.connector.jdbc.postgres;

import static dev.layover.postgres.Quoting.quote;
import static dev.layover.postgres.Quoting.quoted;
import static java.util.stream.Collectors.joining;

import dev.layover.connector.Catalog;
import dev.layover.connector.Column;
import dev.layover.connector.Extract;
import dev.layover.connector.Source;
import dev.layover.connector.Table;
import dev.layover.connector.UnavailableException;
import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.postgres.SqlScript;
import dev.layover.run.RefusedException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.postgresql.jdbc.PgResultSet;

/** Reads PostgreSQL with COPY, in one read-only snapshot. */
final class PostgresSource implements Source {
  private final Sql sql;
  private final PostgresCatalog catalog;

  PostgresSource(Sql sql) {
    this.sql = sql;
    // With row security off, a policy that would hide rows is an error instead of a short backup.
    sql.execute("set row_security = off; set synchronize_seqscans = off");
    sql.execute("begin isolation level repeatable read read only");
    catalog = new PostgresCatalog(sql);
  }

  @Override
  public Catalog catalog() {
    return catalog.catalog();
  }

  @Override
  public Extract extract(Table table) {
    long rows =
        sql.number(
            "select coalesce(sum(greatest(reltuples, 0)), 0)::bigint from pg_class where relkind <> 'p' and (oid = ?::oid or pg_partition_root(oid) = ?::oid)",
            catalog.oid(table),
            catalog.oid(table));
    return copy(table.columns(), table.columnNames(), catalog.ownRows(table), rows);
  }

  @Override
  public Extract extract(String query) {
    List<SqlScript.Part> statements = SqlScript.split(query);
    if (statements.size() != 1) {
      throw new RefusedException("it must be one SELECT statement.");
    }
    String subquery = "(" + statements.get(0).text() + "\n) q";
    List<Column> columns = refusing(() -> sql.with(connection -> describe(connection, subquery)));
    // A query's names may repeat, so its columns are read by position.
    List<String> aliases = IntStream.range(0, columns.size()).mapToObj(i -> "c" + i).toList();
    return copy(columns, aliases, subquery + "(" + quoted(aliases) + ")", 0);
  }

  @Override
  public void close() {
    sql.close();
  }

  private List<Column> describe(Connection connection, String subquery) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      try (ResultSet none = statement.executeQuery("select * from " + subquery + " limit 0")) {
        ResultSetMetaData meta = none.getMetaData();
        List<Column> columns = new ArrayList<>();
        for (int i = 1; i <= meta.getColumnCount(); i++) {
          long oid = Integer.toUnsignedLong(none.unwrap(PgResultSet.class).getColumnOID(i));
          columns.add(
              new Column(
                  meta.getColumnLabel(i),
                  catalog.types().describe(oid, -1, meta.getColumnTypeName(i)),
                  true,
                  Column.Filled.NEVER,
                  false));
        }
        return columns;
      }
    }
  }

  private Extract copy(List<Column> columns, List<String> names, String from, long rows) {
    String values =
        IntStream.range(0, columns.size())
            .mapToObj(i -> quote(names.get(i)) + PostgresTypes.moneyAsNumber(columns.get(i).type()))
            .collect(joining(", "));
    String query = "select " + values + " from " + from;
    // This also takes the lock that keeps the table from being truncated or altered under the
    // snapshot.
    refusing(() -> sql.execute(query + " limit 0"));
    return new Extract(
        columns,
        rows,
        receiver -> {
          try {
            sql.copyOut(query, receiver);
          } catch (SqlFailure e) {
            // Class 25 is a query that tried to write.
            throw ServerErrors.isPassing(e.reason()) && !e.is("25")
                ? new UnavailableException(ServerErrors.sentence(e.reason()), e)
                : new RefusedException(ServerErrors.sentence(e.reason()), e);
          }
        });
  }

  private static <T> T refusing(Supplier<T> work) {
    try {
      return work.get();
    } catch (SqlFailure e) {
      throw new RefusedException(ServerErrors.inFull(e.reason()), e);
    }
  }
}
