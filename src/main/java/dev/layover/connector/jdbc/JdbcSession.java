package dev.layover.connector.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.Change;
import dev.layover.connector.Codes;
import dev.layover.connector.Deletion;
import dev.layover.connector.Dependent;
import dev.layover.connector.Earlier;
import dev.layover.connector.Halving;
import dev.layover.connector.Held;
import dev.layover.connector.NewRecord;
import dev.layover.connector.Outcome;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Rejection;
import dev.layover.connector.Session;
import dev.layover.connector.Table;
import dev.layover.connector.Target;
import dev.layover.connector.UnavailableException;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.run.StoppedException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What SQL destinations share: one transaction for a chunk, within which a bad row fails alone. */
public abstract class JdbcSession implements Session {
  protected final Sql sql;
  private boolean open;

  protected JdbcSession(Sql sql) {
    this.sql = sql;
  }

  /** The statements that set a savepoint, go back to it and, where there is one, let it go. */
  public record Savepoints(String set, String undo, @Nullable String release) {}

  protected Savepoints savepoints() {
    return new Savepoints(
        "savepoint piece", "rollback to savepoint piece", "release savepoint piece");
  }

  /** The statement that starts a transaction. */
  protected abstract String beginStatement();

  protected String commitStatement() {
    return "commit";
  }

  /**
   * What a failure means: a {@link RejectedException}, an {@link UnavailableException}, or a {@link
   * StoppedException} if no row is at fault and trying again will not help.
   */
  protected abstract RuntimeException classify(SQLException failure);

  /**
   * Creates all the records or throws, and returns each one's key; null where nothing was stored.
   */
  protected abstract List<@Nullable String> insert(List<NewRecord> records);

  /** The same for changes. */
  protected abstract List<@Nullable String> change(Target target, List<Change> changes);

  /** The same for values to put back. */
  protected abstract List<@Nullable String> revert(Table table, List<Earlier> changes);

  /** Deletes all these records, together, or throws. */
  protected abstract void remove(Table table, List<String> resultIds);

  /** Deletes all these records of several tables, which may refer to each other, or throws. */
  protected abstract void removeTogether(Map<Table, List<String>> resultIds);

  /**
   * Pairs of one of these records and a record that refers to it. Unless {@code named}, the second
   * id is empty and one pair for each record will do.
   */
  protected abstract List<Map.Entry<String, String>> children(
      Table table, List<String> resultIds, Dependent dependent, boolean named);

  /**
   * Why none of a table's records may be deleted, if they could have children that this user cannot
   * see.
   */
  protected Optional<Rejection> hiddenChildren(Table table, List<Dependent> dependents) {
    return Optional.empty();
  }

  /** The records of each key, or throws. */
  protected abstract List<List<Held>> search(
      Table table, List<Target.Field> fields, boolean ignoreCase, List<List<String>> keys);

  /** The records that have these result ids; null for each that is not there. */
  protected abstract List<@Nullable Held> select(Table table, List<String> resultIds, boolean lock);

  @Override
  public List<Outcome> create(List<NewRecord> records) {
    reserve(records);
    return isolate(
        records,
        NewRecord::knot,
        piece -> {
          List<@Nullable String> keys = insert(piece);
          if (piece.stream().allMatch(NewRecord::isForeseen)) {
            return keys.stream().<Outcome>map(key -> new Held(requireNonNull(key), "")).toList();
          }
          List<Outcome> stored = new ArrayList<>();
          // Only a knot has records of several tables.
          for (int from = 0, to = 0; from < piece.size(); from = to) {
            Table table = piece.get(from).target().table();
            while (to < piece.size()
                && piece.get(to).target().table().fullName().equals(table.fullName())) {
              to++;
            }
            stored.addAll(readBack(table, keys.subList(from, to), from));
          }
          return stored;
        },
        rejection -> rejection);
  }

  @Override
  public List<Outcome> update(Target target, List<Change> changes) {
    return isolate(
        changes,
        change -> 0,
        piece -> changed(target.table(), change(target, piece)),
        rejection -> rejection);
  }

