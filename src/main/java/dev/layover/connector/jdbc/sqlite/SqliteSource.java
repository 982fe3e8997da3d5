package dev.layover.connector.jdbc.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.connector.Catalog;
import dev.layover.connector.Column;
import dev.layover.connector.ColumnType;
import dev.layover.connector.Extract;
import dev.layover.connector.Source;
import dev.layover.connector.Table;
import dev.layover.connector.UnavailableException;
import dev.layover.connector.jdbc.Jooq;
import dev.layover.postgres.CopyText;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.run.RefusedException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.postgresql.util.PSQLException;

/**
 * Reads SQLite in one transaction. Any column may hold any value, so the rows are read twice: first
 * to find the staging type that holds all of a column's values, then to stage them.
 */
final class SqliteSource implements Source {
  private final Sql sql;
  private final Catalog catalog;

  /** Looks at the current row. */
  private interface RowAction {
    void on(ResultSet row) throws SQLException;
  }

  SqliteSource(SqliteFile file) {
    sql = file.connect(true);
    sql.execute("begin");
    catalog = SqliteCatalog.read(sql);
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public Extract extract(Table table) {
    return survey(
        SqliteFile.DSL_CONTEXT
            .select(Jooq.fields(table.columnNames()))
            .from(Jooq.table(table))
            .getSQL(),
        table.columns());
  }

  @Override
  public Extract extract(String query) {
    List<Column> columns = new ArrayList<>();
    failing(
        () ->
            sql.with(
                connection -> {
                  try (PreparedStatement statement = connection.prepareStatement(query)) {
                    ResultSetMetaData meta = statement.getMetaData();
                    for (int i = 1; i <= meta.getColumnCount(); i++) {
                      columns.add(
                          new Column(
                              meta.getColumnLabel(i),
                              ColumnType.of(meta.getColumnTypeName(i), "any"),
                              true,
                              Column.Filled.NEVER,
                              false));
                    }
                    return columns;
                  }
                }));
    return survey(query, columns);
  }

  @Override
  public void close() {
    sql.close();
  }

  private Extract survey(String query, List<Column> declared) {
    boolean utf8 = sql.text("pragma encoding").orElseThrow().equals("UTF-8");
    List<SqliteColumnSurvey> surveys =
        declared.stream().map(column -> new SqliteColumnSurvey(column, utf8)).toList();
    long rows =
        scan(
            query,
            row -> {
              for (int i = 0; i < surveys.size(); i++) {
                surveys.get(i).see(row, i + 1);
              }
            });
    List<Column> columns = surveys.stream().map(SqliteColumnSurvey::column).toList();
    return new Extract(
        columns,
        rows,
        receiver ->
            scan(
                query,
                row -> {
                  String[] values = new String[columns.size()];
                  for (int i = 0; i < values.length; i++) {
                    values[i] = surveys.get(i).text(row, i + 1, columns.get(i).type().kind());
                  }
                  receiver.accept((CopyText.encode(values) + "\n").getBytes(UTF_8));
                }));
  }

  private long scan(String query, RowAction action) {
    return failing(
        () ->
            sql.with(
                connection -> {
                  try (PreparedStatement statement = connection.prepareStatement(query);
                      ResultSet row = statement.executeQuery()) {
                    long rows = 0;
                    for (; row.next(); rows++) {
                      action.on(row);
                    }
                    return rows;
                  }
                }));
  }

  private static <T> T failing(Supplier<T> work) {
    try {
      return work.get();
    } catch (SqlFailure e) {
      if (e.reason() instanceof PSQLException) {
        throw e;
      }
      String message = SqliteFile.message(e.reason()) + ".";
      throw SqliteFile.isPassing(e.reason())
          ? new UnavailableException(message, e)
          : new RefusedException(message, e);
    }
  }
}
