package dev.layover.restore;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.Mapping;
import dev.layover.postgres.Sql;
import dev.layover.restore.order.Tier;
import dev.layover.restore.plan.Merges;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.Selection;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.staging.Census;
import dev.layover.staging.Run;
import dev.layover.staging.StagedTable;
import dev.layover.staging.State;
import dev.layover.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates staged rows in their destinations. Making one writes nothing to them. */
public final class Restore {
  private static final String DOUBTED =
      "status_referencecode = 'IN_DOUBT' and coalesce(result_id, '') = '' and coalesce(row_exclusion, '') = '' and row_merged_into is null and row_gone is null";

  private final Tables tables;
  private final Migration migration;
  private final Sql sql;
  private final Map<String, Selection> selections = new LinkedHashMap<>();
  private final Map<String, Integer> batches = new LinkedHashMap<>();
  private final @Nullable Integer named;
  private String sendable = Census.SENDABLE;

  private Restore(Tables tables, @Nullable Integer named) {
    this.tables = tables;
    this.named = named;
    migration = tables.migration;
    sql = migration.sql();
    tables.seed();
    for (Mapping mapping : tables.mappings) {
      long replaced = Merges.replaceGoneSurvivors(sql, mapping.staged());
      if (replaced > 0) {
        migration
            .scope()
            .log(
                mapping.name()
                    + ": the source has lost "
                    + Words.count(replaced, "row")
                    + " that others were merged into. For each, a duplicate that is left takes its place.");
      }
    }
  }

  /**
   * Takes the given batch of each table; or else the one that an unfinished run had; or else the
   * lowest.
   */
  public static Restore ofBatch(Tables tables, @Nullable Integer batch) {
    Restore restore = new Restore(tables, batch);
    return restore.taking(
        table -> {
          int taken =
              Stream.of(batch, table.openBatch())
                  .filter(Objects::nonNull)
                  .findFirst()
                  .orElseGet(() -> Census.lowestBatch(restore.sql, table));
          if (taken < StagedTable.PARKED) {
            restore.batches.put(table.name(), taken);
          }
          return Tables.batches(taken);
        });
  }

  /** Takes a pilot's rows, in the given batch or else in any that is not parked. */
  public static Restore ofPilot(Tables tables, @Nullable Integer batch, Pilot pilot) {
    Restore restore = new Restore(tables, batch);
    Function<StagedTable, String> chosen = pilot.choose(tables, batch);
    return restore.taking(table -> Tables.batches(batch) + " and " + chosen.apply(table));
  }

  /**
   * Takes the failed, blocked and skipped rows of the given batch, or else of all that are not
   * parked. With {@code resend}, also those in doubt, which stay so until they have another result.
   */
  public static Restore ofFailures(Tables tables, @Nullable Integer batch, boolean resend) {
    Restore restore = new Restore(tables, batch);
    if (resend) {
      restore.sendable = "(" + Census.SENDABLE + " or " + DOUBTED + ")";
    }
    return restore.taking(
        table ->
            Tables.batches(batch)
                + " and "
                + State.among(State.FAILED, State.BLOCKED, State.SKIPPED, State.IN_DOUBT));
  }

  /**
   * Takes the pending rows of the same batches and, if there are any, the blocked rows that they
   * may free.
   */
  public static Restore ofNewRows(Tables tables, @Nullable Integer batch) {
    Restore restore = new Restore(tables, batch);
    String pending =
        "coalesce(result_id, '') = '' and "
            + Tables.batches(batch)
            + " and "
            + State.among(State.PENDING);
    boolean any =
        tables.mappings.stream()
            .anyMatch(
                mapping ->
                    tables
                        .migration
                        .sql()
                        .exists("select from " + mapping.staged().stage() + " where " + pending));
    return restore.taking(
        table ->
            any
                ? Tables.batches(batch) + " and " + State.among(State.PENDING, State.BLOCKED)
                : "false");
  }

  /** How many rows of each table it will try to create. */
  public Map<String, Long> rows() {
    Map<String, Long> rows = new LinkedHashMap<>();
    selections.forEach((table, selection) -> rows.put(table, selection.rows()));
    return rows;
  }

