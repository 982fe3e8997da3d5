package dev.layover.connector.jdbc.sqlserver;

import static java.util.stream.Collectors.joining;

import dev.layover.connector.Column;
import dev.layover.connector.Kind;
import dev.layover.connector.Target;
import dev.layover.connector.jdbc.Bound;
import dev.layover.connector.jdbc.DialectSession;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the statements that insert rows and say which got which key. Only MERGE can output a
 * column of its source, and only OUTPUT INTO is allowed on a table with triggers.
 */
final class SqlServerInserts {
  /** Of the 2,100 that a request may have, the driver takes a few. */
  private static final int MOST_PARAMETERS = 2_000;

  private static final int MOST_ROWS = 1_000;

  private SqlServerInserts() {}

  /**
   * Each statement ends by selecting, for each of its rows, its position among all and its unsent
   * key columns.
   */
  static List<Bound> of(Target target, List<List<@Nullable Object>> rows) {
    int size = Math.max(1, Math.min(MOST_ROWS, MOST_PARAMETERS / (target.fields().size() + 1)));
    List<Bound> statements = new ArrayList<>();
    for (int from = 0; from < rows.size(); from += size) {
      statements.add(merge(target, rows.subList(from, Math.min(rows.size(), from + size)), from));
    }
    return statements;
  }

  private static Bound merge(Target target, List<List<@Nullable Object>> rows, int first) {
    SqlServerDialect dialect = new SqlServerDialect();
    List<Column> unsent = DialectSession.unsentKey(target);
    List<Column> columns = target.fields().stream().map(Target.Field::column).toList();
    String markers =
        columns.stream().map(column -> ", " + typed(dialect, column)).collect(joining());
    Bound statement =
        new Bound(
            "declare @keys table (n int"
                + each(unsent, (column, i) -> ", k" + i + " " + column.type().declared())
                + "); merge "
                + dialect.name(target.table())
                + " t using (values ");
    statement.each(
        rows.size(), ", ", i -> statement.add("(?" + markers + ")", first + i).with(rows.get(i)));
    return statement.add(
        ") s (n"
            + each(columns, (column, i) -> ", c" + i)
            + ") on 1 = 0 when not matched then insert "
            + (columns.isEmpty()
                ? "default values"
                : "("
                    + each(columns, (column, i) -> ", " + dialect.quote(column.name())).substring(2)
                    + ") values ("
                    + each(columns, (column, i) -> ", s.c" + i).substring(2)
                    + ")")
            + " output s.n"
            + each(unsent, (column, i) -> ", inserted." + dialect.quote(column.name()))
            + " into @keys; select * from @keys;");
  }

  /**
   * A column of VALUES takes one type from all its rows. A text has no length yet: a cast would cut
   * it.
   */
  private static String typed(SqlServerDialect dialect, Column column) {
    String marker = dialect.marker(column);
    return !marker.equals("?")
        ? marker
        : "cast(? as "
            + (column.type().kind() == Kind.TEXT
                ? (column.type().base().equals("sql_variant") ? "nvarchar(4000)" : "nvarchar(max)")
                : column.type().declared())
            + ")";
  }

  private static String each(List<Column> columns, BiFunction<Column, Integer, String> text) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> text.apply(columns.get(i), i))
        .collect(joining());
  }
}
