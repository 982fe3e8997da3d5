package dev.layover.web.screen;

import static dev.layover.text.Messages.count;

import dev.layover.api.callback.SqlListener;
import dev.layover.api.result.ResultRows;
import dev.layover.api.result.StatementResult;
import dev.layover.run.RefusedException;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the start of what each statement of a script gives, and lets another thread cancel the
 * script.
 */
final class SqlResults implements SqlListener {
  private static final int MOST_ROWS = 1_000;
  private static final int MOST_CHARACTERS = 2_000;
  private static final int MOST_STATEMENTS_WITH_ROWS = 20;

  /** A query's first rows, or else a message. */
  record Result(
      String message,
      List<String> columns,
      List<Boolean> numeric,
      List<List<@Nullable String>> rows) {}

  private final List<Result> results = new ArrayList<>();
  private final @Nullable Consumer<ResultRows> exporter;
  private volatile Runnable cancelStatement = () -> {};
  private volatile boolean isCancelled;

  /** With an exporter, that gets all the rows of the last statement. */
  SqlResults(@Nullable Consumer<ResultRows> exporter) {
    this.exporter = exporter;
  }

  List<Result> all() {
    return results;
  }

  void cancel() {
    isCancelled = true;
    cancelStatement.run();
  }

  @Override
  public void started(Runnable cancel) {
    cancelStatement = cancel;
  }

  @Override
  public void notice(String text) {
    say(text);
  }

  @Override
  public void rows(ResultRows rows, boolean isLast) {
    if (exporter != null && isLast) {
      exporter.accept(rows);
    } else {
      keep(rows);
    }
  }

  @Override
  public void done(StatementResult result, boolean isLast) {
    if (!result.controlsTransaction()) {
      say(result.rows() == null ? "Done" : count(result.rows(), "row") + " changed");
    }
    if (exporter != null && isLast) {
      throw new RefusedException("The last statement gives no rows to export. End with a SELECT.");
    }
  }

  private void keep(ResultRows rows) {
    List<List<@Nullable String>> kept = new ArrayList<>();
    int most =
        results.stream().filter(result -> !result.columns().isEmpty()).count()
                < MOST_STATEMENTS_WITH_ROWS
            ? MOST_ROWS
            : 10;
    boolean hasMore = rows.next();
    for (; hasMore && kept.size() < most; hasMore = rows.next()) {
      List<@Nullable String> row = new ArrayList<>();
      IntStream.range(0, rows.names().size())
          .forEach(i -> row.add(StringUtils.abbreviate(rows.value(i), "…", MOST_CHARACTERS)));
      kept.add(row);
    }
    results.add(
        new Result(
            hasMore
                ? "The first " + count(kept.size(), "row") + ". Export them to get them all."
                : count(kept.size(), "row"),
            rows.names(),
            rows.kinds().stream().map(ValueKind::isNumber).toList(),
            kept));
  }

  private void say(String message) {
    results.add(new Result(message, List.of(), List.of(), List.of()));
  }

  @Override
  public void checkCancelled() {
    if (isCancelled) {
      throw new RefusedException(
          "Cancelled. Whatever the script had not committed was rolled back.");
    }
  }
}
