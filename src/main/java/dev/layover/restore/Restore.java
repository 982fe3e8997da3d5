package dev.layover.restore;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.Mapping;
import dev.layover.postgres.Sql;
import dev.layover.restore.order.Tier;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.Planner;
import dev.layover.restore.plan.Selection;
import dev.layover.run.RefusedException;
import dev.layover.staging.Census;
import dev.layover.staging.Run;
import dev.layover.staging.StagedTable;
import dev.layover.staging.State;
import dev.layover.text.Words;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Creates staged rows in their destinations. Making one checks all that can be checked before a
 * write.
 */
public final class Restore {
  private final Migration migration;
  private final Sql sql;
  private final List<Mapping> mappings;
  private final List<Tier> tiers;
  private final Planner planner;
  private final Map<String, Selection> selections = new HashMap<>();
  private final Map<String, Integer> batches = new LinkedHashMap<>();

  private Restore(Migration migration, List<String> names) {
    this.migration = migration;
    sql = migration.sql();
    mappings = Mappings.of(migration, names);
    tiers = Tier.of(mappings);
    planner =
        new Planner(
            sql,
            migration.project,
            migration.stop,
            (home, keys) ->
                migration.ask(
                    home.destination(), session -> session.read(home.table(), keys, false)));
  }

  /**
   * Takes the given batch of each table; or else the one that an unfinished run had; or else the
   * lowest.
   */
  public static Restore ofBatch(Migration migration, List<String> tables, @Nullable Integer batch) {
    Restore restore = new Restore(migration, tables);
    for (Mapping mapping : restore.mappings) {
      StagedTable table = mapping.staged();
      int taken =
          Stream.of(batch, table.openBatch())
              .filter(Objects::nonNull)
              .findFirst()
              .orElseGet(() -> Census.lowestBatch(restore.sql, table));
      restore.batches.put(mapping.name(), taken);
      restore.selections.put(
          mapping.name(),
          Selection.of(restore.sql, table, "batch_number = " + taken + " and " + Census.SENDABLE));
    }
    return restore.checked();
  }

  /**
   * Takes the failed, blocked and skipped rows of the given batch, or else of all that are not
   * parked.
   */
  public static Restore ofFailures(
      Migration migration, List<String> tables, @Nullable Integer batch) {
    Restore restore = new Restore(migration, tables);
    for (Mapping mapping : restore.mappings) {
      StagedTable table = mapping.staged();
      String batches =
          batch == null ? "batch_number < " + StagedTable.PARKED : "batch_number = " + batch;
      restore.selections.put(
          mapping.name(),
          Selection.of(
              restore.sql,
              table,
              batches
                  + " and "
                  + State.among(State.FAILED, State.BLOCKED, State.SKIPPED)
                  + " and "
                  + Census.SENDABLE));
    }
    return restore.checked();
  }

  /** The tables, parents first. */
  public List<String> tables() {
    return tiers.stream().flatMap(tier -> tier.tables().stream()).map(Mapping::name).toList();
  }

  public void run(Run run, int threads) {
    sql.transaction(
        () -> {
          new DestinationGuard(migration).bind(mappings);
          batches.forEach(
              (table, batch) ->
                  sql.execute(
                      "update layover.staged_table set open_batch = ? where name = ? and ? < ?",
                      batch,
                      table,
                      batch,
                      StagedTable.PARKED));
        });
    Pass pass = new Pass(migration, planner, run, threads);
    for (Tier tier : tiers) {
      if (hasWork(tier)) {
        pass.create(tier, plans(tier));
      }
    }
    for (Mapping mapping : mappings) {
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
                    + " and (batch_number < "
                    + StagedTable.PARKED
                    + " or batch_number = "
                    + batches.getOrDefault(table.name(), 0)
                    + ")");
        pass.update(new Plan(sql, mapping, unlinked), "links", new Amend(sql, mapping));
      }
    }
    sql.execute(
        "update layover.staged_table set open_batch = null where name = any (?)",
        batches.keySet().stream()
            .filter(table -> requireNonNull(batches.get(table)) < StagedTable.PARKED)
            .toList());
  }

  private Restore checked() {
    for (Tier tier : tiers) {
      if (tier.tables().stream().map(Mapping::destination).distinct().count() > 1) {
        throw new RefusedException(
            "These references must all be set at once, in more than one destination: "
                + tier.cycle()
                + ".\nMake one of the columns nullable there.");
      }
      List<String> unable =
          tier.cycle().isEmpty()
              ? List.of()
              : tier.tables().stream()
                  .filter(
                      mapping ->
                          !migration
                              .destinations
                              .get(mapping.destination())
                              .takesKnots(mapping.target()))
                  .map(mapping -> mapping.target().table().fullName())
                  .toList();
      if (!unable.isEmpty() && hasWork(tier) && planner.hasKnots(tier, plans(tier))) {
        throw new RefusedException(
            "Rows need each other's keys in a cycle of mandatory references: "
                + tier.cycle()
                + ".\nThe keys of "
                + Words.list(unable)
                + " cannot be known before their rows are inserted.\nMake one of those columns nullable for the migration, keep the keys (ids: keep), or give one row of the cycle its result_id by hand.");
      }
    }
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
