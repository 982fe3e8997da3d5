package dev.layover.restore;

import dev.layover.connector.Held;
import dev.layover.connector.Rejection;
import dev.layover.mapping.Mapping;
import dev.layover.postgres.Sql;
import dev.layover.restore.plan.Merges;
import dev.layover.restore.plan.Selection;
import dev.layover.staging.Entry;
import dev.layover.staging.Run;
import dev.layover.staging.StagedTable;
import dev.layover.staging.State;
import dev.layover.staging.Verb;
import dev.layover.text.Template;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Deletes the records that Layover created and whose rows the source has lost, children first. */
public final class Purge {
  private static final String ROWS =
      """
      select s.row_id, s.result_id, coalesce(b.held, s.result_raw_content::text) from {stage} s
        left join (select j.id, u.* from layover.journal j, unnest(j.row_ids, j.held) u(row_id, held) where j.id = {entry} and j.after is not null) b on b.row_id = s.row_id
      where s.row_id in ({ids}) order by s.row_id desc""";

  private final Tables tables;
  private final Sql sql;
  private final String condition;

  public Purge(Tables tables, @Nullable Integer batch) {
    this.tables = tables;
    sql = tables.migration.sql();
    condition =
        "row_gone is not null and result_action in ('created', 'unlinked') and "
            + Tables.batches(batch)
            + " and "
            + State.among(State.GONE, State.FAILED, State.BLOCKED);
  }

  /** How many records of each table it will try to delete. */
  public Map<String, Long> rows() {
    Map<String, Long> rows = new LinkedHashMap<>();
    tables.mappings.forEach(
        mapping ->
            rows.put(
                mapping.name(),
                Selection.of(sql, mapping.staged(), gone(mapping.staged())).rows()));
    return rows;
  }

  public void run(Run run, int threads) {
    Pass pass = new Pass(tables, run, threads);
    for (int i = tables.mappings.size() - 1; i >= 0; i--) {
      delete(pass, tables.mappings.get(i));
    }
  }

  /** A chunk is the rows of one journal entry, and the later entries hold the children. */
  private void delete(Pass pass, Mapping mapping) {
    StagedTable table = mapping.staged();
    String gone = gone(table);
    List<Map.Entry<Long, String>> chunks =
        sql.list(
            "select result_entry, string_agg(row_id::text, ',') from "
                + table.stage()
                + " where "
                + gone
                + " group by 1 order by 1 desc",
            row -> Map.entry(row.getLong(1), row.getString(2)));
    if (chunks.isEmpty()) {
      return;
    }
    Entry.Heading heading = mapping.heading();
    TakeBack operation = new TakeBack(tables, heading, Entry.Action.DELETE);
    Map<String, Rejection> shared =
        Sharing.among(
            tables,
            heading,
            "select result_id from " + table.stage() + " where " + gone,
            "row_gone is null");
    sql.texts(
            "select t.result_id from "
                + Merges.survivors(table)
                + " c join "
                + table.stage()
                + " m using (row_id) join "
                + table.stage()
                + " t on t.row_id = c.survivor where m.row_gone is null and t.row_gone is not null")
        .forEach(id -> shared.put(id, Sharing.SHARED));
    pass.run(
        table.name() + " (deletions)",
        Selection.of(sql, table, gone).rows(),
        mapping.heading(),
        operation,
        receiver ->
            chunks.forEach(
                chunk ->
                    receiver.accept(
                        new Pass.Work<>(
                            chunk.getKey(),
                            0,
                            List.of(
                                () ->
                                    tables.migration.staging.borrow(
                                        borrowed ->
                                            borrowed.list(
                                                Template.fill(
                                                    ROWS,
                                                    Map.of(
                                                        "stage",
                                                        table.stage(),
                                                        "entry",
                                                        chunk.getKey(),
                                                        "ids",
                                                        chunk.getValue())),
                                                row ->
                                                    new Written(
                                                        row.getLong(1),
                                                        heading,
                                                        null,
                                                        Verb.CREATED,
                                                        new Held(
                                                            row.getString(2), row.getString(3)),
                                                        null,
                                                        "",
                                                        null,
                                                        null,
                                                        List.of(),
                                                        shared.get(row.getString(2))))))))));
  }

  /** While a table holds rows that may be corrections, what seems gone may be what they correct. */
  private String gone(StagedTable table) {
    return condition
        + " and not exists (select from layover.conflict where side = 'held' and table_id = "
        + table.id()
        + ")";
  }
}
