package dev.layover.restore;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.NewTable;
import dev.layover.mapping.TableDrafts;
import dev.layover.project.TableSpec;
import dev.layover.run.RefusedException;
import dev.layover.staging.Shape;
import dev.layover.staging.StagedTable;
import dev.layover.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The destination tables that {@code restore --create-tables} makes. */
public final class MissingTables {
  private final Migration migration;
  private final Map<String, List<NewTable>> byDestination;

  public MissingTables(Migration migration) {
    this.migration = migration;
    byDestination =
        TableDrafts.missing(
            migration.project, migration.sql(), migration.scope(), migration.destinations::get);
    for (StagedTable table : StagedTable.all(migration.sql()).values()) {
      Optional<TableSpec> spec =
          migration
              .project
              .table(table.name())
              .filter(each -> each.destination() != null && !each.isOfFiles());
      boolean isMissing =
          spec.filter(
                  each ->
                      migration
                          .destinations
                          .get(requireNonNull(each.destination()))
                          .find(each.to())
                          .isEmpty())
              .isPresent();
      if (isMissing
          && table.destinationIdentity() != null
          && migration.sql().exists("select from " + table.stage() + " where result_id <> ''")) {
        throw new RefusedException(
            "The results in stage."
                + table.name()
                + " belong to a table that the destination does not have.\n"
                + DestinationGuard.WAYS_ON);
      }
      List<String> asText =
          table.shape().columns().stream()
              .filter(
                  part ->
                      isMissing
                          && "text".equals(table.columns().get(part.name()))
                          && part.declared().matches("(?i)(date|time).*"))
              .map(Shape.Part::name)
              .toList();
      if (!asText.isEmpty()) {
        migration.progress.note(
            table.name()
                + ": these have dates or times that only a text holds, and are created as text unless a field casts them: "
                + Words.list(asText)
                + ".");
      }
    }
  }

  public List<String> names() {
    return byDestination.values().stream()
        .flatMap(List::stream)
        .map(table -> table.table().fullName())
        .toList();
  }

  public void create() {
    byDestination.forEach(
        (name, tables) -> {
          migration.destinations.get(name).create(tables);
          migration.destinations.reopen(name);
          migration.progress.note(
              "Created in \""
                  + name
                  + "\": "
                  + Words.list(tables.stream().map(table -> table.table().fullName()).toList())
                  + ".");
        });
  }
}
