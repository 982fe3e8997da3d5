package dev.layover.connector;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;

/**
 * One thread's line to a destination. Writes join a transaction, which lasts until {@link #commit}
 * or {@link #rollback}; without {@link Destination#hasTransactions}, each takes effect at once
 * instead.
 *
 * <p>Any method may throw an {@link UnavailableException}, when the chunk is worth trying again
 * whole on a new session, or a {@link RejectedException}, when the whole transaction is lost to bad
 * data.
 */
public interface Session extends RecordAccess, AutoCloseable {
  /** What {@link #fateOf} needs to know the open transaction by. */
  String receipt();

  /** Runs now the triggers and checks that wait for the commit. */
  default void runDeferred() {}

  void commit();

  void rollback();

  /** What became of a transaction of an earlier session. Waits for it if it is still ending. */
  Fate fateOf(String receipt);

  /** What came of creating a record whose reply was lost; empty if surely nothing. */
  default Optional<Outcome> settle(Table table, JsonNode claim, Loss loss) {
    throw new UnsupportedOperationException("A transaction has no claims");
  }

  @Override
  void close();

  /** The end of a transaction. */
  enum Fate {
    COMMITTED,
    ROLLED_BACK,
    /** The system keeps no account; only the records themselves can tell. */
    UNKNOWN,
    /** Not even they can. */
    UNKNOWABLE
  }
}
