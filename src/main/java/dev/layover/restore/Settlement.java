package dev.layover.restore;

import static dev.layover.postgres.Quoting.literal;
import static dev.layover.postgres.Quoting.quote;

import dev.layover.postgres.Sql;
import dev.layover.project.TableSpec;
import dev.layover.staging.Conflicts;
import dev.layover.staging.StagedTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Settles conflicts in favour of one side, and sends what that takes. */
public final class Settlement {
  /** Whose value stands. */
  public enum Side {
    SOURCE,
    STAGING,
    DESTINATION
  }

  private Settlement() {}

  /**
   * Marks the conflicts of the rows that fit a condition, and returns how many. A row that has no
   * record has no destination value to take, nor one that was added by hand a source value, and
   * stays in conflict. So does a row that is held for a reused or respelt key: no side says which
   * row it is.
   */
  public static long mark(Sql sql, StagedTable table, Side side, String condition) {
    String layer = table.layer(sql);
    sql.execute(
        "drop table if exists pg_temp.layover_settling; create temp table layover_settling as select row_id, coalesce(result_id, '') <> '' as restored from "
            + table.stage()
            + " where "
            + Conflicts.unsettled(table, "source", "destination", "held")
            + " and row_id not in (select row_id from layover.conflict where side = 'held' and name <> '' and table_id = "
            + table.id()
            + ") and "
            + condition
            + (side == Side.DESTINATION
                ? " and result_id <> ''"
                : side == Side.SOURCE ? " and row_id in (select row_id from " + layer + ")" : ""));
    String chosen =
        "table_id = " + table.id() + " and row_id in (select row_id from layover_settling)";
    if (side == Side.SOURCE) {
      Set<String> inLayer = StagedTable.columnsOf(sql, layer).keySet();
      for (Disputes.Named dispute : Disputes.named(sql, table)) {
        String column = dispute.column();
        if (column != null && inLayer.contains(column) && table.columns().containsKey(column)) {
          sql.execute(
              "update "
                  + table.stage()
                  + " s set "
                  + quote(column)
                  + " = l."
                  + quote(column)
                  + "::text::"
                  + quote(table.type(column))
                  + " from "
                  + layer
                  + " l where l.row_id = s.row_id and s.row_id in (select row_id from layover.conflict where "
                  + chosen
                  + " and side = "
                  + literal(dispute.side())
                  + " and name = "
                  + literal(dispute.name())
                  + ")");
        }
      }
    }
    long marked =
        sql.execute(
            "update layover.conflict set settled = "
                + literal(side == Side.DESTINATION ? "leave" : "send")
                + " where settled is null and "
                + chosen);
    sql.execute(
        "delete from layover.conflict where table_id = "
            + table.id()
            + " and row_id in (select row_id from layover_settling where not restored)");
    Conflicts.refresh(sql, table);
    return marked;
  }

  /** The tweak that carries the settled conflicts of restored rows out, if there are any. */
  public static Optional<Tweak> toSend(Migration migration) {
    List<String> names =
        migration
            .sql()
            .texts(
                "select name from layover.staged_table t where exists (select from layover.conflict where table_id = t.id and settled is not null)")
            .stream()
            .filter(name -> migration.project.table(name).map(TableSpec::destination).isPresent())
            .toList();
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of(Tweak.ofSettled(new Tables(migration, names)));
  }
}