  @Override
  public List<@Nullable Held> read(Table table, List<Held> known, boolean lock) {
    return this.<Held, @Nullable Held>isolate(
        known,
        held -> 0,
        piece -> select(table, piece.stream().map(Held::resultId).toList(), lock),
        rejection -> {
          requireBadValue(table, rejection);
          return null;
        });
  }

  @Override
  public List<List<Held>> find(
      Table table, List<Target.Field> fields, boolean ignoreCase, List<List<String>> keys) {
    return isolate(
        keys,
        key -> 0,
        piece -> search(table, fields, ignoreCase, piece),
        rejection -> {
          requireBadValue(table, rejection);
          return List.of();
        });
  }

  @Override
  public List<Outcome> putBack(Table table, List<Earlier> changes) {
    return isolate(
        changes,
        change -> 0,
        piece -> changed(table, revert(table, piece)),
        rejection -> rejection);
  }

  @Override
  public List<Outcome> delete(Table table, List<Held> records, List<Dependent> dependents) {
    Optional<Rejection> hidden =
        records.isEmpty() ? Optional.empty() : attempt(() -> hiddenChildren(table, dependents));
    if (hidden.isPresent()) {
      return Collections.nCopies(records.size(), hidden.get());
    }
    return isolate(
        records,
        record -> 0,
        piece -> {
          Map<String, Rejection> kept =
              Dependent.inTheWay(
                  table,
                  piece.stream().map(Held::resultId).toList(),
                  dependents,
                  (ids, dependent) ->
                      children(
                          table,
                          ids,
                          dependent,
                          dependent.table().fullName().equals(table.fullName())));
          List<String> free =
              piece.stream().map(Held::resultId).filter(id -> !kept.containsKey(id)).toList();
          if (!free.isEmpty()) {
            remove(table, free);
            requireGone(table, free);
          }
          return piece.stream()
              .<Outcome>map(record -> requireNonNullElse(kept.get(record.resultId()), record))
              .toList();
        },
        rejection -> rejection);
  }

  @Override
  public List<Outcome> deleteTogether(List<Deletion> deletions) {
    DeletionGraph graph = attempt(() -> new DeletionGraph(this, deletions));
    Map<Integer, Outcome> outcomes = new HashMap<>(graph.kept());
    List<Integer> free = graph.free();
    Iterator<Outcome> removed =
        this.<Integer, Outcome>isolate(
                free,
                at -> graph.groupOf(at) + 1,
                piece -> {
                  Map<Table, List<String>> resultIds = new LinkedHashMap<>();
                  piece.stream()
                      .sorted()
                      .map(deletions::get)
                      .forEach(
                          each ->
                              resultIds
                                  .computeIfAbsent(each.table(), table -> new ArrayList<>())
                                  .add(each.record().resultId()));
                  removeTogether(resultIds);
                  resultIds.forEach(this::requireGone);
                  return piece.stream().<Outcome>map(at -> deletions.get(at).record()).toList();
                },
                rejection -> rejection)
            .iterator();
    free.forEach(at -> outcomes.put(at, removed.next()));
    return IntStream.range(0, deletions.size())
        .mapToObj(at -> requireNonNull(outcomes.get(at)))
        .toList();
  }

  @Override
  public List<Map.Entry<String, String>> referring(
      Table table, List<String> resultIds, Dependent dependent) {
    return attempt(() -> children(table, resultIds, dependent, !dependent.table().key().isEmpty()));
  }

  @Override
  public void commit() {
    if (open) {
      attempt(() -> sql.execute(commitStatement()));
      open = false;
    }
  }

  @Override
  public void rollback() {
    try {
      if (open) {
        open = false;
        sql.execute("rollback");
      }
    } catch (SqlFailure e) {
      // A trigger may have ended the transaction already, which is all that was wanted.
      if (classify(e.reason()) instanceof UnavailableException outage) {
        throw outage;
      }
    }
  }

