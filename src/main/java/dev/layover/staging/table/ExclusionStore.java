package dev.layover.staging.table;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.staging.schema.ReviewTables.EXCLUSION;

import dev.layover.sql.Sql;
import dev.layover.text.SqlTemplate;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Stores the rows that {@code layover exclude} has left out, in {@code layover.exclusion}, and sets
 * their {@code row_exclusion} to match. A reason that someone else gave a row is never changed.
 */
public final class ExclusionStore {
  private static final String NAME =
      """
      with old as (select * from layover.exclusion where table_id = {id}),
      named as (
        insert into layover.exclusion select {id}, row_id, {reason}, true from ({rowIds}) r
        on conflict (table_id, row_id) do update set reason = excluded.reason, is_named = true returning row_id)
      update {stage} s set row_exclusion = {reason} from named n left join old o using (row_id)
      where s.row_id = n.row_id and (coalesce(s.row_exclusion, '') = '' or s.row_exclusion = o.reason)""";

  private static final String UNNAME =
      "update layover.exclusion set is_named = false where table_id = {id} and is_named and row_id in ({rowIds})";

  private static final String NAMED =
      """
      select row_id, s.row_exclusion from {stage} s join layover.exclusion e using (row_id)
      where e.table_id = {id} and e.is_named and s.row_exclusion <> ''\
      """;

  /** A row that has an entry is left alone, as someone may have cleared its reason by hand. */
  private static final String COVER =
      """
      with added as (
        insert into layover.exclusion
        select {id}, row_id, r.reason, false from ({rows}) r (row_id, reason) join {stage} s using (row_id)
        where coalesce(s.row_exclusion, '') = '' on conflict do nothing returning row_id, reason)
      update {stage} s set row_exclusion = a.reason from added a where s.row_id = a.row_id""";

  private static final String RELEASE =
      """
      with freed as (
        delete from layover.exclusion e where table_id = {id}
          and not exists (select from ({rows}) r (row_id, reason) where r.row_id = e.row_id) returning row_id, reason)
      update {stage} s set row_exclusion = u.row_exclusion from freed f left join ({unedited}) u using (row_id)
      where s.row_id = f.row_id and s.row_exclusion = f.reason""";

  private final Sql sql;

  public ExclusionStore(Sql sql) {
    this.sql = sql;
  }

  /** Returns the ids of the tables that have entries. */
  public Set<Integer> tables() {
    return Set.copyOf(
        sql.dsl().selectDistinct(EXCLUSION.tableId).from(EXCLUSION).fetch(EXCLUSION.tableId));
  }

  /** Excludes the rows that a user named. */
  public void name(StagedTable table, String rowIds, String reason) {
    run(NAME, table, Map.of("rowIds", rowIds, "reason", literal(reason)));
  }

  /** Makes rows no longer count as named, and returns how many did. */
  public long unname(StagedTable table, String rowIds) {
    return run(UNNAME, table, Map.of("rowIds", rowIds));
  }

  /** Returns a query for the id and the reason of each named row that is still excluded. */
  public static String named(StagedTable table) {
    return SqlTemplate.fill(NAMED, Map.of("stage", table.stage(), "id", table.id()));
  }

  /**
   * Excludes the rows whose ids and reasons a query gives, and returns how many were not before.
   */
  public long cover(StagedTable table, String rows) {
    return run(COVER, table, Map.of("rows", rows));
  }

  /** Takes back the rows that a query no longer gives, and returns how many. */
  public long releaseAllBut(StagedTable table, String rows) {
    String unedited =
        table.uneditedTable(sql).equals(table.shaped())
            ? "select row_id, row_exclusion from " + table.shaped()
            : "select 0::bigint as row_id, null::text as row_exclusion";
    return run(RELEASE, table, Map.of("rows", rows, "unedited", unedited));
  }

  private long run(String template, StagedTable table, Map<String, String> more) {
    Map<String, Object> parts = new HashMap<>(more);
    parts.putAll(Map.of("stage", table.stage(), "id", table.id()));
    return sql.withoutPlannerMethod(
        "nestloop", () -> sql.execute(SqlTemplate.fill(template, parts)));
  }
}
