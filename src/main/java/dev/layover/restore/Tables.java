package dev.layover.restore;

import static dev.layover.text.Words.count;

import dev.layover.mapping.Mapping;
import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.SqlFailure;
import dev.layover.restore.flow.Flow;
import dev.layover.restore.flow.Surroundings;
import dev.layover.restore.order.Tier;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.PlanTable;
import dev.layover.restore.plan.Selection;
import dev.layover.staging.PlaybookState;
import dev.layover.staging.RowWidth;
import dev.layover.staging.StagedTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a command works on, parents first, with all that can be checked before a write
 * checked.
 */
public final class Tables {
  final Migration migration;
  final List<Tier> tiers;
  final List<Mapping> mappings;
  final Flow flow;

  /** With no names: every staged table that has a destination. */
  public Tables(Migration migration, List<String> names) {
    this(migration, names, true);
  }

  /** The same, whatever has become of the records: that is for the caller to find out. */
  public static Tables forVerifying(Migration migration, List<String> names) {
    return new Tables(migration, names, false);
  }

  private Tables(Migration migration, List<String> names, boolean guarded) {
    this.migration = migration;
    tiers = Tier.of(Mappings.of(migration, names, guarded));
    mappings = tiers.stream().flatMap(tier -> tier.tables().stream()).toList();
    flow =
        new Flow(
            new Surroundings(
                migration.project, migration.staging, migration.scope(), migration::ask),
            mappings);
  }

  /**
   * Readies the staged rows for sending: refuses them if the playbook has changed since it shaped
   * them, the project leaves a question open or a row has no room for its result, and adds the rows
   * that lookups with "on_miss: create" do not find.
   */
  void seed() {
    PlaybookState.requireCurrent(migration.project, migration.sql());
    Mapping.requireDecided(mappings);
    mappings.forEach(mapping -> RowWidth.requireRoomToSend(migration.sql(), mapping.staged()));
    for (Mapping mapping : mappings) {
      for (String statement : mapping.program().seeds()) {
        try {
          long rows = migration.sql().execute(statement);
          if (rows > 0) {
            migration
                .scope()
                .log(
                    "A lookup of "
                        + mapping.name()
                        + " adds "
                        + count(rows, "row")
                        + " to the staged table that it looks in.");
          }
        } catch (SqlFailure e) {
          throw ServerErrors.isPassing(e.reason())
              ? e
              : mapping
                  .spec()
                  .refuse(
                      "fields",
                      "has a lookup that cannot add the rows it misses: "
                          + ServerErrors.inFull(e.reason()));
        }
      }
    }
  }

  /** The lines of each table's rows that meet a condition. */
  List<PlanTable> tabled(String condition) {
    return mappings.stream()
        .map(
            mapping ->
                migration
                    .planner()
                    .table(
                        new Plan(migration.sql(), mapping, new Selection(condition, 0, true)),
                        false))
        .toList();
  }

  public List<String> names() {
    return mappings.stream().map(Mapping::name).toList();
  }

  /** The condition for the given batch, or else for all that are not parked. */
  static String batches(@Nullable Integer batch) {
    return batch == null ? "batch_number < " + StagedTable.PARKED : "batch_number = " + batch;
  }
}
