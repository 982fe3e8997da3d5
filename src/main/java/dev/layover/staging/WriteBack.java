package dev.layover.staging;

import static dev.layover.postgres.Quoting.quote;

import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.run.Progress;
import dev.layover.run.StopSignal;
import dev.layover.text.Template;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies the journal's committed results into the staged tables. The journal is what makes a result
 * durable, so this can go in sweeps, beside the writing. It sets only Layover's columns, and a
 * result that someone typed in the meantime stays.
 */
public final class WriteBack {
  private static final Logger LOG = LoggerFactory.getLogger(WriteBack.class);
  private static final int MOST_ENTRIES = 100;

  private static final String RESULTS =
      """
      (select j.id as entry, j.action, j.reference_code, j.opening, u.* from
         (select *, layover.log(null, written_at, 'run ' || run_id || ': ') as opening from layover.journal where id in ({ids}) offset 0) j,
         unnest(row_ids, verbs, result_ids, coalesce(after, held), codes, subjects, details) u(row_id, verb, result_id, record, code, subject, detail)) e""";

  /** Whether the row still has the result that the write took it to have. */
  private static final String OURS =
      "(case e.action when 'create' then coalesce(s.result_id, '') = '' else s.result_entry is not null end)";

  /** PostgreSQL can store an escaped byte 0 in JSON, but then cannot read any field of it. */
  private static final String RECORD =
      "(case when strpos(e.record, '\\u0000') = 0 then e.record else regexp_replace(e.record, '(?<!\\\\)((\\\\\\\\)*)\\\\u0000', '\\1\\\\ufffd', 'g') end)::json";

  /** Setting a reference that was put off is part of creating the row, and moves it no further. */
  private static final String BATCH =
      """
      case when not %s or s.batch_number >= 1000 then s.batch_number
           when e.verb in ('created', 'unlinked') then least(s.batch_number + 10, 999)
           when e.verb in ('failed', 'blocked', 'in doubt') and s.result_action is distinct from 'unlinked' then least(s.batch_number + 1, 999)
           else s.batch_number end"""
          .formatted(OURS);

  private static final String UPDATE =
      """
      update {stage} s set
        batch_number = {batch}, batch_last = {batch},
        batch_first = case when s.batch_number = s.batch_last then s.batch_first else s.batch_number end,
        result_id = case when {written} then e.result_id else s.result_id end,
        result_referencecode = case when not {written} then s.result_referencecode when e.reference_code is null then e.result_id
                                    else coalesce({record} ->> e.reference_code, e.result_id) end,
        result_raw_content = case when {written} then {record} else s.result_raw_content end,
        result_entry = case when {written} then e.entry else s.result_entry end,
        result_action = case when not {written} then s.result_action when e.verb = 'linked' then 'created' else e.verb end,
        status_referencecode = case when {ours} then e.code else s.status_referencecode end,
        status_subject = case when {ours} then e.subject else s.status_subject end,
        status_description = concat(s.status_description || E'\\n', e.opening, replace(e.verb, 'unlinked', 'created'), ' ' || e.result_id,
          ': ' || e.code || ' ' || e.subject, '. ' || nullif(e.detail, ''),
          case when not {ours} then ' (the result_id that was typed meanwhile is kept)' end),
        {restamp}
      from {results} where s.row_id = e.row_id""";

  private static final String UPDATE_DELETED =
      """
      update layover.deleted_row d set data = (
        select to_json(r.*) from json_populate_record(json_populate_record(null::{stage}, d.data), json_build_object(
          'result_id', e.result_id, 'result_raw_content', {record}, 'result_action', e.verb, 'result_entry', e.entry)) r)
      from {results} where d.table_id = {id} and d.row_id = e.row_id and e.record is not null and e.action = 'create'""";

  private record Sweep(int tableId, String table, List<Long> ids, long rows) {}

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
    long last =
        staging.borrow(
            sql -> sql.number("select max(id) from layover.journal where state = 'committed'"));
    boolean told = false;
    while (last > 0) {
      try {
        if (!staging.borrow(sql -> sql.inTransaction(() -> sweep(sql, last)))) {
          return;
        }
      } catch (SqlFailure e) {
        if (!e.is("55P03", "40P01")) {
          throw e;
        }
        LOG.info("Write-back met a lock", e);
        stop.check();
        if (!told) {
          progress.note(
              "Waiting to write results back: another session has a transaction open on those staged rows. Commit it or roll it back.");
          told = true;
        }
      }
    }
  }

  /** Does some entries of one table, and returns whether there may be more. */
  private static boolean sweep(Sql sql, long last) {
    List<Sweep> waiting =
        sql.list(
            """
        select t.id, t.name, array_agg(j.id::text) as ids, sum(cardinality(j.row_ids))
        from (select id, table_id, row_ids from layover.journal where state = 'committed' and id <= ? order by id limit ? for update) j
        join layover.staged_table t on t.id = j.table_id group by 1, 2 order by min(j.id)""",
            row ->
                new Sweep(
                    row.getInt(1),
                    row.getString(2),
                    Sql.strings(row, "ids").stream().map(Long::valueOf).toList(),
                    row.getLong(4)),
            last,
            MOST_ENTRIES);
    // Giving way within the deadlock timeout means that a DBA's statement is never the one to fail.
    sql.execute("set local lock_timeout = '400ms'; set local synchronous_commit = off");
    for (Sweep sweep : waiting) {
      String ids = Journal.list(sweep.ids());
      Map<String, Object> parts =
          Map.of(
              "stage",
              "stage." + quote(sweep.table()),
              "id",
              sweep.tableId(),
              "ours",
              OURS,
              "batch",
              BATCH,
              "written",
              "(e.record is not null and " + OURS + ")",
              "record",
              RECORD,
              "restamp",
              StagedTable.restamp("s"),
              "results",
              Template.fill(RESULTS, Map.of("ids", ids)));
      if (sql.execute(Template.fill(UPDATE, parts)) < sweep.rows()) {
        sql.execute(Template.fill(UPDATE_DELETED, parts));
      }
      sql.execute("update layover.journal set state = 'recorded' where id in (" + ids + ")");
    }
    return waiting.stream().mapToInt(sweep -> sweep.ids().size()).sum() == MOST_ENTRIES;
  }
}