  /**
   * It is {@code last} unless a tweak follows in the same run, which then ends the tables' hooks.
   */
  public void run(Run run, int threads, boolean last) {
    sql.transaction(
        () -> {
          new DestinationGuard(migration).bind(tables.mappings);
          batches.forEach(
              (table, batch) ->
                  sql.execute(
                      "update layover.staged_table set open_batch = ? where name = ?",
                      batch,
                      table));
        });
    if (!sendable.equals(Census.SENDABLE)) {
      tables.mappings.forEach(
          mapping ->
              sql.execute(
                  "insert into layover.resent_row select "
                      + mapping.staged().id()
                      + ", row_id from "
                      + mapping.staged().stage()
                      + " where "
                      + DOUBTED
                      + " and "
                      + requireNonNull(selections.get(mapping.name())).condition()
                      + " on conflict do nothing"));
    }
    Pass pass = new Pass(tables, run, threads);
    for (Tier tier : tables.tiers) {
      if (hasWork(tier)) {
        List<Plan> plans = plans(tier);
        if (waitsForOthers(tier)) {
          requireAbsent(plans);
        }
        tier.tables().stream()
            .filter(mapping -> OwnRecords.isNone(sql, mapping.staged()))
            .forEach(mapping -> new DestinationSums(migration, mapping).notePriorRecords());
        pass.create(tier, plans);
      }
      if (last) {
        tier.tables().forEach(tables.flow::complete);
      }
    }
    for (Mapping mapping : tables.mappings) {
      StagedTable table = mapping.staged();
      if (sql.exists(
          "select from layover.journal where table_id = ? and tally -> 'unlinked' is not null",
          table.id())) {
        Selection unlinked =
            Selection.of(
                sql,
                table,
                "result_action = 'unlinked' and "
                    + State.among(State.BLOCKED, State.FAILED, State.CREATED)
                    + " and ("
                    + Tables.batches(null)
                    + " or "
                    + Tables.batches(named)
                    + ")");
        pass.link(new Plan(sql, mapping, unlinked));
      }
    }
    sql.execute(
        "update layover.staged_table set open_batch = null where name = any (?::text[])",
        List.copyOf(batches.keySet()));
    new Verify(tables, threads)
        .within(
            run,
            spec ->
                requireNonNull(selections.get(spec.name())).rows() > 0 ? spec.proof().sample() : 0);
  }

  private Restore taking(Function<StagedTable, String> condition) {
    tables.mappings.forEach(
        mapping ->
            selections.put(
                mapping.name(),
                Selection.of(
                    sql,
                    mapping.staged(),
                    condition.apply(mapping.staged()) + " and " + sendable)));
    tables.tiers.forEach(
        tier ->
            CycleGuard.requireWritable(
                migration, tier, () -> hasWork(tier) ? plans(tier) : List.of()));
    tables.tiers.stream()
        .filter(tier -> hasWork(tier) && !waitsForOthers(tier))
        .flatMap(tier -> plans(tier).stream())
        .forEach(plan -> new DuplicateSearch(migration, plan).requireAbsent());
    return this;
  }

  /**
   * Whether this run is to create rows that the tier's refer to, which can then be looked for only
   * when their turn comes.
   */
  private boolean waitsForOthers(Tier tier) {
    return tier.tables().stream()
        .flatMap(mapping -> mapping.references().stream())
        .anyMatch(
            reference ->
                tier.positionOf(reference) < 0
                    && selections.containsKey(reference.table().name())
                    && selections.get(reference.table().name()).rows() > 0);
  }

  /** Earlier tables may have been written by now, so this stops the run and does not refuse it. */
  private void requireAbsent(List<Plan> plans) {
    try {
      plans.forEach(plan -> new DuplicateSearch(migration, plan).requireAbsent());
    } catch (RefusedException e) {
      throw new StoppedException(String.valueOf(e.getMessage()), e).resumedBy("the same command");
    }
  }

  private boolean hasWork(Tier tier) {
    return tier.tables().stream()
        .anyMatch(mapping -> requireNonNull(selections.get(mapping.name())).rows() > 0);
  }

  private List<Plan> plans(Tier tier) {
    return tier.tables().stream()
        .map(mapping -> new Plan(sql, mapping, requireNonNull(selections.get(mapping.name()))))
        .toList();
  }
}
