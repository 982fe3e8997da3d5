package dev.layover.restore;

import dev.layover.mapping.Mapping;
import dev.layover.restore.order.Tier;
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

  /** With no names: every staged table that has a destination. */
  public Tables(Migration migration, List<String> names) {
    this.migration = migration;
    tiers = Tier.of(Mappings.of(migration, names));
    mappings = tiers.stream().flatMap(tier -> tier.tables().stream()).toList();
  }

  public List<String> names() {
    return mappings.stream().map(Mapping::name).toList();
  }

  /** The condition for the given batch, or else for all that are not parked. */
  static String batches(@Nullable Integer batch) {
    return batch == null ? "batch_number < " + StagedTable.PARKED : "batch_number = " + batch;
  }
}
