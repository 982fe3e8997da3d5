package dev.layover.staging.journal;

import dev.layover.sql.Sql;
import dev.layover.staging.Staging;
import dev.layover.staging.ledger.Run;
import dev.layover.text.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The first stage of the journal for a destination that has no transactions, such as an HTTP API.
 * Each row gets a line, which is committed before the row's call goes out. Answered lines are later
 * gathered into journal entries. Thread-safe, except for {@link #waiting}.
 */
public final class CallJournal {
  /**
   * One row's part of a journal entry. It is stored as JSON, so the component names of this record
   * and of those in it must not change.
   */
  public record Line(
      JournalEntry.Header heading,
      JournalEntry.Action action,
      @Nullable Long undoes,
      RowResult result) {
    public Line with(RowResult other) {
      return new Line(heading, action, undoes, other);
    }
  }

  /**
   * A line whose call has no answer. The line's result is what the call was meant to bring about.
   *
   * @param claim for a creation, JSON by which the destination can find the record; otherwise null
   */
  public record Open(
      long id, Line line, @Nullable String claim, Instant writtenAt, boolean isDoubted) {}

  private final Staging staging;
  private final GroupCommit<CallStore.Addition, Long> additions = new GroupCommit<>(this::addAll);
  private final GroupCommit<CallStore.Answer, CallStore.Answer> answers =
      new GroupCommit<>(this::answerAll);

  public CallJournal(Staging staging) {
    this.staging = staging;
  }

  /** Commits lines and returns their ids. The claims are parallel to the lines. */
  public List<Long> add(Run run, List<Line> lines, List<@Nullable String> claims) {
    return additions.apply(
        IntStream.range(0, lines.size())
            .mapToObj(
                i ->
                    new CallStore.Addition(
                        run, lines.get(i), Json.write(lines.get(i)), claims.get(i)))
            .toList());
  }

  /**
   * Stores the results of lines, by id. A line that is in doubt leaves a copy behind, so that its
   * record can be looked for again.
   */
  public void answer(Map<Long, Line> lines) {
    answers.apply(
        lines.entrySet().stream()
            .map(
                line ->
                    new CallStore.Answer(
                        line.getKey(),
                        Json.write(line.getValue()),
                        line.getValue().result().verb() == RowOutcome.IN_DOUBT))
            .toList());
  }

  /** Deletes the lines of calls that had no effect. */
  public void discard(List<Long> ids) {
    staging.withConnection(sql -> new CallStore(sql).discard(ids));
  }

  /**
   * Returns the ids of the lines that left a row in doubt if {@code doubted} is true, and of the
   * open lines otherwise.
   */
  public List<Long> waiting(boolean doubted) {
    return new CallStore(staging.sql())
        .ids(doubted ? CallStore.State.DOUBTED : CallStore.State.OPEN);
  }

  /** Returns the ids of the records that rows have been given in the header's destination table. */
  public Set<String> results(JournalEntry.Header header) {
    return staging.borrow(sql -> new CallStore(sql).results(header));
  }

  public Open read(long id) {
    return staging.borrow(sql -> new CallStore(sql).read(id));
  }

  /** Turns the answered lines into committed journal entries, in order. */
  static void gather(Sql sql) {
    long lastId = new CallStore(sql).lastAnsweredId();
    for (boolean more = lastId > 0; more; ) {
      more = sql.inTransaction(() -> gatherPage(sql, lastId));
    }
  }

  /**
   * Makes one entry of each stretch of lines that differ only in their results. Returns false if no
   * line was left.
   */
  private static boolean gatherPage(Sql sql, long lastId) {
    sql.execute("set local synchronous_commit = off");
    List<CallStore.Answered> lines = new CallStore(sql).takeAnswered(lastId);
    for (int from = 0, to = 0; from < lines.size(); from = to) {
      CallStore.Answered first = lines.get(from);
      List<RowResult> results = new ArrayList<>();
      for (; to < lines.size() && belongTogether(first, lines.get(to)); to++) {
        results.add(lines.get(to).line().result());
      }
      Line line = first.line();
      new JournalStore(sql)
          .addCommitted(
              new Run(first.runId()),
              new JournalEntry(line.heading(), line.action(), line.undoes(), "", results));
    }
    return !lines.isEmpty();
  }

  private static boolean belongTogether(CallStore.Answered one, CallStore.Answered other) {
    return one.runId() == other.runId()
        && other.line().with(one.line().result()).equals(one.line());
  }

  /**
   * Adds the lines of all waiting threads. They belong to one run, since a command has only one at
   * a time.
   */
  private List<Long> addAll(List<CallStore.Addition> group) {
    return staging.borrow(sql -> new CallStore(sql).add(group));
  }

  private List<CallStore.Answer> answerAll(List<CallStore.Answer> group) {
    staging.withConnection(sql -> new CallStore(sql).answer(group));
    return group;
  }
}
