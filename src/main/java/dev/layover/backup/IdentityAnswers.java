package dev.layover.backup;

import static dev.layover.postgres.Quoting.quoted;

import dev.layover.postgres.Sql;
import dev.layover.project.Project;
import dev.layover.run.RefusedException;
import dev.layover.staging.Conflicts;
import dev.layover.staging.PlaybookState;
import dev.layover.staging.Shape;
import dev.layover.staging.StagedTable;
import java.util.List;

/**
 * Settles the rows that {@link KeyChanges} has held: each is the same as a gone row, or a new one.
 */
public final class IdentityAnswers {
  private final Project project;
  private final Sql sql;
  private final Merge merge;

  /** What a held row is. */
  public enum Answer {
    SAME,
    NEW
  }

  IdentityAnswers(Project project, Sql sql, Merge merge) {
    this.project = project;
    this.sql = sql;
    this.merge = merge;
  }

  /** Settles the held rows that fit a condition on the staged table, and returns how many. */
  public long give(Answer answer, StagedTable table, String condition) {
    String chosen =
        "name <> '' and row_id in (select row_id from "
            + table.stage()
            + " where "
            + condition
            + ")";
    if (answer == Answer.SAME) {
      return takeAsSame(table, chosen);
    }
    long rows =
        sql.execute(
            "delete from layover.conflict where side = 'held' and table_id = "
                + table.id()
                + " and ("
                + chosen
                + " or name <> '' and row_id in (select row_id from "
                + table.deleted()
                + " d))");
    Conflicts.refresh(sql, table);
    return rows;
  }

  /**
   * Each gone row comes back with the values of its held row, as if a backup had found it changed,
   * and the held row goes.
   */
  private long takeAsSame(StagedTable table, String chosen) {
    String held =
        " from layover.conflict c where side = 'held' and table_id = "
            + table.id()
            + " and "
            + chosen;
    String unedited = HeldRows.unedited(sql, table, chosen);
    String pairs =
        "select h.row_id, h.earlier_row_id from layover.earlier_holder h join "
            + table.original()
            + " e on e.row_id = h.earlier_row_id and e.row_gone is not null join "
            + table.original()
            + " n on n.row_id = h.row_id and n.row_gone is null where h.table_id = "
            + table.id();
    refuseAny(
        "select row_id" + held + " except select row_id from (" + pairs + ") p",
        table,
        "has no gone row that it could be.\nSend it with --as new, or leave it out of this with --where. ");
    refuseAny(
        "select row_id" + held + " except select unnest(" + unedited + ")",
        table,
        "has edits by hand, which would be lost.\nTake them back, and make them again afterwards; or leave it out of this with --where.");

    List<String> read =
        sql.list(
                "select columns from layover.source_read where table_id = ?",
                row -> Sql.strings(row, "columns"),
                table.id())
            .get(0);
    Shape whole = table.shape();
    Shape shape =
        new Shape(
            whole.sources(),
            whole.origin(),
            whole.sourceTable(),
            whole.columns().stream().filter(part -> read.contains(part.name())).toList(),
            whole.key(),
            whole.foreignKeys());
    long rows =
        sql.execute(
            "create temp table layover_same as select "
                + quoted("o", shape.names())
                + ", p.earlier_row_id as row_id, o.row_source from "
                + table.original()
                + " o join ("
                + pairs
                + ") p using (row_id) where row_id in (select unnest("
                + unedited
                + "))");
    if (rows == 0) {
      sql.execute("drop table layover_same");
      return 0;
    }
    HeldRows.discard(sql, table, unedited);
    sql.execute(
        "delete from layover.unselected_row where table_id = "
            + table.id()
            + " and row_id in (select row_id from layover_same)");
    merge.run(
        List.of(
            new Arrival(project.table(table.name()).orElseThrow(), shape, "layover_same", rows)),
        PlaybookState.hasRun(sql) ? Playbook.read(project) : Playbook.NONE,
        (name, source) -> source.runAsPaired());
    return rows;
  }

  private void refuseAny(String rows, StagedTable table, String problem) {
    sql.text(rows + " order by 1 limit 1")
        .ifPresent(
            row -> {
              throw new RefusedException(
                  "The held row of " + table.name() + " with row_id " + row + " " + problem);
            });
  }
}
