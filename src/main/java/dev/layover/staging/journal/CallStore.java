package dev.layover.staging.journal;

import static dev.layover.staging.schema.JournalTables.CALL;

import dev.layover.sql.Sql;
import dev.layover.staging.ledger.Run;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Json;
import dev.layover.text.SqlTemplate;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record1;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Stores one line for each row that is sent to a destination without transactions, in {@code
 * layover.call}. {@link CallJournal} is the thread-safe way to use it.
 */
public final class CallStore {
  /** The state of a line. */
  enum State {
    /** The call is about to go out, or has gone out and has no answer yet. */
    OPEN,
    /** The line has its result, and is waiting to become part of a journal entry. */
    ANSWERED,
    /**
     * The call left its row in doubt. The line is kept so that the record can be looked for again.
     */
    DOUBTED;

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }

    Condition matches() {
      return CALL.state.eq(DSL.inline(word()));
    }
  }

  /** A line to add. The caller makes its JSON, so that threads can do that in parallel. */
  record Addition(Run run, CallJournal.Line line, String json, @Nullable String claim) {}

  /** The JSON of a line with its result. */
  record Answer(long id, String json, boolean isDoubt) {}

  /** A line that has been taken out of the table. */
  record Answered(int runId, CallJournal.Line line) {}

  private static final String ADD =
      "select layover.add_calls(?, ?, ?::bigint[], ?::bigint[], ?::text[], ?::text[], ?::text[])";

  private static final String ANSWER =
      "select layover.answer_calls(?::bigint[], ?::text[], ?::bigint[])";

  /** Takes at most 2,000 lines and about 4 MB. */
  private static final String TAKE =
      """
      with taken as (
        delete from layover.call where id = any (array(
          select id from (select id, sum(octet_length(line)) over (order by id) - octet_length(line) as before
            from (select id, line from layover.call where state = 'answered' and id <= ? order by id limit 2000) c) c
          where before < 4000000))
        returning id, run_id, line)
      select run_id, line from taken order by id""";

  private static final String FORGET_RESOLVED =
      """
      delete from layover.call c where state = 'doubted' and table_id = ?
        and not exists (select from {stage} s where s.row_id = c.row_id and status_referencecode = 'IN_DOUBT')""";

  private static final String RESULTS =
      """
      select unnest(result_ids) from layover.journal where destination = ? and destination_table = ? and state <> 'archived'
      union all
      select l #>> '{result,held,resultId}' from layover.call, lateral (select replace(line, '\\u0000', '')::json as l) j
      where state = 'answered' and l #>> '{heading,destinationTable}' = ?""";

  private final Sql sql;

  public CallStore(Sql sql) {
    this.sql = sql;
  }

  /** Deletes the doubted lines of a table's rows that are no longer in doubt. */
  public void forgetResolvedDoubts(StagedTable table) {
    sql.execute(SqlTemplate.fill(FORGET_RESOLVED, Map.of("stage", table.stage())), table.id());
  }

  public void clear() {
    sql.dsl().deleteFrom(CALL).execute();
  }

  /**
   * Adds lines of one run and returns their ids. A line that is no write starts as answered.
   *
   * @throws StoppedException if the run has lost the write lock
   */
  List<Long> add(List<Addition> additions) {
    Run run = additions.get(0).run();
    List<CallJournal.Line> lines = additions.stream().map(Addition::line).toList();
    List<Long> ids =
        sql.list(
            ADD,
            row -> row.getLong(1),
            run.id(),
            run.attempt(),
            lines.stream().mapToLong(line -> line.heading().tableId()).toArray(),
            lines.stream().mapToLong(line -> line.result().rowId()).toArray(),
            lines.stream()
                .map(line -> line.result().isWrite() ? State.OPEN : State.ANSWERED)
                .map(State::word)
                .toList(),
            additions.stream().map(Addition::claim).toList(),
            additions.stream().map(Addition::json).toList());
    if (ids.isEmpty()) {
      throw Journal.lostLock();
    }
    return ids;
  }

  void answer(List<Answer> answers) {
    sql.text(
        ANSWER,
        answers.stream().mapToLong(Answer::id).toArray(),
        answers.stream().map(Answer::json).toList(),
        answers.stream().filter(Answer::isDoubt).mapToLong(Answer::id).toArray());
  }

  /** Deletes those of the lines that have no answer. */
  void discard(List<Long> ids) {
    sql.dsl().deleteFrom(CALL).where(State.ANSWERED.matches().not(), CALL.id.in(ids)).execute();
  }

  Set<String> results(JournalEntry.Header header) {
    String table = header.destinationTable();
    return new HashSet<>(sql.texts(RESULTS, header.destination(), table, table));
  }

  List<Long> ids(State state) {
    return sql.dsl()
        .select(CALL.id)
        .from(CALL)
        .where(state.matches())
        .orderBy(CALL.id)
        .fetch(CALL.id);
  }

  CallJournal.Open read(long id) {
    return sql.dsl()
        .select(CALL.line, CALL.claim, CALL.writtenAt, State.DOUBTED.matches())
        .from(CALL)
        .where(CALL.id.eq(id))
        .fetchSingle(
            row ->
                new CallJournal.Open(
                    id,
                    Json.read(row.value1(), CallJournal.Line.class),
                    row.value2(),
                    row.value3().toInstant(),
                    row.value4()));
  }

  /** Returns the highest id of an answered line, or 0 if there is none. */
  long lastAnsweredId() {
    return sql.dsl()
        .select(DSL.max(CALL.id))
        .from(CALL)
        .where(State.ANSWERED.matches())
        .fetchOptional(Record1::value1)
        .orElse(0L);
  }

  /**
   * Deletes and returns the next page of answered lines up to an id, in order. Empty if none are
   * left.
   */
  List<Answered> takeAnswered(long lastId) {
    return sql.list(
        TAKE,
        row -> new Answered(row.getInt(1), Json.read(row.getString(2), CallJournal.Line.class)),
        lastId);
  }

  /** Returns a subquery that counts the lines that are open or answered. */
  static Field<Integer> unsettledCount() {
    return DSL.field(DSL.selectCount().from(CALL).where(State.DOUBTED.matches().not()));
  }
}
