package dev.layover.staging.ledger;

import static dev.layover.staging.schema.RunTables.RUN;

import dev.layover.run.Operator;
import dev.layover.sql.Sql;
import dev.layover.staging.schema.TimeFields;
import dev.layover.text.Messages;
import dev.layover.text.SqlTemplate;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jooq.Condition;
import org.jooq.JSONB;
import org.jooq.Record1;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Stores the runs, in {@code layover.run}. */
public final class RunStore {
  /** The state of a run. */
  public enum State {
    RUNNING,
    DONE,
    /** Ended early, and may have written. */
    STOPPED,
    /** Ended before it wrote anything. */
    REFUSED;

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A run that is recorded as running. Its process may have been killed since. */
  public record Running(int id, String command) {}

  /**
   * A run in the history.
   *
   * @param state the word of its {@link State}, or "undone"
   * @param seconds how long it took; null if it has no recorded end
   */
  public record Listed(
      int id,
      String command,
      String state,
      String startedAt,
      @Nullable BigDecimal seconds,
      @Nullable String message,
      List<String> by) {}

  private static final String HISTORY =
      """
      select id, case when command = 'undo' then 'undo (of run ' || undoes || ')' else command end as command, message, run_by,
             case when state = 'running' and not {isLocked} then 'stopped'
                  when exists (select from layover.run u where u.undoes = r.id and u.command = 'undo' and u.state = 'done') then 'undone' else state end as state,
             to_char(started_at, 'YYYY-MM-DD"T"HH24:MI:SS"Z"') as started,
             round(extract(epoch from finished_at - started_at), 1) as seconds
      from layover.run r order by id""";

  private static final String RATES =
      """
      with span as (select r.id, started_at, greatest(extract(epoch from greatest(finished_at, max(written_at)) - started_at), 0.001) as seconds, least(greatest(count(*) / 2, 1), 40)::int as parts
                    from layover.run r join layover.journal j on j.run_id = r.id where r.id = ? group by r.id),
      written as (select least(floor(extract(epoch from written_at - started_at) / seconds * parts), parts - 1) as part, sum(cardinality(row_ids)) as n
                  from span join layover.journal j on j.run_id = span.id and state <> 'open' group by 1)
      select coalesce(n, 0) * parts / seconds from span cross join generate_series(0, parts - 1) i left join written on part = i order by i""";

  private static final String RESUMABLE =
      """
      select id from layover.run r
      where state = 'stopped' and command = ? and undoes is not distinct from ?::integer
        and not exists (select from layover.run l
                        where l.id > r.id and l.state <> 'refused' and (l.command in (r.command, 'reset') or l.undoes = r.id))
        and not exists (select from layover.journal where run_id > r.id)
        and not exists (select from layover.journal where run_id < r.id and written_at > r.started_at)""";

  private static final String COUNTS =
      """
      select case key when 'unlinked' then 'created' when 'collapsed' then 'matched' when 'conflict' then 'in conflict' else key end, sum(value::bigint)
      from (select tally from layover.run where id = ? union all select tally from layover.journal where run_id = ? and state <> 'open') t, jsonb_each_text(tally)
      group by 1 having sum(value::bigint) > 0 order by 2 desc, 1""";

  private static final String ADD_COUNT =
      """
      update layover.run set tally = tally || jsonb_build_object(?::text, coalesce((tally ->> ?)::bigint, 0) + ?) where id = ?""";

  private final Sql sql;

  public RunStore(Sql sql) {
    this.sql = sql;
  }

  /** Adds a run in state RUNNING. */
  public Run add(RunRequest command) {
    return new Run(
        sql.dsl()
            .insertInto(RUN)
            .set(RUN.command, command.text())
            .set(RUN.undoes, command.undoes())
            .set(RUN.runBy, new String[] {Operator.current()})
            .returningResult(RUN.id)
            .fetchSingle()
            .value1());
  }

  /** Sets a run that stopped to RUNNING again, and returns it with its new attempt number. */
  public Run reopen(Run run) {
    return new Run(
        run.id(),
        sql.dsl()
            .update(RUN)
            .set(RUN.state, State.RUNNING.word())
            .setNull(RUN.message)
            .setNull(RUN.finishedAt)
            .set(RUN.attempt, RUN.attempt.plus(1))
            .set(
                RUN.runBy,
                DSL.arrayAppend(DSL.arrayRemove(RUN.runBy, Operator.current()), Operator.current()))
            .where(is(run))
            .returningResult(RUN.attempt)
            .fetchSingle()
            .value1());
  }

  /**
   * Records how a run ended. Does nothing if another command has taken the run over or marked it as
   * stopped.
   */
  public void end(Run run, State state, @Nullable String message) {
    sql.dsl()
        .update(RUN)
        .set(RUN.state, state.word())
        .set(RUN.message, message == null ? null : Messages.withoutPasswords(message))
        .set(RUN.finishedAt, DSL.currentOffsetDateTime())
        .where(is(run), RUN.attempt.eq(run.attempt()), isIn(State.RUNNING))
        .execute();
  }

