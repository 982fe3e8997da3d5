package dev.layover.restore;

import dev.layover.mapping.Mapper;
import dev.layover.mapping.Mapping;
import dev.layover.project.TableSpec;
import dev.layover.restore.plan.Merges;
import dev.layover.run.RefusedException;
import dev.layover.staging.StagedTable;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The mappings of the tables that a command names, checked against staging and the destinations.
 */
final class Mappings {
  private Mappings() {}

  /** With no names: every staged table that has a destination. */
  static List<Mapping> of(Migration migration, List<String> names, boolean guarded) {
    Set<String> staged = StagedTable.all(migration.sql()).keySet();
    List<TableSpec> specs = new ArrayList<>();
    List<String> unstaged = new ArrayList<>();
    for (TableSpec spec : migration.project.select(names)) {
      // Attachments come along with their records, where they can.
      boolean named =
          names.stream()
              .anyMatch(name -> migration.project.table(name).filter(spec::equals).isPresent());
      if (spec.destination() == null && named) {
        throw spec.refuse(
            "restore",
            "has no destination. Give it a \"to:\" and no \"restore: false\", and name a \"destination:\".");
      }
      if (spec.destination() != null && !named && !staged.contains(spec.name())) {
        unstaged.add(spec.name());
      } else if (spec.destination() != null) {
        specs.add(spec);
      }
    }
    if (specs.isEmpty()) {
      throw new RefusedException(
          unstaged.isEmpty()
              ? "No table in layover.yml has a destination.\nAdd one under \"connections:\", and name it with \"destination:\"."
              : "Nothing is staged yet. Run: layover backup");
    }
    if (!unstaged.isEmpty()) {
      migration.progress.note(
          "Left out, as they have not been backed up: " + Words.list(unstaged) + ".");
    }
    Mapper mapper =
        new Mapper(
            migration.project, migration.sql(), migration.scope(), migration.destinations::get);
    if (guarded) {
      new DestinationGuard(migration).check();
    }
    List<Mapping> mappings = specs.stream().map(mapper::map).toList();
    Map<String, StagedTable> involved = new HashMap<>();
    for (Mapping mapping : mappings) {
      involved.put(mapping.name(), mapping.staged());
      mapping
          .references()
          .forEach(reference -> involved.put(reference.table().name(), reference.table()));
    }
    involved.values().forEach(table -> Merges.check(migration.sql(), table));
    if (migration.mayWrite()) {
      involved.values().forEach(table -> HandLinks.observe(migration, table));
    }
    return mappings;
  }
}
