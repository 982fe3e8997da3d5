package dev.layover.restore;

import dev.layover.connector.Rejection;
import dev.layover.connector.Session;
import dev.layover.restore.plan.Outgoing;
import dev.layover.staging.Entry;
import dev.layover.staging.Result;
import java.util.List;

/** What a pass does to each chunk of rows. Safe for any thread. */
interface Operation<R extends Outgoing> {
  Entry.Action action();

  /** Whether chunks must go one at a time. */
  default boolean isSerial() {
    return false;
  }

  /** Does what needs no destination. A chunk that is tried again is prepared again. */
  Attempt prepare(List<R> rows);

  /** The result of a row whose transaction the destination refused as a whole. */
  Result rejected(R row, Rejection why);

  /** One try at one chunk, in one transaction, which the caller ends. */
  interface Attempt {
    /** The part that has to happen in the chunks' order. */
    default void start(Session session) {}

    /** One result for each row, in order. */
    List<Result> write(Session session);
  }
}
