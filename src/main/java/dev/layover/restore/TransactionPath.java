package dev.layover.restore;

import dev.layover.connector.Halving;
import dev.layover.connector.RejectedException;
import dev.layover.connector.UnavailableException;
import dev.layover.restore.plan.Outgoing;
import dev.layover.staging.Entry;
import dev.layover.staging.Result;
import dev.layover.staging.Run;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Writes a chunk exactly once: write it in an open transaction, commit its journal entry to
 * staging, commit the destination, confirm the entry. Stopped at any point, the destination has
 * either nothing or what an entry describes. Safe for any thread.
 */
final class TransactionPath<R extends Outgoing> implements WritePath<R> {
  private final Migration migration;
  private final Run run;
  private final Operation<R> operation;

  /** A chunk that is tried again goes alone, so that two cannot deadlock each other twice. */
  private final ReadWriteLock company = new ReentrantReadWriteLock();

  TransactionPath(Migration migration, Run run, Operation<R> operation) {
    this.migration = migration;
    this.run = run;
    this.operation = operation;
  }

  /**
   * Sessions let a bad row fail alone; what is halved here is a transaction that failed as a whole,
   * as on a deferred constraint. Gives one result for each row, in order.
   */
  @Override
  public List<Result> write(List<R> rows, Scheduler.Turn turn) {
    String destination = rows.get(0).heading().destination();
    List<Result> all = new ArrayList<>(rows.size());
    new Halving<R>(
            Outgoing::knot,
            piece ->
                all.addAll(
                    migration.patience.attempt(
                        destination, failures -> attempt(destination, piece, turn, failures > 0))),
            (piece, why) ->
                all.addAll(
                    record(
                        piece, piece.stream().map(row -> operation.rejected(row, why)).toList())))
        .run(rows);

    return all;
  }

  @Override
  public List<Result> record(List<R> rows, List<Result> results) {
    migration.journal.add(run, entries(rows, results, ""));
    return results;
  }

  private List<Result> attempt(
      String destination, List<R> rows, Scheduler.Turn turn, boolean alone) {
    List<Result> results = new ArrayList<>(rows.size());
    Operation.Attempt attempt = operation.prepare(rows);
    turn.await();
    List<Long> open = new ArrayList<>();
    Lock lock = alone ? company.writeLock() : company.readLock();
    lock.lock();
    try {
      migration.destinations.with(
          destination,
          session -> {
            attempt.start(session);
            turn.pass();
            results.addAll(attempt.write(session));
            if (results.stream().noneMatch(Result::isWrite)) {
              return migration.journal.add(run, entries(rows, results, ""));
            }
            open.addAll(migration.journal.add(run, entries(rows, results, session.receipt())));
            session.commit();
            return open;
          });
    } catch (RejectedException e) {
      migration.journal.discard(open);
      throw e;
    } catch (UnavailableException e) {
      // A commit whose answer was lost may still have happened.
      if (!new Recovery(migration).settle(open)) {
        throw e;
      }
      return results;
    } finally {
      lock.unlock();
    }
    migration.journal.confirm(open);
    operation.committed(rows, results);
    return results;
  }

  private List<Entry> entries(List<R> rows, List<Result> results, String receipt) {
    Map<Integer, Entry> byTable = new LinkedHashMap<>();
    for (int i = 0; i < rows.size(); i++) {
      R row = rows.get(i);
      byTable
          .computeIfAbsent(
              row.heading().tableId(),
              id ->
                  new Entry(
                      row.heading(), operation.action(), row.undoes(), receipt, new ArrayList<>()))
          .results()
          .add(row.withWarnings(results.get(i)));
    }
    return List.copyOf(byTable.values());
  }
}
