package dev.layover.restore.tweak;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.HeldValues;
import dev.layover.mapping.model.Mapping;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.restore.MappedTables;
import dev.layover.restore.TableResolver;
import dev.layover.restore.destination.DestinationGuard;
import dev.layover.restore.engine.PlanSender;
import dev.layover.restore.plan.LineCache;
import dev.layover.restore.plan.Planner;
import dev.layover.restore.plan.Selection;
import dev.layover.sql.Sql;
import dev.layover.staging.ledger.ConflictSide;
import dev.layover.staging.ledger.ConflictStore;
import dev.layover.staging.ledger.Run;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import dev.layover.staging.table.StagedTableStore;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@code tweak} command: sends the edits of restored rows. A table's edits are detected only
 * after its parents' edits are sent.
 */
public final class TweakService {
  /**
   * Counts one table's edited rows: those that are selected, those that wait in other batches, and
   * those that are parked.
   */
  public record EditCounts(String table, long rows, long waiting, long parked) {}

  private final Sql sql;
  private final Planner planner;
  private final TableResolver resolver;
  private final DestinationGuard guard;
  private final PlanSender.Factory senders;
  private final UpdateOperations updates;

  public TweakService(
      Sql sql,
      Planner planner,
      TableResolver resolver,
      DestinationGuard guard,
      PlanSender.Factory senders,
      UpdateOperations updates) {
    this.sql = sql;
    this.planner = planner;
    this.resolver = resolver;
    this.guard = guard;
    this.senders = senders;
    this.updates = updates;
  }

  /** Counts the edited rows without sending any. */
  public List<EditCounts> preview(TweakSelection edits) {
    return preview(edits, ValueChanges.none());
  }

  /** Counts the edited rows, and collects their values. */
  public List<EditCounts> preview(TweakSelection edits, ValueChanges values) {
    return edits.tables().mappings().stream()
        .map(mapping -> tweak(edits, mapping, null, values))
        .toList();
  }

  public List<EditCounts> run(TweakSelection edits, Run run, int threads) {
    MappedTables tables = edits.tables();
    resolver.prepareToSend(tables);
    guard.bind(tables.mappings());
    PlanSender sender = senders.start(tables, run, threads);
    List<EditCounts> counts = new ArrayList<>();
    for (Mapping mapping : tables.mappings()) {
      counts.add(tweak(edits, mapping, sender, ValueChanges.none()));
      tables.processor().complete(mapping);
    }
    new StagedTableStore(sql).closeTweakBatches(tables.names());
    new ConflictStore(sql).refreshAllStatuses();
    return counts;
  }

  /** Sends the {@linkplain HeldValues held values} that a restore has just made due. */
  public void sendHeldValues(Project project, Run run, int threads) {
    Map<String, StagedTable> staged = StagedTable.all(sql);
    Map<String, String> conditions = new LinkedHashMap<>();
    for (TableSpec spec : project.tables()) {
      StagedTable table = staged.get(spec.name());
      if (table != null) {
        HeldValues.conditionOf(spec, table)
            .filter(isHeld -> sql.exists("select from " + table.stage() + " where " + isHeld))
            .ifPresent(isHeld -> conditions.put(spec.name(), isHeld));
      }
    }
    if (!conditions.isEmpty()) {
      MappedTables tables = resolver.forWriting(List.copyOf(conditions.keySet()));
      run(
          new TweakSelection(
              tables, table -> conditions.getOrDefault(table.name(), "false"), null, false, false),
          run,
          threads);
    }
  }

  /**
   * Detects one table's edits. Given a sender, it sends them, and stores what later runs can use,
   * such as the chosen batch.
   */
  private EditCounts tweak(
      TweakSelection edits, Mapping mapping, @Nullable PlanSender sender, ValueChanges values) {
    StagedTable table = mapping.staged();
    String inConflict =
        ConflictStore.rowHas(
            table,
            ConflictStore.isUnsettled()
                .and(ConflictStore.isWith(ConflictSide.SOURCE, ConflictSide.HELD)));
    String restored =
        RowConditions.UPDATABLE
            + " and "
            + (edits.condition() == null ? "true" : edits.condition().apply(table))
            + " and not "
            + inConflict;
    if (!sql.exists("select from " + table.stage() + " where " + restored)) {
      return new EditCounts(table.name(), 0, 0, 0);
    }
    UpdateOperation update = updates.ofEdits(mapping);
    EditCandidates candidates = new EditCandidates(sql, mapping, restored);
    try (LineCache cache = sender == null ? null : planner.newCache()) {
      Selection edited =
          candidates.edited(planner, row -> update.edit(row).isDue(edits.retrying()), cache);
      if (sender != null && edits.condition() == null) {
        candidates.rememberChecked(edited);
      }
      EditedBatches batches = EditedBatches.of(sql, table, edited);
      Integer chosen =
          edits.lowestOnly() && edited.rows() > 0
              ? lowest(table, batches, sender != null)
              : edits.batch();
      Selection selection = batches.select(chosen);
      values.add(sql, planner, edits.tables(), mapping, selection, update);
      if (sender != null && selection.rows() > 0) {
        sender.update(candidates.plan().narrowed(selection), requireNonNull(cache), update);
      }
      return new EditCounts(
          table.name(),
          selection.rows(),
          batches.rows(batch -> !batch.isIn(chosen) && !batch.isParked()),
          batches.rows(batch -> !batch.isIn(chosen) && batch.isParked()));
    }
  }

  /**
   * Returns the batch that an unfinished tweak had, or else the lowest with edits. Returns null if
   * all edited rows are parked.
   */
  private @Nullable Integer lowest(StagedTable table, EditedBatches batches, boolean remember) {
    StagedTableStore store = new StagedTableStore(sql);
    Integer lowest = store.openTweakBatch(table).or(batches::lowest).orElse(null);
    if (remember) {
      store.openTweakBatch(table, lowest);
    }
    return lowest;
  }
}
