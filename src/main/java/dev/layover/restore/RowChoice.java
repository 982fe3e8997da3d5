package dev.layover.restore;

import dev.layover.mapping.zone.StatementZones;
import dev.layover.project.Project;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.sql.UserCondition;
import dev.layover.staging.table.StagedTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Some rows of one table, as a user names them: {@code TABLE: CONDITION}. */
public record RowChoice(String table, UserCondition condition) {
  public static final String ONLY_USAGE =
      "--only takes a table and one condition, with no semicolon, as in: --only \"matters: number = 'M-17'\"";

  /** Parses the text, in which a table's name alone means all its rows. */
  public static RowChoice parse(String text, String usage) {
    String[] parts = text.split(":", 2);
    return new RowChoice(
        parts[0].strip(),
        parts.length == 1 || parts[1].isBlank()
            ? UserCondition.ALL_ROWS
            : UserCondition.parse(parts[1], usage));
  }

  /** Returns the staged table, and refuses a name that the project or staging lacks. */
  public StagedTable staged(Project project, Map<String, StagedTable> all) {
    project.select(List.of(table));
    return Optional.ofNullable(all.get(project.table(table).orElseThrow().name()))
        .orElseThrow(
            () ->
                new RefusedException(
                    "Table \"" + table + "\" is not in staging yet. Run: layover backup"));
  }

  /** Returns a query for the ids of the rows as they are now, and refuses a choice of none. */
  public String rowIds(Project project, Sql sql, StagedTable staged) {
    sql.execute("drop table if exists pg_temp.layover_chosen");
    long rows =
        new StatementZones(project, sql)
            .select(
                "The condition",
                staged,
                "",
                "select row_id from " + staged.stage() + " where " + condition.sql(),
                query -> sql.execute("create temp table layover_chosen as " + query));
    if (rows == 0) {
      throw new RefusedException(
          "No row of "
              + staged.name()
              + " meets the condition.\nTry it with: layover sql \"select * from "
              + staged.name()
              + " where ...\"");
    }
    return "select row_id from pg_temp.layover_chosen";
  }
}
