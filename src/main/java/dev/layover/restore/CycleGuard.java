package dev.layover.restore;

import dev.layover.mapping.Mapping;
import dev.layover.restore.order.Tier;
import dev.layover.restore.plan.Plan;
import dev.layover.run.RefusedException;
import dev.layover.text.Words;
import java.util.List;
import java.util.function.Supplier;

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
    List<String> unable =
        tier.cycle().isEmpty()
            ? List.of()
            : tier.tables().stream()
                .filter(
                    mapping ->
                        mapping.spec().create()
                            && !migration
                                .destinations
                                .get(mapping.destination())
                                .takesKnots(mapping.target()))
                .map(mapping -> mapping.target().table().fullName())
                .toList();
    List<Plan> rows = unable.isEmpty() ? List.of() : plans.get();
    if (!rows.isEmpty() && migration.planner().hasKnots(tier, rows)) {
      throw new RefusedException(
          "Rows need each other's keys in a cycle of mandatory references: "
              + tier.cycle()
              + ".\nThe keys of "
              + Words.list(unable)
              + " cannot be known before their rows are inserted.\nMake one of those columns nullable for the migration, keep the keys (ids: keep), or give one row of the cycle its result_id by hand.");
    }
  }
}
