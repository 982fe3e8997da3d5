package dev.layover.connector;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thread's line to a destination. Writes join a transaction, which lasts until {@link #commit}
 * or {@link #rollback}.
 *
 * <p>Bad data is an outcome, never an exception, and there is one outcome for each item, in order.
 * Any method may throw an {@link UnavailableException}, when the chunk is worth trying again whole
 * on a new session, or a {@link RejectedException}, when the whole transaction is lost to bad data.
 */
public interface Session extends AutoCloseable {
  /**
   * Draws the records' keys ahead of {@link #create}, where that is possible, so that they rise in
   * order.
   */
  void reserve(List<NewRecord> records);

  List<Outcome> create(List<NewRecord> records);

  /**
   * The records as they are now; null for each that is not there.
   *
   * @param lock whether to keep others from changing them until the transaction ends
   */
  List<@Nullable Held> read(Table table, List<Held> known, boolean lock);

  List<Outcome> update(Target target, List<Change> changes);

  /** For each key, which has a value for each of the fields, up to two records that have it. */
  List<List<Held>> find(
      Table table, List<Target.Field> fields, boolean ignoreCase, List<List<String>> keys);

  /** Gives the named columns of each record the values that they have in its earlier JSON. */
  List<Outcome> putBack(Table table, List<Earlier> changes);

  /**
   * Deletes records that have been read with a lock, but none that any other record refers to,
   * whatever its foreign key would do. A deleted record's outcome is itself.
   */
  List<Outcome> delete(Table table, List<Held> records, List<Dependent> dependents);

  /** What {@link #fateOf} needs to know the open transaction by. */
  String receipt();

  void commit();

  void rollback();

  /** What became of a transaction of an earlier session. Waits for it if it is still ending. */
  Fate fateOf(String receipt);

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
