package dev.layover.restore.create;

import dev.layover.mapping.model.Mapping;
import dev.layover.restore.MappedTables;
import dev.layover.restore.MergedRows;
import dev.layover.restore.TableResolver;
import dev.layover.restore.duplicate.DuplicateSearch;
import dev.layover.restore.order.TableGroup;
import dev.layover.restore.plan.Planner;
import dev.layover.restore.plan.Selection;
import dev.layover.script.RunContext;
import dev.layover.sql.Sql;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.RowState;
import dev.layover.staging.table.StagedTable;
import dev.layover.staging.table.StateCounts;
import dev.layover.text.Messages;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the rows of a restore, and refuses one that could not be written safely. It writes
 * nothing to a destination, which it may search on as many threads as the restore will have.
 */
public final class RestoreSelector {
  private final Sql sql;
  private final RunContext context;
  private final Planner planner;
  private final TableResolver resolver;
  private final CycleGuard cycleGuard;
  private final DuplicateSearch.Factory duplicates;

  public RestoreSelector(
      Sql sql,
      RunContext context,
      Planner planner,
      TableResolver resolver,
      CycleGuard cycleGuard,
      DuplicateSearch.Factory duplicates) {
    this.sql = sql;
    this.context = context;
    this.planner = planner;
    this.resolver = resolver;
    this.cycleGuard = cycleGuard;
    this.duplicates = duplicates;
  }

  /**
   * Selects the given batch of each table. For null, it selects the batch that an unfinished run
   * had, or else the lowest.
   */
  public RestoreSelection ofBatch(MappedTables tables, @Nullable Integer batch, int threads) {
    prepare(tables);
    Map<String, Integer> openBatches = new LinkedHashMap<>();
    Map<String, Selection> rows =
        select(
            tables,
            RowConditions.SENDABLE,
            table -> {
              int chosenBatch =
                  Stream.of(batch, table.openBatch())
                      .filter(Objects::nonNull)
                      .findFirst()
                      .orElseGet(() -> StateCounts.lowestBatch(sql, table));
              if (chosenBatch < StagedTable.PARKED) {
                openBatches.put(table.name(), chosenBatch);
              }
              return RowConditions.inBatch(chosenBatch);
            });
    return requireWritable(new RestoreSelection(tables, rows, openBatches, batch, false), threads);
  }

  /** Selects a pilot's rows in the given batch or, for null, in any batch that is not parked. */
  public RestoreSelection ofPilot(
      MappedTables tables, @Nullable Integer batch, Pilot pilot, int threads) {
    prepare(tables);
    Function<StagedTable, String> chosen =
        pilot.choose(context.project(), sql, planner, tables, batch);
    Map<String, Selection> rows =
        select(
            tables,
            RowConditions.SENDABLE,
            table -> RowConditions.inBatch(batch) + " and " + chosen.apply(table));
    return requireWritable(new RestoreSelection(tables, rows, Map.of(), batch, false), threads);
  }

  /**
   * Selects the failed, blocked and skipped rows of the given batch or, for null, of all unparked
   * batches. With {@code resend} it also selects rows in doubt, which keep that state until they
   * get another result.
   */
  public RestoreSelection ofFailures(
      MappedTables tables,
      @Nullable Integer batch,
      Function<StagedTable, String> among,
      boolean resend,
      int threads) {
    prepare(tables);
    Map<String, Selection> rows =
        select(
            tables,
            resend
                ? "(" + RowConditions.SENDABLE + " or " + RowConditions.IN_DOUBT + ")"
                : RowConditions.SENDABLE,
            table ->
                RowConditions.inBatch(batch)
                    + " and "
                    + among.apply(table)
                    + " and "
                    + RowState.among(
                        RowState.FAILED, RowState.BLOCKED, RowState.SKIPPED, RowState.IN_DOUBT));
    return requireWritable(new RestoreSelection(tables, rows, Map.of(), batch, resend), threads);
  }

  /**
   * Selects the pending rows of the given batch or, for null, of all unparked batches. If there are
   * any, it also selects the blocked rows, since the new rows may be their parents.
   */
  public RestoreSelection ofNewRows(MappedTables tables, @Nullable Integer batch, int threads) {
    prepare(tables);
    String pending =
        RowConditions.NO_RESULT
            + " and "
            + RowConditions.inBatch(batch)
            + " and "
            + RowState.among(RowState.PENDING);
    boolean anyPending =
        tables.mappings().stream()
            .anyMatch(
                mapping ->
                    sql.exists("select from " + mapping.staged().stage() + " where " + pending));
    Map<String, Selection> rows =
        select(
            tables,
            RowConditions.SENDABLE,
            table ->
                anyPending
                    ? RowConditions.inBatch(batch)
                        + " and "
                        + RowState.among(RowState.PENDING, RowState.BLOCKED)
                    : "false");
    return requireWritable(new RestoreSelection(tables, rows, Map.of(), batch, false), threads);
  }

  private void prepare(MappedTables tables) {
    resolver.prepareToSend(tables);
    for (Mapping mapping : tables.mappings()) {
      long replaced = MergedRows.replaceGoneSurvivors(sql, mapping.staged());
      if (replaced > 0) {
        context.log(
            mapping.name()
                + ": the source has lost "
                + Messages.count(replaced, "row")
                + " that others were merged into. For each, a duplicate that is left takes its place.");
      }
    }
  }

  private Map<String, Selection> select(
      MappedTables tables, String sendable, Function<StagedTable, String> condition) {
    Map<String, Selection> selections = new LinkedHashMap<>();
    for (Mapping mapping : tables.mappings()) {
      selections.put(
          mapping.name(),
          Selection.of(
              sql, mapping.staged(), condition.apply(mapping.staged()) + " and " + sendable));
    }
    return selections;
  }

  private RestoreSelection requireWritable(RestoreSelection selection, int threads) {
    List<TableGroup> groups = selection.tables().groups();
    groups.forEach(
        group ->
            cycleGuard.requireWritable(
                group, () -> selection.hasWork(group) ? selection.plans(sql, group) : List.of()));
    groups.stream()
        .filter(group -> selection.hasWork(group) && !selection.createsParentsOf(group))
        .flatMap(group -> selection.plans(sql, group).stream())
        .forEach(plan -> duplicates.of(plan, threads).requireAbsent());
    return selection;
  }
}
