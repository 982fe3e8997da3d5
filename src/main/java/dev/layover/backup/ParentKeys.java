package dev.layover.backup;

import dev.layover.connector.Parents;
import dev.layover.postgres.Sql;
import dev.layover.staging.Shape;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a table's parents, in a temporary table. Safe for any thread.
 *
 * @param isPartial whether the project leaves some of the source's parents out
 */
record ParentKeys(Sql sql, String relation, Shape.Part key, boolean isPartial) implements Parents {
  private static final int PAGE = 50;

  @Override
  public void eachPage(Consumer<List<List<String>>> receiver) {
    for (long done = 0; ; done += PAGE) {
      List<List<String>> page;
      synchronized (sql) {
        page =
            sql.list(
                "select parts from " + relation + " where n > ? order by n limit " + PAGE,
                row -> Sql.strings(row, "parts"),
                done);
      }
      if (page.isEmpty()) {
        return;
      }
      receiver.accept(page);
    }
  }

  boolean has(@Nullable String value) {
    synchronized (sql) {
      return sql.exists(
          "select from "
              + relation
              + " where lower(btrim(parts[cardinality(parts)])) = lower(btrim(?))",
          value);
    }
  }
}
