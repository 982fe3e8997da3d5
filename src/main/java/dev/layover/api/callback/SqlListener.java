package dev.layover.api.callback;

import dev.layover.api.result.ResultRows;
import dev.layover.api.result.StatementResult;

/**
 * Is told what each statement of a script gives, as it runs. A method may throw to stop the script.
 */
public interface SqlListener {
  /**
   * The script is about to run. Any thread may call {@code cancel} to fail the statement that is
   * running.
   */
  default void started(Runnable cancel) {}

  /**
   * Is called before each statement, the last commit too, and between rows that were left unread.
   */
  default void checkCancelled() {}

  /** A notice or warning from the database. */
  void notice(String text);

  /**
   * A query's rows, which can be read only until this returns. Those that it leaves unread are
   * computed only if that could change what the script does.
   */
  void rows(ResultRows rows, boolean isLast);

  /** A statement that gives no rows has run. */
  void done(StatementResult result, boolean isLast);
}
