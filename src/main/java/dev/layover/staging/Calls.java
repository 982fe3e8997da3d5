package dev.layover.staging;

import dev.layover.postgres.Sql;
import dev.layover.text.Json;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The journal's first step for a destination that has no transactions: one line for each row,
 * committed before its call goes out. Answered lines are gathered into journal entries. Safe for
 * any thread.
 */
public final class Calls {
  /** As for the journal, a run that has lost its lock can add nothing. */
  private static final String ADD =
      """
      insert into layover.call (run_id, table_id, row_id, state, claim, line)
      select r.id, ?, u.row_id, u.state, u.claim, u.line
      from (select id from layover.run where id = ? and state = 'running' for share) r,
        unnest(?::bigint[], ?::text[], ?::text[], ?::text[]) with ordinality u(row_id, state, claim, line, n)
      order by n
      returning id""";

  /** This need not be durable: an open line is settled again. */
  private static final String ANSWER =
      """
      update layover.call c set state = 'answered', claim = null, line = u.line
      from unnest(?::bigint[], ?::text[]) u(id, line)
      where c.id = any (?::bigint[]) and c.id = u.id and c.state <> 'answered' and set_config('synchronous_commit', 'off', true) = 'off'""";

  private static final String TAKE =
      """
      with taken as (
        delete from layover.call where id = any (array(
          select id from (select id, sum(octet_length(line)) over (order by id) - octet_length(line) as before
            from (select id, line from layover.call where state = 'answered' and id <= ? order by id limit 2000) c) c
          where before < 4000000))
        returning id, run_id, line)
      select run_id, line from taken order by id""";

  /**
   * One row's part of an entry. It is stored as JSON, under the names of these records' components.
   */
  public record Line(
      Entry.Heading heading, Entry.Action action, @Nullable Long undoes, Result result) {
    public Line with(Result other) {
      return new Line(heading, action, undoes, other);
    }
  }

  /**
   * A line whose call has no answer. Its result is what the call was meant to bring about.
   *
   * @param claim for a creation, what its record is known by
   */
  public record Open(
      long id, Line line, @Nullable String claim, Instant writtenAt, boolean isDoubted) {}

  private final Staging staging;

  public Calls(Staging staging) {
    this.staging = staging;
  }

  /**
   * Lines of one table, each with its claim or null. Those that are no writes count as answered.
   */
  public List<Long> add(Run run, List<Line> lines, List<@Nullable String> claims) {
    List<Long> ids =
        staging.borrow(
            sql ->
                sql.list(
                    ADD,
                    row -> row.getLong(1),
                    lines.get(0).heading().tableId(),
                    run.id(),
                    lines.stream().mapToLong(line -> line.result().rowId()).toArray(),
                    lines.stream()
                        .map(line -> line.result().isWrite() ? "open" : "answered")
                        .toList(),
                    claims,
                    lines.stream().map(Json::write).toList()));
    if (ids.isEmpty()) {
      throw Journal.lostLock();
    }
    return ids;
  }

  /**
   * Gives lines their results. One that is in doubt leaves a copy behind, to be looked for again.
   */
  public void answer(Map<Long, Line> lines) {
    long[] ids = lines.keySet().stream().mapToLong(Long::longValue).toArray();
    List<Long> doubted =
        lines.entrySet().stream()
            .filter(each -> each.getValue().result().verb() == Verb.IN_DOUBT)
            .map(Map.Entry::getKey)
            .toList();
    Function<Sql, Long> answer =
        sql -> sql.execute(ANSWER, ids, lines.values().stream().map(Json::write).toList(), ids);
    staging.borrow(
        sql ->
            doubted.isEmpty()
                ? answer.apply(sql)
                : sql.inTransaction(
                    () -> {
                      sql.execute(
                          "insert into layover.call (run_id, table_id, row_id, state, claim, line, written_at) select run_id, table_id, row_id, 'doubted', claim, line, written_at from layover.call where state = 'open' and id in ("
                              + Journal.list(doubted)
                              + ")");
                      return answer.apply(sql);
                    }));
  }

  /** Forgets calls that had no effect. */
  public void discard(List<Long> ids) {
    staging.borrow(
        sql ->
            sql.execute(
                "delete from layover.call where state <> 'answered' and id in ("
                    + Journal.list(ids)
                    + ")"));
  }

  /** Those that are open, or else those that left a row in doubt. */
  public List<Long> waiting(boolean doubted) {
    return staging
        .sql()
        .list(
            "select id from layover.call where state = ? order by id",
            row -> row.getLong(1),
            doubted ? "doubted" : "open");
  }

  public Open read(long id) {
    return staging.borrow(
        sql ->
            sql.list(
                    "select line, claim, written_at, state from layover.call where id = ?",
                    row ->
                        new Open(
                            id,
                            Json.read(row.getString(1), Line.class),
                            row.getString(2),
                            row.getObject(3, OffsetDateTime.class).toInstant(),
                            row.getString(4).equals("doubted")),
                    id)
                .get(0));
  }

  /** Turns the answered lines into committed entries of the journal, in their order. */
  static void gather(Sql sql) {
    long last = sql.number("select max(id) from layover.call where state = 'answered'");
    for (boolean more = last > 0; more; ) {
      more =
          sql.inTransaction(
              () -> {
                sql.execute("set local synchronous_commit = off");
                List<Map.Entry<Integer, Line>> lines =
                    sql.list(
                        TAKE,
                        row -> Map.entry(row.getInt(1), Json.read(row.getString(2), Line.class)),
                        last);
                for (int from = 0, to = 0; from < lines.size(); from = to) {
                  Map.Entry<Integer, Line> first = lines.get(from);
                  List<Result> results = new ArrayList<>();
                  for (; to < lines.size() && isAlike(first, lines.get(to)); to++) {
                    results.add(lines.get(to).getValue().result());
                  }
                  Line line = first.getValue();
                  Journal.addDone(
                      sql,
                      new Run(first.getKey()),
                      new Entry(line.heading(), line.action(), line.undoes(), "", results));
                }
                return !lines.isEmpty();
              });
    }
  }

  private static boolean isAlike(Map.Entry<Integer, Line> one, Map.Entry<Integer, Line> other) {
    return one.getKey().equals(other.getKey())
        && other.getValue().with(one.getValue().result()).equals(one.getValue());
  }
}
