package dev.layover.backup.merge;

import static dev.layover.sql.Quoting.quote;
import static dev.layover.sql.Quoting.quoted;
import static java.util.stream.Collectors.joining;

import dev.layover.backup.read.LoadedTable;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.schema.Table;
import dev.layover.sql.Sql;
import dev.layover.staging.ledger.ConflictStore;
import dev.layover.staging.source.EarlierHolderStore;
import dev.layover.staging.source.RowIdQuery;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.SqlTemplate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Finds the rows whose keys cannot be trusted to identify them: a key that the source has reused
 * for another row, and a row whose key is now spelt differently. Such a row is staged as a new row
 * and held for the user's answer, and the row that it may be is marked gone.
 *
 * <p>This class works on the temporary tables {@code layover_diff} of {@link RowDiff} and {@code
 * layover_missing} of {@link MissingRows}, and lists its findings in {@code layover_questioned}.
 */
final class KeyChanges {
  /**
   * Keeps the candidates that have a record or edits by hand. For any other row, mistaking its
   * identity loses nothing.
   */
  static final String WITH_RECORD_OR_EDITS =
      """
      (select c.* from {candidates} c left join {stage} s on s.row_id = c.old_id left join {layer} l on l.row_id = c.old_id
       where s.row_id is null and l.row_id is not null or s.result_id <> '' or s.status_referencecode = 'IN_DOUBT'
         or not {unedited})""";

  /** Finds gone rows whose keys are back with other values, unless they had only left a filter. */
  private static final String RETURNED =
"""
select d.old_id, d.new_id from layover_diff d
join {original} o on o.row_id = d.old_id join {incoming} i on i.row_id = d.new_id
where o.row_gone is not null
  and o.row_id not in (select row_id from layover.unselected_row where table_id = {id})
  and not record_image_eq(row({oldValues}), row({newValues}))""";

  /** Finds the missing and gone rows that no row of this read or an earlier one is paired with. */
  private static final String UNPAIRED =
"""
(select row_id as old_id from layover_missing
 union all select row_id from {original} where row_gone is not null
 except select old_id from layover_diff where new_id is not null
 except select earlier_row_id from layover.earlier_holder where table_id = {id})""";

  /** Questions every new row that is left, when all the earlier rows have gone at once. */
  private static final String REPLACED =
"""
insert into layover_questioned
select null, new_id, 'replaced' from (
  select new_id from layover_diff where old_id is null and new_id is not null
  except select new_id from layover_questioned) n""";

  /** Turns a reused key's changed row into a missing row and a new one. */
  private static final String SPLIT =
      """
      insert into layover_diff (old_id) select q.old_id from layover_questioned q join {original} o on o.row_id = q.old_id where q.name = 'reused' and o.row_gone is null;
      update layover_diff set old_id = null where new_id in (select new_id from layover_questioned where name = 'reused')""";

  /** Pairs a missing or gone row with a new row, where those two alone have the same signature. */
  private static final String RESPELT =
      """
      insert into layover_questioned select old_id, new_id, 'respelt' from (
        select min(old_id) as old_id, min(new_id) as new_id from (
          select row_id as old_id, null::bigint as new_id, row_source, {signature} as signature from {original} r
          where row_id in (select old_id from layover_earlier except select old_id from layover_questioned)
          union all select null, row_id, row_source, {signature} from {incoming} r
          where row_id in (select new_id from layover_diff where old_id is null except select new_id from layover_questioned)) r
        where signature is not null group by row_source, signature having count(old_id) = 1 and count(new_id) = 1) p""";

  private final Sql sql;
  private final StagedTable table;
  private final LoadedTable loaded;
  private final List<String> key;
  private final List<SourceSchema.SourceColumn> data;
  private final Map<String, Object> placeholders;

  /** Expects the backup and the loaded table both to have the column types of {@code merged}. */
  KeyChanges(
      Sql sql, StagedTable table, LoadedTable loaded, SourceSchema merged, List<String> key) {
    this.sql = sql;
    this.table = table;
    this.loaded = loaded;
    this.key = key;
    data =
        merged.columns().stream()
            .filter(
                sourceColumn ->
                    !key.contains(sourceColumn.name())
                        && !(loaded.spec().isAttachmentTable()
                            && sourceColumn.name().equals(FileTable.MODIFIED_AT))
                        && loaded.schema().column(sourceColumn.name()).isPresent()
                        && table.schema().column(sourceColumn.name()).isPresent())
            .toList();
    placeholders =
        Map.of(
            "id",
            table.id(),
            "original",
            table.original(),
            "stage",
            table.stage(),
            "layer",
            table.uneditedTable(sql),
            "incoming",
            loaded.relation(),
            "unedited",
            SuspendedRows.isUnedited());
  }

  /**
   * Finds reused and respelt keys. Call this before the missing rows are settled.
   *
   * @param hadKey whether the key identified the rows at the last backup; only then can it be
   *     reused
   * @param reusesHighestKeys whether the source may give out the keys of its last rows again
   */
  void find(boolean hadKey, boolean reusesHighestKeys) {
    sql.execute(
        "drop table if exists pg_temp.layover_questioned, pg_temp.layover_earlier; create temp table layover_questioned (old_id bigint, new_id bigint, name text)");
    dropWithdrawn();
    if (hadKey
        && !data.isEmpty()
        && sql.exists("select from layover_diff where old_id is not null and new_id is not null")) {
      findReused(reusesHighestKeys);
    }
    if (sql.exists("select from layover_diff where old_id is null and new_id is not null")) {
      findRespelt();
    }
  }

