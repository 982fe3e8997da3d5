package dev.layover.restore.create;

import static java.util.Objects.requireNonNullElse;

import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.zone.StatementZones;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.restore.MappedTables;
import dev.layover.restore.RowChoice;
import dev.layover.restore.plan.Planner;
import dev.layover.restore.plan.ReferenceWalker;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.sql.UserCondition;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.RowState;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Messages;
import dev.layover.text.SqlTemplate;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A trial restore, as {@code restore --only} asks for: some rows of one table, their descendants,
 * and the ancestors that those need.
 */
public record Pilot(String table, UserCondition condition, long limit) {
  private static final String USAGE =
      "A pilot takes a table and one condition, with no semicolon, and a limit of at least 1, as in: --only \"matters: status = 'open'\" --limit 20";

  /**
   * Parses {@code TABLE: CONDITION}, or a table's name alone. A null limit means all matching rows.
   */
  public static Pilot parse(String only, @Nullable Long limit) {
    RowChoice rows = RowChoice.parse(only, USAGE);
    if (limit != null && limit < 1) {
      throw new RefusedException(USAGE);
    }
    return new Pilot(rows.table(), rows.condition(), requireNonNullElse(limit, Long.MAX_VALUE));
  }

  /** Returns this pilot with its condition rewritten, for example to fill in variables. */
  public Pilot rewritten(UnaryOperator<String> rewrite) {
    return new Pilot(table, UserCondition.parse(rewrite.apply(condition.text()), USAGE), limit);
  }

  /**
   * Chooses the rows, and returns each table's SQL condition for them. Rows that are already
   * restored count toward the limit, so that repeating a pilot takes the same rows.
   */
  Function<StagedTable, String> choose(
      Project project, Sql sql, Planner planner, MappedTables tables, @Nullable Integer batch) {
    String name = project.table(table).map(TableSpec::name).orElse(table);
    StagedTable start =
        tables.mappings().stream()
            .filter(mapping -> mapping.name().equals(name))
            .findFirst()
            .map(Mapping::staged)
            .orElseThrow(
                () ->
                    new RefusedException(
                        "The pilot names \""
                            + table
                            + "\", which is not among the tables to restore. "
                            + Messages.suggest(table, tables.names())
                            + "\nWrite it as TABLE: CONDITION, as in \"matters: status = 'open'\"."));
    String restorable =
        RowState.among(
            RowState.CREATED,
            RowState.MATCHED,
            RowState.PENDING,
            RowState.FAILED,
            RowState.BLOCKED,
            RowState.SKIPPED);
    ReferenceWalker walker =
        new ReferenceWalker(sql, tables.groups(), planner.tables(tables.mappings(), restorable));
    String firstRows =
        SqlTemplate.fill(
            """
            select row_id from {stage}
            where {restorable} and ({notParked} or result_id <> '' or batch_number = {batch}) and {condition}
            order by batch_group, row_id limit {limit}""",
            Map.of(
                "stage",
                start.stage(),
                "restorable",
                restorable,
                "notParked",
                RowConditions.NOT_PARKED,
                "batch",
                String.valueOf(batch),
                "condition",
                condition.sql(),
                "limit",
                limit));
    long marked =
        new StatementZones(project, sql)
            .select(
                "The pilot's condition", start, "", firstRows, rows -> walker.mark(0, start, rows));
    if (marked == 0) {
      throw new RefusedException(
          "No row of "
              + name
              + " meets the pilot's condition. Try it with: layover sql \"select * from "
              + name
              + " where ...\"");
    }
    walker.spreadToRelatives();
    return walker::isMarked;
  }
}
