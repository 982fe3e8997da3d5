package dev.layover.restore.plan;

import static dev.layover.postgres.Quoting.literal;

import dev.layover.mapping.Mapping;
import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.staging.StagedTable;
import dev.layover.text.Template;
import java.util.List;
import java.util.Map;

/**
 * Finds the rows on which the SQL of a field fails, such as a cast of "n/a", so that they can fail
 * alone.
 */
final class FaultyRows {
  /**
   * A caught error costs a subtransaction, so rows are tried one by one only within a block that
   * failed.
   */
  private static final String SEARCH =
      """
      declare layover_block bigint[]; layover_row bigint;
      begin
        for layover_block in select array_agg(row_id) from {stage} where {condition} group by row_id / 256 loop
          begin
            perform max(length({expression}::text)) from {stage} where row_id = any (layover_block);
          exception when others then
            foreach layover_row in array layover_block loop
              begin
                perform length({expression}::text) from {stage} where row_id = layover_row;
              exception when others then
                insert into pg_temp.layover_faulty values ({id}, layover_row, {name} || ': ' || sqlerrm) on conflict do nothing;
              end;
            end loop;
          end;
        end loop;
      end""";

  private FaultyRows() {}

  /** Whether a plan may have failed on the values of some row. */
  static boolean explains(SqlFailure failure, List<Plan> plans) {
    return !ServerErrors.isPassing(failure.reason()) && plans.stream().anyMatch(Plan::hasSqlFields);
  }

  static void find(Sql sql, Plan plan) {
    StagedTable table = plan.mapping().staged();
    sql.execute("delete from pg_temp.layover_faulty where table_id = " + table.id());
    for (Mapping.Field field : plan.mapping().fields()) {
      if (field.column() == null) {
        sql.execute(
            "do "
                + literal(
                    Template.fill(
                        SEARCH,
                        Map.of(
                            "stage",
                            table.stage(),
                            "condition",
                            plan.selection().condition(),
                            "expression",
                            field.expression(),
                            "id",
                            table.id(),
                            "name",
                            literal(field.name())))));
      }
    }
  }
}
