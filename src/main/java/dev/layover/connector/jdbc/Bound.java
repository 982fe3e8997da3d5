package dev.layover.connector.jdbc;

import dev.layover.postgres.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A statement being written, with the values that go with its markers. */
public final class Bound {
  private final StringBuilder text = new StringBuilder();
  private final List<@Nullable Object> values = new ArrayList<>();

  public Bound(String start) {
    text.append(start);
  }

  public Bound add(String more) {
    text.append(more);
    return this;
  }

  public Bound add(String withMarker, @Nullable Object value) {
    values.add(value);
    return add(withMarker);
  }

  public Bound add(Bound more) {
    values.addAll(more.values);
    return add(more.text());
  }

  /** Adds the values of markers that are in the text already. */
  public Bound with(List<? extends @Nullable Object> more) {
    values.addAll(more);
    return this;
  }

  /** Adds what the action adds for each position, with a separator between. */
  public Bound each(int size, String separator, IntConsumer action) {
    for (int i = 0; i < size; i++) {
      add(i == 0 ? "" : separator);
      action.accept(i);
    }
    return this;
  }

  public String text() {
    return text.toString();
  }

  public List<@Nullable Object> values() {
    return values;
  }

  public <T> List<T> list(Sql sql, Sql.RowReader<T> reader) {
    return sql.list(text(), reader, values.toArray());
  }
}