  @Override
  public void close() {
    sql.close();
  }

  /** Does work in the transaction, which it starts if need be, and classifies its failure. */
  protected final <T> T attempt(Supplier<T> work) {
    try {
      if (!open) {
        sql.execute(beginStatement());
        open = true;
      }
      return work.get();
    } catch (SqlFailure e) {
      throw classify(e.reason());
    }
  }

  /**
   * Runs work on the items, and on smaller pieces as long as it is rejected. Gives one result each.
   */
  protected final <T, R extends @Nullable Object> List<R> isolate(
      List<T> items,
      ToIntFunction<T> knot,
      Function<List<T>, List<R>> work,
      Function<Rejection, R> failed) {
    List<R> results = new ArrayList<>(items.size());
    AtomicReference<Rejection> fatal = new AtomicReference<>();
    new Halving<T>(
            knot,
            piece -> {
              if (fatal.get() != null) {
                return;
              }
              attempt(() -> sql.execute(savepoints().set()));
              try {
                List<R> done = attempt(() -> work.apply(piece));
                attempt(this::release);
                results.addAll(done);
              } catch (RejectedException e) {
                if (undoPiece()) {
                  throw e;
                }
                fatal.set(e.rejection());
              }
            },
            (piece, rejection) -> piece.forEach(item -> results.add(failed.apply(rejection))))
        .run(items);
    if (fatal.get() != null) {
      throw new RejectedException(fatal.get());
    }
    return results;
  }

  private void requireGone(Table table, List<String> resultIds) {
    if (select(table, resultIds, false).stream().anyMatch(Objects::nonNull)) {
      throw new RejectedException(
          new Rejection(
              Codes.NOT_STORED,
              "a trigger, rule or policy of "
                  + table.fullName()
                  + " keeps the record from being deleted"));
    }
  }

  /** The records after an update, of which a null key means that it changed nothing. */
  private List<Outcome> changed(Table table, List<@Nullable String> keys) {
    int unchanged = keys.indexOf(null);
    if (unchanged >= 0) {
      throw new RejectedException(
          new Rejection(
              Codes.NOT_STORED,
              "a trigger, rule or policy of "
                  + table.fullName()
                  + " keeps the record from being changed"),
          unchanged);
    }
    return readBack(table, keys, 0);
  }

  private long release() {
    String statement = savepoints().release();
    return statement == null ? 0 : sql.execute(statement);
  }

  /** Returns false if the whole transaction is gone, as when a trigger rolls it back. */
  private boolean undoPiece() {
    try {
      sql.execute(savepoints().undo());
      release();
      return true;
    } catch (SqlFailure e) {
      if (classify(e.reason()) instanceof UnavailableException outage) {
        throw outage;
      }
      return false;
    }
  }

  /**
   * What the destination holds once its triggers have run. A record that it did not keep is
   * rejected.
   */
  private List<Outcome> readBack(Table table, List<@Nullable String> keys, int offset) {
    int lost = keys.indexOf(null);
    List<@Nullable Held> stored =
        lost >= 0
            ? List.of()
            : select(table, keys.stream().map(key -> requireNonNull(key)).toList(), false);
    lost = lost >= 0 ? lost : stored.indexOf(null);
    if (lost >= 0) {
      throw new RejectedException(
          new Rejection(
              Codes.NOT_STORED,
              table.fullName() + " took the row without an error and did not keep it",
              "Look for a trigger, rule or policy that drops, diverts or hides it."),
          offset + lost);
    }
    return stored.stream().<Outcome>map(held -> requireNonNull(held)).toList();
  }

  /** A value that is not of its column's type is an error to SQL, and to us merely no record's. */
  private static void requireBadValue(Table table, Rejection rejection) {
    if (!rejection.code().startsWith("22") && !rejection.code().equals(Codes.VALUE_WOULD_CHANGE)) {
      throw new StoppedException(
          "Cannot read " + table.fullName() + " in the destination: " + rejection.subject() + ".");
    }
  }
}
