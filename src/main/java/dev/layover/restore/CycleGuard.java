package dev.layover.restore;

import dev.layover.connector.Destination;
import dev.layover.connector.Kind;
import dev.layover.connector.Target;
import dev.layover.mapping.Mapping;
import dev.layover.mapping.Reference;
import dev.layover.restore.order.Tier;
import dev.layover.restore.plan.Plan;
import dev.layover.run.RefusedException;
import dev.layover.staging.StagedTable;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Refuses cycles of mandatory references that a destination cannot take. */
final class CycleGuard {
  private CycleGuard() {}

  /** {@code plans} gives the rows to create: a plan for each table of the tier, or none. */
  static void requireWritable(Migration migration, Tier tier, Supplier<List<Plan>> plans) {
    if (tier.tables().stream().map(Mapping::destination).distinct().count() > 1) {
      throw new RefusedException(
          "These references must all be set at once, in more than one destination: "
              + tier.cycle()
              + ".\nMake one of the columns nullable there.");
    }
    if (tier.cycle().isEmpty()) {
      return;
    }
    Destination destination = migration.destinations.get(tier.tables().get(0).destination());
    List<Mapping> unable =
        tier.tables().stream()
            .filter(mapping -> mapping.spec().create() && !destination.takesKnots(mapping.target()))
            .toList();
    List<String> clashes = clashes(destination, tier);
    List<Plan> rows = unable.isEmpty() && clashes.isEmpty() ? List.of() : plans.get();
    if (rows.isEmpty() || !migration.planner().hasKnots(tier, rows)) {
      return;
    }
    boolean clash =
        !clashes.isEmpty()
            && migration
                .sql()
                .exists(
                    "select from pg_temp.layover_waves where knot <> 0 group by knot having "
                        + String.join(" or ", clashes));
    if (clash || !unable.isEmpty()) {
      boolean keepingHelps =
          !clash
              && unable.stream()
                  .allMatch(mapping -> destination.takesKnots(withKeptKeys(mapping.target())));
      throw new RefusedException(
          "Rows need each other's keys in a cycle of mandatory references: "
              + tier.cycle()
              + ".\n"
              + (clash
                  ? "This destination checks a foreign key before the row that it needs can be inserted, whatever the keys are."
                  : "The keys of "
                      + Words.list(
                          unable.stream()
                              .map(mapping -> mapping.target().table().fullName())
                              .toList())
                      + " cannot be known before their rows are inserted.")
              + "\nMake one of those columns nullable for the migration, "
              + (keepingHelps ? "keep the keys (ids: keep), " : "")
              + "or give one row of each cycle the result_id of a record that is already there.");
    }
  }

  /**
   * Conditions on the rows of one cycle, any of which means that a foreign key would be checked too
   * early. The rows go table by table, in the tier's order.
   */
  private static List<String> clashes(Destination destination, Tier tier) {
    List<String> clashes = new ArrayList<>();
    Destination.KeyCheck check = destination.foreignKeyCheck();
    for (int position = 0;
        check != Destination.KeyCheck.AFTER_ALL && position < tier.tables().size();
        position++) {
      Mapping mapping = tier.tables().get(position);
      for (Reference reference : mapping.references()) {
        int other = tier.positionOf(reference);
        if (reference.nullable() || other < position || !isEnforced(mapping, reference)) {
          continue;
        }
        if (other > position) {
          clashes.add(rowsOf(mapping.staged()) + " > 0 and " + rowsOf(reference.table()) + " > 0");
        } else if (check == Destination.KeyCheck.AFTER_EACH_ROW) {
          clashes.add(rowsOf(mapping.staged()) + " > 1");
        }
      }
    }
    return clashes;
  }

  private static String rowsOf(StagedTable table) {
    return "count(*) filter (where table_id = " + table.id() + ")";
  }

  private static boolean isEnforced(Mapping mapping, Reference reference) {
    List<String> columns =
        reference.slots().stream().map(slot -> mapping.fields().get(slot.field()).name()).toList();
    return mapping.target().table().foreignKeys().stream()
        .anyMatch(key -> key.columns().containsAll(columns));
  }

  private static Target withKeptKeys(Target target) {
    Stream<Target.Field> keys =
        target.generated().stream()
            .map(name -> new Target.Field(target.table().column(name), Kind.KEY));
    return new Target(
        target.table(), Stream.concat(target.fields().stream(), keys).toList(), List.of());
  }
}