  /**
   * Marks every running run as stopped, after which none of them can add to the journal. Call it on
   * taking the write lock.
   */
  public void stopAbandoned() {
    sql.dsl()
        .update(RUN)
        .set(RUN.state, State.STOPPED.word())
        .set(RUN.message, "Killed, or cut off from staging.")
        .where(isIn(State.RUNNING))
        .execute();
  }

  public void setProcedure(Run run, String procedure) {
    sql.dsl().update(RUN).set(RUN.procedure, procedure).where(is(run)).execute();
  }

  /** Replaces a run's start time with one in PostgreSQL's spelling. */
  public void setStart(Run run, String time) {
    sql.dsl().update(RUN).set(RUN.startedAt, TimeFields.parse(time)).where(is(run)).execute();
  }

  /** Adds to one of a run's own counts, which are for rows that no journal entry counts. */
  public void addCount(Run run, String name, long rows) {
    sql.execute(ADD_COUNT, name, name, rows, run.id());
  }

  /**
   * Clears the counts of rows read and records left, since a resumed run reads and tries those
   * again.
   */
  public void clearRepeatedCounts(Run run) {
    sql.dsl()
        .update(RUN)
        .set(RUN.tally, DSL.field("tally - 'read' - 'left'", JSONB.class))
        .where(is(run))
        .execute();
  }

  /**
   * Returns every run, oldest first.
   *
   * @param isLocked SQL for whether the write lock is held. If not, a running run was killed
   */
  public List<Listed> history(String isLocked) {
    return sql.list(
        SqlTemplate.fill(HISTORY, Map.of("isLocked", isLocked)),
        row ->
            new Listed(
                row.getInt("id"),
                row.getString("command"),
                row.getString("state"),
                row.getString("started"),
                row.getBigDecimal("seconds"),
                row.getString("message"),
                Sql.strings(row, "run_by")));
  }

  /** Returns the rows written per second, over equal parts of a run. Empty if it wrote none. */
  public List<Double> writeRates(Run run) {
    return sql.list(RATES, row -> row.getDouble(1), run.id());
  }

  /** Returns a run's row counts by outcome, its journal entries' included, largest first. */
  public Map<String, Long> counts(Run run) {
    Map<String, Long> counts = new LinkedHashMap<>();
    sql.list(COUNTS, row -> Map.entry(row.getString(1), row.getLong(2)), run.id(), run.id())
        .forEach(count -> counts.put(count.getKey(), count.getValue()));
    return counts;
  }

  /**
   * Returns the stopped run of the same command. Empty if another run has since written anything,
   * undone that run or reset the project.
   */
  public Optional<Run> findResumable(RunRequest command) {
    return sql
        .list(RESUMABLE, row -> new Run(row.getInt(1)), command.text(), command.undoes())
        .stream()
        .findFirst();
  }

  /** Returns a procedure's latest run, unless that one finished. */
  public Optional<Run> findUnfinished(String procedure) {
    return sql.dsl()
        .select(RUN.id, RUN.state)
        .from(RUN)
        .where(RUN.procedure.eq(procedure))
        .orderBy(RUN.id.desc())
        .limit(1)
        .fetchOptional()
        .filter(row -> !row.value2().equals(State.DONE.word()))
        .map(row -> new Run(row.value1()));
  }

  public Optional<Running> findRunning() {
    return sql
        .dsl()
        .select(RUN.id, RUN.command)
        .from(RUN)
        .where(isIn(State.RUNNING))
        .fetch(row -> new Running(row.value1(), row.value2()))
        .stream()
        .findFirst();
  }

  /** Returns the text of a run's command. The run must exist. */
  public String commandOf(int runId) {
    return sql.dsl().select(RUN.command).from(RUN).where(RUN.id.eq(runId)).fetchSingle().value1();
  }

  /** Returns when a run started, or empty if there is no such run. */
  public Optional<String> startOf(int runId) {
    return latestStart(RUN.id.eq(runId));
  }

  /** Returns when the latest finished run of a procedure started. */
  public Optional<String> lastFinishedStart(String procedure) {
    return latestStart(isIn(State.DONE).and(RUN.procedure.eq(procedure)));
  }

  /** Returns when the latest finished run of a kind of command started. */
  public Optional<String> lastFinishedStart(RunRequest.Kind kind) {
    return latestStart(isIn(State.DONE).and(DSL.splitPart(RUN.command, " ", 1).eq(kind.word())));
  }

  /**
   * Returns whether the latest run that was not refused is a reset. This works on staging of any
   * format.
   */
  public boolean lastWasReset() {
    return RunRequest.Kind.RESET
        .word()
        .equals(
            sql.dsl()
                .select(RUN.command)
                .from(RUN)
                .where(isIn(State.REFUSED).not())
                .orderBy(RUN.id.desc())
                .limit(1)
                .fetchOne(RUN.command));
  }

  private Optional<String> latestStart(Condition condition) {
    return sql.dsl()
        .select(TimeFields.text(DSL.max(RUN.startedAt)))
        .from(RUN)
        .where(condition)
        .fetchOptional(Record1::value1);
  }

  private static Condition is(Run run) {
    return RUN.id.eq(run.id());
  }

  public static Condition isIn(State state) {
    return RUN.state.eq(state.word());
  }
}
