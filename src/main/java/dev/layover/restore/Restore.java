package dev.layover.restore;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.Mapping;
import dev.layover.postgres.Sql;
import dev.layover.restore.order.Tier;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.Selection;
import dev.layover.staging.Census;
import dev.layover.staging.Run;
import dev.layover.staging.StagedTable;
import dev.layover.staging.State;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates staged rows in their destinations. Making one writes nothing to them. */
public final class Restore {
  private final Tables tables;
  private final Migration migration;
  private final Sql sql;
  private final Map<String, Selection> selections = new LinkedHashMap<>();
  private final Map<String, Integer> batches = new LinkedHashMap<>();
  private final @Nullable Integer named;

  private Restore(Tables tables, @Nullable Integer named) {
    this.tables = tables;
    this.named = named;
    migration = tables.migration;
    sql = migration.sql();
    tables.seed();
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
   * parked. With {@code resend}, those in doubt count as failed from now on.
   */
  public static Restore ofFailures(Tables tables, @Nullable Integer batch, boolean resend) {
    if (resend) {
      tables.mappings.forEach(
          mapping ->
              tables
                  .migration
                  .sql()
                  .execute(
                      "update "
                          + mapping.staged().stage()
                          + " s set status_referencecode = 'RESEND', status_description = layover.log(status_description, now(), 'to be sent again, as asked'), "
                          + StagedTable.restamp("s")
                          + " where status_referencecode = 'IN_DOUBT' and "
                          + Tables.batches(batch)));
    }
    return new Restore(tables, batch)
        .taking(
            table ->
                Tables.batches(batch)
                    + " and "
                    + State.among(State.FAILED, State.BLOCKED, State.SKIPPED));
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
    Pass pass = new Pass(tables, run, threads);
    for (Tier tier : tables.tiers) {
      if (hasWork(tier)) {
        pass.create(tier, plans(tier));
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
                    condition.apply(mapping.staged()) + " and " + Census.SENDABLE)));
    tables.tiers.forEach(
        tier ->
            CycleGuard.requireWritable(
                migration, tier, () -> hasWork(tier) ? plans(tier) : List.of()));
    return this;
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
