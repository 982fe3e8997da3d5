package dev.layover.staging;

import static dev.layover.postgres.Quoting.quote;

import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.run.Progress;
import dev.layover.run.StopSignal;
import dev.layover.text.Template;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Copies the journal's committed results into the staged tables. The journal is what makes a result
 * durable, so this can go in sweeps, beside the writing. It sets only Layover's columns, and a
 * result that someone typed in the meantime stays.
 */
public final class WriteBack {
  private static final int BACKLOG = 10;
  private static final int MOST_ENTRIES = 200;

  private static final String RESULTS =
      """
      (select id as entry, action, reference_code, opening, unnest(row_ids) as row_id, unnest(verbs) as verb,
              unnest(result_ids) as result_id, unnest(coalesce(after, held)) as record,
              unnest(codes) as code, unnest(subjects) as subject, unnest(details) as detail
       from (select *, layover.log(null, written_at, 'run ' || run_id || ': ') as opening from layover.journal where id in ({ids}) offset 0) j
       order by row_id) e""";

  /** Whether the row still has the result that the write took it to have. */
  private static final String OURS =
      "case e.action when 'create' then coalesce(s.result_id, '') = '' else s.result_entry is not null end";

  private static final String LOG_LINE =
      """
      coalesce(s.status_description || E'\\n', '') || e.opening || case e.verb when 'unlinked' then 'created' else e.verb end
        || coalesce(' ' || e.result_id, '') || coalesce(': ' || e.code || ' ' || e.subject || coalesce('. ' || nullif(e.detail, ''), ''), '')""";

  /** Setting a reference that was put off is part of creating the row, and moves it no further. */
  private static final String BATCH =
      """
      case when s.batch_number >= 1000 then s.batch_number
           when e.verb in ('created', 'unlinked') then least(s.batch_number + 10, 999)
           when e.verb in ('failed', 'blocked', 'in doubt') and s.result_action is distinct from 'unlinked' then least(s.batch_number + 1, 999)
           else s.batch_number end""";

  private static final String UPDATE =
      """
      update {stage} s set
        batch_number = {batch}, batch_last = {batch},
        batch_first = case when s.batch_number = s.batch_last then s.batch_first else s.batch_number end,
        result_id = case when e.record is null then s.result_id else e.result_id end,
        result_referencecode = case when e.record is null then s.result_referencecode when e.reference_code is null then e.result_id
                                    else coalesce(layover.field(e.record::json, e.reference_code), e.result_id) end,
        result_raw_content = coalesce(e.record::json, s.result_raw_content),
        result_entry = case when e.record is null then s.result_entry else e.entry end,
        result_action = case when e.record is null then s.result_action when e.verb = 'linked' then 'created' else e.verb end,
        status_referencecode = e.code, status_subject = e.subject, status_description = {log}, {restamp}
      from {results} where s.row_id = e.row_id and {ours}""";

  /** For the rows that were given another result, or deleted, while they were being written. */
  private static final String UPDATE_OTHERS =
      """
      update {stage} s set status_description = {log} || ' (the result_id that was typed meanwhile is kept)'
      from {results} where s.row_id = e.row_id and s.xmin <> pg_current_xact_id()::xid;

      update layover.deleted_row d set data = (
        select to_json(r.*) from json_populate_record(json_populate_record(null::{stage}, d.data), json_build_object(
          'result_id', e.result_id, 'result_raw_content', e.record::json, 'result_action', e.verb, 'result_entry', e.entry)) r)
      from {results} where d.table_id = {id} and d.row_id = e.row_id and e.record is not null and e.action = 'create'""";

  private record Waiting(long id, int tableId, String table) {}

  private final Staging staging;
  private final Progress progress;
  private final StopSignal stop;

  public WriteBack(Staging staging, Progress progress, StopSignal stop) {
    this.staging = staging;
    this.progress = progress;
    this.stop = stop;
  }

  /**
   * Returns when every entry that was committed before the call is in its table. Safe for any
   * thread.
   */
  public synchronized void flush() {
    List<Waiting> waiting =
        staging.borrow(
            sql ->
                sql.list(
                    "select j.id, t.id, t.name from layover.journal j join layover.staged_table t on t.id = j.table_id where state = 'committed' order by j.id",
                    row -> new Waiting(row.getLong(1), row.getInt(2), row.getString(3))));
    // No row is in two entries that wait, so a backlog can be shared between two connections.
    int half = waiting.size() < BACKLOG ? 0 : waiting.size() / 2;
    CompletableFuture<Void> other =
        half == 0
            ? CompletableFuture.completedFuture(null)
            : CompletableFuture.runAsync(
                () -> record(waiting.subList(0, half)),
                work -> new Thread(work, "write-back").start());
    try {
      record(waiting.subList(half, waiting.size()));
    } finally {
      other.exceptionally(failure -> null).join();
    }
    if (other.isCompletedExceptionally()) {
      record(waiting.subList(0, half));
    }
  }

  private void record(List<Waiting> entries) {
    for (int from = 0, to = 0; from < entries.size(); from = to) {
      while (to < entries.size()
          && to - from < MOST_ENTRIES
          && entries.get(to).tableId() == entries.get(from).tableId()) {
        to++;
      }
      sweepPatiently(entries.subList(from, to));
    }
  }

  private void sweepPatiently(List<Waiting> entries) {
    for (int tries = 0; ; tries++) {
      try {
        staging.borrow(sql -> sql.inTransaction(() -> sweep(sql, entries)));
        return;
      } catch (SqlFailure e) {
        if (!e.is("55P03", "40P01")) {
          throw e;
        }
        stop.check();
        if (tries == 2) {
          progress.note(
              "Waiting to write results back: another session has a transaction open on stage."
                  + entries.get(0).table()
                  + ". Commit it or roll it back.");
        }
      }
    }
  }

  /** Does entries of one table, and returns how many rows they have. */
  private static long sweep(Sql sql, List<Waiting> entries) {
    // Giving way within the deadlock timeout means that a DBA's statement is not the one to fail.
    sql.execute("set local lock_timeout = '400ms'; set local synchronous_commit = off");
    // Only entries that this transaction turns are its to apply: a killed command may have had
    // some.
    Map<Long, Long> rows = new HashMap<>();
    sql.list(
            "update layover.journal set state = 'recorded' where state = 'committed' and id in ("
                + Journal.list(entries.stream().map(Waiting::id).toList())
                + ") returning id, cardinality(row_ids)",
            row -> Map.entry(row.getLong(1), row.getLong(2)))
        .forEach(entry -> rows.put(entry.getKey(), entry.getValue()));
    long total = rows.values().stream().mapToLong(Long::longValue).sum();
    Map<String, Object> parts =
        Map.of(
            "stage",
            "stage." + quote(entries.get(0).table()),
            "id",
            entries.get(0).tableId(),
            "ours",
            OURS,
            "batch",
            BATCH,
            "log",
            LOG_LINE,
            "restamp",
            StagedTable.restamp("s"),
            "results",
            Template.fill(RESULTS, Map.of("ids", Journal.list(List.copyOf(rows.keySet())))));
    if (sql.execute(Template.fill(UPDATE, parts)) < total) {
      sql.execute(Template.fill(UPDATE_OTHERS, parts));
    }
    return total;
  }
}
