package dev.layover.restore.plan;

import dev.layover.postgres.Sql;
import dev.layover.run.RefusedException;
import dev.layover.staging.StagedTable;
import dev.layover.text.Template;
import java.util.List;
import java.util.Map;

/** Follows {@code row_merged_into} from each duplicate to the row that stands for it. */
public final class Merges {
  private Merges() {}

  /**
   * A relation of {@code (row_id, survivor)}. It starts from the survivors, so a loop is simply not
   * in it.
   */
  public static String survivors(StagedTable table) {
    return Template.fill(
        """
        (with recursive merged as (
           select row_id, row_merged_into from {stage} where row_merged_into is not null
           union all select row_id, row_merged_into from {deleted} d where row_merged_into is not null),
         chain(row_id, survivor) as (
           select * from merged m where not exists (select from merged o where o.row_id = m.row_merged_into)
           union all select m.row_id, c.survivor from merged m join chain c on m.row_merged_into = c.row_id)
         select * from chain)""",
        Map.of("stage", table.stage(), "deleted", table.deleted()));
  }

  /** Refuses a table in which some duplicate leads to no row. */
  public static void check(Sql sql, StagedTable table) {
    if (!sql.exists("select from " + table.stage() + " where row_merged_into is not null")) {
      return;
    }
    List<String> lost =
        sql.texts(
            Template.fill(
                """
        select 'row ' || s.row_id || case when c.survivor is null then ' is in a loop, or leads into one' else ' leads to row ' || c.survivor || ', which is not there' end
        from {stage} s left join {survivors} c using (row_id)
        where s.row_merged_into is not null and not exists (select from {stage} t where t.row_id = c.survivor)
          and not exists (select from layover.deleted_row d where d.table_id = {id} and d.row_id = c.survivor)
        order by s.row_id limit 5""",
                Map.of("stage", table.stage(), "survivors", survivors(table), "id", table.id())));
    if (!lost.isEmpty()) {
      throw new RefusedException(
          "row_merged_into in stage."
              + table.name()
              + " must end at a row that is not merged itself:\n"
              + String.join("\n", lost)
              + "\nSet it to the survivor's row_id, and to null in the survivor.");
    }
  }
}
