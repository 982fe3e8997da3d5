package dev.layover.cli;

import dev.layover.connector.Kind;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query's rows as text, read as they come. */
final class ResultRows {
  final List<String> names = new ArrayList<>();
  final List<Kind> kinds = new ArrayList<>();
  private final ResultSet rows;
  private long read;

  ResultRows(ResultSet rows) throws SQLException {
    this.rows = rows;
    ResultSetMetaData meta = rows.getMetaData();
    for (int i = 1; i <= meta.getColumnCount(); i++) {
      names.add(meta.getColumnLabel(i));
      kinds.add(
          meta.getColumnTypeName(i).endsWith("serial")
              ? Kind.INTEGER
              : Kind.ofStaged(meta.getColumnTypeName(i)));
    }
  }

  boolean next() throws SQLException {
    boolean more = rows.next();
    read += more ? 1 : 0;
    return more;
  }

  /** Of the current row, counted from 0. */
  @Nullable String value(int column) throws SQLException {
    return rows.getString(column + 1);
  }

  /** Whether the column is of numbers, and this value of it is neither NaN nor infinite. */
  boolean isNumber(int column, String value) {
    return kinds.get(column).isNumber() && Character.isDigit(value.charAt(value.length() - 1));
  }

  long read() {
    return read;
  }
}
