package dev.layover.restore.plan;

import dev.layover.postgres.Sql;
import dev.layover.staging.StagedTable;

/**
 * The rows of one table that a pass takes.
 *
 * @param condition SQL over the staged table
 * @param rows how many they are
 */
public record Selection(String condition, long rows) {

  public static Selection counted(Sql sql, StagedTable table, String condition) {
    return new Selection(
        condition, sql.number("select count(*) from " + table.stage() + " where " + condition));
  }
}
