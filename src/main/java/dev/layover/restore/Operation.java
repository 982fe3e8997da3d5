package dev.layover.restore;

import dev.layover.connector.Session;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.staging.Entry;
import dev.layover.staging.Result;
import java.util.List;

/** What a pass does to each chunk of rows. Safe for any thread. */
interface Operation {
  Entry.Action action();

  /** Does what needs no destination. A chunk that is tried again is prepared again. */
  Attempt prepare(List<PlannedRow> rows);

  /** One try at one chunk, in one transaction, which the caller ends. */
  interface Attempt {
    /** The part that has to happen in the chunks' order. */
    default void start(Session session) {}

    /** One result for each row, in order. */
    List<Result> write(Session session);
  }
}