  /**
   * Splits each reused key's two rows in {@code layover_diff}. Call this after the missing rows are
   * settled.
   */
  void split() {
    sql.execute(SqlTemplate.fill(SPLIT, placeholders));
  }

  /**
   * Holds the questioned rows, and returns their number.
   *
   * @param added a relation that gives each {@code new_id} its {@code row_id}
   */
  long hold(String added) {
    new EarlierHolderStore(sql)
        .add(
            table,
            SqlTemplate.fill(
"""
select a.row_id, q.old_id from layover_questioned q join {added} a using (new_id)
where q.old_id is not null""",
                Map.of("added", added)));
    return new ConflictStore(sql)
        .hold(
            table,
            "select a.row_id, q.name from layover_questioned q join "
                + added
                + " a using (new_id)");
  }

  /** Discards the held rows that the source no longer has, since they need no answer. */
  private void dropWithdrawn() {
    RowIdQuery goneRows = new RowIdQuery("select row_id from layover_missing where is_gone");
    List<Long> withdrawn =
        SuspendedRows.unedited(
            sql, table, ConflictStore.isHeldForKey().and(goneRows.containsRow()));
    SuspendedRows.discard(sql, table, withdrawn);
    sql.execute(
        SqlTemplate.fill(
"""
delete from layover_missing where row_id in ({rows});
delete from layover_diff where old_id in ({rows})""",
            Map.of("rows", RowIdQuery.of(withdrawn))));
  }

  /**
   * Lists the reused keys. A row that left a filter and comes back is expected to have changed, so
   * it needs as much evidence as a row that was never gone.
   */
  private void findReused(boolean reusesHighestKeys) {
    List<String> names = data.stream().map(SourceSchema.SourceColumn::name).toList();
    String returned =
        fill(RETURNED, Map.of("oldValues", quoted("o", names), "newValues", quoted("i", names)));
    String candidates =
        new ReuseEvidence(sql, table, loaded, data)
            .pairs(reusesHighestKeys && key.size() == 1 ? key.get(0) : null)
            .map(changed -> returned + " union " + changed)
            .orElse(returned);
    sql.execute(
        SqlTemplate.fill(
            "insert into layover_questioned select old_id, new_id, 'reused' from {rows} c",
            Map.of("rows", withRecordOrEdits("(" + candidates + ")"))));
  }

  private void findRespelt() {
    sql.execute(
        SqlTemplate.fill(
"""
create temp table layover_earlier as select old_id from {rows} c;
analyze layover_earlier""",
            Map.of("rows", withRecordOrEdits(SqlTemplate.fill(UNPAIRED, placeholders)))));
    if (!sql.exists("select from layover_earlier")) {
      return;
    }
    if (key.equals(List.of(Table.DIGEST))
        && loaded.schema().origin() == TextOrigin.POINT_FILE
        && sql.exists(
            "select from layover_missing m join layover_earlier e on e.old_id = m.row_id")) {
      throw loaded
          .spec()
          .refuse(
              "key",
              "has rows that were restored or edited, and have since changed or gone. The file gives them no id, so Layover cannot tell which of its new rows they are.\nExport the file with an id in each of those elements, or undo the restore and back up again.");
    }
    UnaryOperator<String> plainNumbers =
        text ->
            "regexp_replace(lower(btrim(" + text + ")), '(?<![0-9.])0+(?=[0-9])|[.]0+$', '', 'g')";
    pair(key, plainNumbers);
    pair(key, text -> "regexp_replace(lower(" + text + "), '[^[:alnum:]]', '', 'g')");

    // Weaker similarities count only if many rows have gone at once.
    long live = sql.number("select count(*) from " + table.original() + " where row_gone is null");
    long gone = sql.number("select count(*) from layover_missing where is_gone");
    long paired = sql.number("select count(*) from layover_questioned where name = 'respelt'");
    if (gone * 2 >= live || gone - paired >= 10) {
      pair(data.stream().map(SourceSchema.SourceColumn::name).toList(), plainNumbers);
    }
    if (gone == live
        && live > 1
        && sql.exists(
            "select from layover_missing m join layover_earlier e on e.old_id = m.row_id where is_lost")) {
      pair(key, text -> "substring(" + text + " from '^[^0-9]*0*([0-9]+)[^0-9]*$')");
      sql.execute(REPLACED);
    }
    sql.execute(
        "update layover_missing set is_gone = true where row_id in (select old_id from layover_questioned)");
  }

  /** Pairs gone and new rows whose columns are equal once {@code normalise} is applied to them. */
  private void pair(List<String> columns, UnaryOperator<String> normalise) {
    if (!columns.isEmpty()) {
      String values =
          columns.stream()
              .map(name -> normalise.apply("r." + quote(name) + "::text"))
              .collect(joining(", "));
      String signature =
          SqlTemplate.fill(
"""
(select md5(v::text) from (select array[{values}] as v offset 0) a
 where array_remove(v, null) <> '{}')""",
              Map.of("values", values));
      sql.execute(fill(RESPELT, Map.of("signature", signature)));
    }
  }

  private String withRecordOrEdits(String candidates) {
    return fill(WITH_RECORD_OR_EDITS, Map.of("candidates", candidates));
  }

  /** Fills a template with the table's names and some further values. */
  private String fill(String template, Map<String, String> further) {
    Map<String, Object> values = new HashMap<>(placeholders);
    values.putAll(further);
    return SqlTemplate.fill(template, values);
  }
}
