package dev.layover.sheet;

import static java.util.Objects.requireNonNull;

import dev.layover.check.RowInspector;
import dev.layover.mapping.model.Mapping;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.review.SensitiveColumns;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.staging.table.StagedTable;
import dev.layover.suggest.DestinationReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * What sheets are made from. Each function reaches the destination only when it is called.
 *
 * @param mappings maps the named tables, and refuses a project that does not fit
 * @param check runs {@code layover check} on the named tables
 * @param by the columns that duplicates are found by; empty for Layover's own rules
 */
public record SheetContext(
    Project project,
    Sql sql,
    Map<String, StagedTable> staged,
    Function<String, DestinationReader> destinations,
    Function<List<String>, List<Mapping>> mappings,
    Function<List<String>, RowInspector.Summary> check,
    List<String> by,
    Consumer<String> notes) {
  StagedTable table(String name) {
    return requireNonNull(staged.get(name));
  }

  Set<String> sensitive(String table) {
    return SensitiveColumns.of(project, staged).getOrDefault(table, Set.of());
  }

  /** Returns those of the tables that have a destination, and refuses if none has. */
  List<TableSpec> restored(List<TableSpec> tables) {
    return Optional.of(tables.stream().filter(spec -> spec.destination() != null).toList())
        .filter(some -> !some.isEmpty())
        .orElseThrow(
            () ->
                new RefusedException(
                    "This sheet is about the destination, and none of these tables goes to one yet.\nGive them a \"to:\", or run: layover suggest --accept"));
  }
}
