package dev.layover.restore;

import static dev.layover.postgres.Quoting.literal;
import static java.util.Objects.requireNonNullElse;

import dev.layover.mapping.Mapping;
import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.postgres.SqlScript;
import dev.layover.project.TableSpec;
import dev.layover.restore.plan.Family;
import dev.layover.run.RefusedException;
import dev.layover.staging.StagedTable;
import dev.layover.staging.State;
import dev.layover.text.Words;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Chooses some rows of one table, their descendants, and the ancestors that those need. */
public record Pilot(String table, String condition, long limit) {
  /** From {@code TABLE: CONDITION}, or a table's name alone. */
  public static Pilot parse(String only, @Nullable Long limit) {
    String[] parts = only.split(":", 2);
    String condition = parts.length == 1 || parts[1].isBlank() ? "true" : parts[1];
    if (SqlScript.split("select (" + condition + "\n)").size() != 1
        || (limit != null && limit < 1)) {
      throw new RefusedException(
          "A pilot takes a table and one condition, with no semicolon, and a limit of at least 1, as in: --only \"matters: status = 'open'\" --limit 20");
    }
    return new Pilot(parts[0].strip(), condition, requireNonNullElse(limit, Long.MAX_VALUE));
  }

  /**
   * For each table, the condition that a row is chosen. Rows that are restored count toward the
   * limit, so that the same pilot takes the same rows.
   */
  Function<StagedTable, String> choose(Tables tables, @Nullable Integer batch) {
    Sql sql = tables.migration.sql();
    String name = tables.migration.project.table(table).map(TableSpec::name).orElse(table);
    StagedTable start =
        tables.mappings.stream()
            .filter(mapping -> mapping.name().equals(name))
            .findFirst()
            .map(Mapping::staged)
            .orElseThrow(
                () ->
                    new RefusedException(
                        "The pilot names \""
                            + table
                            + "\", which is not among the tables to restore. "
                            + Words.suggest(table, tables.names())
                            + "\nWrite it as TABLE: CONDITION, as in \"matters: status = 'open'\"."));
    String wanted =
        State.among(
            State.CREATED,
            State.MATCHED,
            State.PENDING,
            State.FAILED,
            State.BLOCKED,
            State.SKIPPED);
    Family family = new Family(sql, tables.tiers, tables.tabled(wanted));
    try {
      if (family.mark(
              0,
              start,
              "select row_id from "
                  + start.stage()
                  + " where "
                  + wanted
                  + " and (batch_number < "
                  + StagedTable.PARKED
                  + " or result_id <> '' or batch_number = "
                  + batch
                  + ") and ("
                  + condition
                  + "\n) order by batch_group, row_id limit "
                  + limit)
          == 0) {
        throw new RefusedException(
            "No row of "
                + name
                + " meets the pilot's condition. Try it with: layover sql \"select * from "
                + name
                + " where ...\"");
      }
    } catch (SqlFailure e) {
      throw ServerErrors.isPassing(e.reason())
          ? e
          : new RefusedException(
              "The pilot's condition does not work on stage."
                  + name
                  + ": "
                  + ServerErrors.inFull(e.reason()),
              e);
    }
    family.spreadToKin();
    return staged ->
        "row_id = any ("
            + literal(
                sql.text(
                        "select array(select row_id from "
                            + Family.MARKS
                            + " where table_id = "
                            + staged.id()
                            + ")")
                    .orElseThrow())
            + "::bigint[])";
  }
}
