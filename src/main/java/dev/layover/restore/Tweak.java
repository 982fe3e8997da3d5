package dev.layover.restore;

import dev.layover.mapping.Mapping;
import dev.layover.postgres.Sql;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.Selection;
import dev.layover.staging.Conflicts;
import dev.layover.staging.Run;
import dev.layover.staging.StagedTable;
import dev.layover.staging.State;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends the edits of restored rows. A table's are found when its turn comes, after its parents' are
 * sent.
 */
public final class Tweak {
  /** Of one table's edited rows, those that are taken and those that wait in other batches. */
  public record Taken(String table, long rows, long waiting, long parked) {}

  private final Tables tables;
  private final Sql sql;
  private final Function<StagedTable, String> condition;
  private final @Nullable Integer batch;
  private final boolean lowestOnly;
  private boolean retrying;

  private Tweak(
      Tables tables,
      Function<StagedTable, String> condition,
      @Nullable Integer batch,
      boolean lowestOnly) {
    this.tables = tables;
    this.condition = condition;
    this.batch = batch;
    this.lowestOnly = lowestOnly;
    sql = tables.migration.sql();
  }

  /**
   * Takes the given batch; or else all that are not parked, or only the lowest of them that has
   * edits.
   */
  public static Tweak ofEdits(Tables tables, @Nullable Integer batch, boolean allBatches) {
    return new Tweak(tables, table -> "true", batch, batch == null && !allBatches);
  }

  /**
   * Takes the updates that failed or were skipped. A reference that was put off is a restore's to
   * set.
   */
  public static Tweak ofFailures(Tables tables, @Nullable Integer batch) {
    Tweak tweak =
        new Tweak(
            tables,
            table ->
                "status_referencecode <> '' and result_action is distinct from 'unlinked' and (status_referencecode = 'SKIPPED' or "
                    + State.among(State.FAILED, State.BLOCKED)
                    + ")",
            batch,
            false);
    tweak.retrying = true;
    return tweak;
  }

  /** Takes the rows whose conflicts have been settled. */
  static Tweak ofSettled(Tables tables) {
    return new Tweak(
        tables,
        table ->
            "row_id in (select row_id from layover.conflict where settled is not null and table_id = "
                + table.id()
                + ")",
        null,
        false);
  }

  /** What it would take. */
  public List<Taken> preview() {
    return each((plan, amend) -> {}, mapping -> {}, false);
  }

  public List<Taken> run(Run run, int threads) {
    tables.seed();
    new DestinationGuard(tables.migration).bind(tables.mappings);
    Pass pass = new Pass(tables, run, threads);
    List<Taken> taken =
        each((plan, amend) -> pass.update(plan, amend), tables.flow::complete, lowestOnly);
    sql.execute(
        "update layover.staged_table set open_tweak_batch = null where open_tweak_batch is not null and name = any (?::text[])",
        tables.names());
    Conflicts.refreshAll(sql);
    return taken;
  }

  private List<Taken> each(BiConsumer<Plan, Amend> send, Consumer<Mapping> done, boolean remember) {
    List<Taken> taken = new ArrayList<>();
    for (Mapping mapping : tables.mappings) {
      StagedTable table = mapping.staged();
      String restored =
          "result_id <> '' and "
              + condition.apply(table)
              + " and coalesce(row_exclusion, '') = '' and row_merged_into is null and status_referencecode is distinct from 'IN_DOUBT' and not "
              + Conflicts.unsettled(table, "source", "held");
      if (!sql.exists("select from " + table.stage() + " where " + restored)) {
        taken.add(new Taken(table.name(), 0, 0, 0));
        done.accept(mapping);
        continue;
      }
      Plan plan = new Plan(sql, mapping, new Selection(restored, 0, false));
      Amend amend = new Amend(tables.migration, mapping, false);
      Selection edited =
          tables.migration.planner().edited(plan, row -> amend.edit(row).isDue(retrying));
      Integer chosen = lowestOnly && edited.rows() > 0 ? lowest(table, edited, remember) : batch;
      Selection selection =
          Selection.of(sql, table, edited.condition() + " and " + Tables.batches(chosen));
      long parked =
          Selection.of(
                  sql,
                  table,
                  edited.condition()
                      + " and not "
                      + Tables.batches(chosen)
                      + " and not "
                      + Tables.batches(null))
              .rows();
      taken.add(
          new Taken(
              table.name(), selection.rows(), edited.rows() - selection.rows() - parked, parked));
      send.accept(plan.narrowed(selection), amend);
      done.accept(mapping);
    }
    return taken;
  }

  /** The batch that an unfinished tweak had, or else the lowest; null if all are parked. */
  private @Nullable Integer lowest(StagedTable table, Selection edited, boolean remember) {
    Integer lowest =
        sql.text(
                "select coalesce(open_tweak_batch, (select min(batch_number) from "
                    + table.stage()
                    + " where "
                    + edited.condition()
                    + " and "
                    + Tables.batches(null)
                    + ")) from layover.staged_table where id = "
                    + table.id())
            .map(Integer::valueOf)
            .orElse(null);
    if (remember) {
      sql.execute(
          "update layover.staged_table set open_tweak_batch = ?::int where id = ?",
          lowest,
          table.id());
    }
    return lowest;
  }
}
