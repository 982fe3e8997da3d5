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

  /** A notice or warning from the database. */
  void notice(String text);

  /**
   * A query's rows, which can be read only until this returns. The database computes no row that is
   * not read.
   */
  void rows(ResultRows rows, boolean isLast);

  /** A statement that gives no rows has run. */
  void done(StatementResult result, boolean isLast);
}
