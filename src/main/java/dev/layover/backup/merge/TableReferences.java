package dev.layover.backup.merge;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.column.DeclaredReferences;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.run.StoppedException;
import dev.layover.run.UserChannel;
import dev.layover.spi.Connectors;
import dev.layover.spi.Destination;
import dev.layover.spi.UnavailableException;
import dev.layover.spi.schema.Table;
import dev.layover.sql.Sql;
import dev.layover.staging.journal.JournalStore;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the references between staged tables: those that the project names, and the foreign keys of
 * the sources and the destinations. It does not use the mapping, which may not fit the rows that
 * were just read.
 */
public final class TableReferences {
  private final Project project;
  private final Connectors connectors;
  private final Sql sql;

  /**
   * A reference from staged columns of a child table to the {@code referred} columns of its parent.
   */
  record ChildReference(
      StagedTable child,
      List<String> columns,
      StagedTable parent,
      List<String> referred,
      TableSpec.@Nullable Choice choice) {}

  public TableReferences(Project project, Connectors connectors, Sql sql) {
    this.project = project;
    this.connectors = connectors;
    this.sql = sql;
  }

  /** Returns all references. Connects to each destination that rows have been sent to. */
  List<ChildReference> all() {
    Map<String, StagedTable> staged = StagedTable.all(sql);
    List<DeclaredReferences.ProjectTable> described = describeTables(staged);
    DeclaredReferences declaredReferences = new DeclaredReferences(described);
    List<ChildReference> links = new ArrayList<>();
    for (DeclaredReferences.ProjectTable from : described) {
      TableSpec spec = project.table(from.name()).orElseThrow();
      StagedTable child = requireNonNull(staged.get(from.name()));
      for (TableSpec.Reference reference : referencesOf(spec, child, from, declaredReferences)) {
        described.stream()
            .filter(parent -> parent.name().equals(reference.table()))
            .flatMap(
                parent ->
                    link(child, reference, requireNonNull(staged.get(parent.name())), parent.key())
                        .stream())
            .forEach(links::add);
      }
    }
    return links;
  }

  /**
   * Returns the references that the project names for a table, then those of other foreign keys.
   */
  private static List<TableSpec.Reference> referencesOf(
      TableSpec spec,
      StagedTable child,
      DeclaredReferences.ProjectTable described,
      DeclaredReferences foreignKeys) {
    List<TableSpec.Reference> references =
        new ArrayList<>(spec.referencesAmong(child.columns().keySet()));
    for (TableSpec.Field field : spec.fields()) {
      String parent = field.references();
      described
          .columns()
          .forEach(
              (column, sentTo) -> {
                if (parent != null && Names.loose(sentTo).equals(Names.loose(field.name()))) {
                  references.add(
                      new TableSpec.Reference(
                          field.location(), List.of(column), parent, List.of(), null));
                }
              });
    }
    List<String> namedColumns =
        references.stream()
            .flatMap(reference -> resolve(child, reference.columns()).stream())
            .toList();
    for (DeclaredReferences.ForeignKeyReference foreignKey : foreignKeys.of(described)) {
      if (foreignKey.table() != null && !namedColumns.containsAll(foreignKey.columns())) {
        references.add(
            new TableSpec.Reference(
                spec.location(),
                foreignKey.columns(),
                foreignKey.table(),
                foreignKey.referred(),
                null));
      }
    }
    return references;
  }

  /** Resolves a reference to staged columns. Returns empty if either table lacks some of them. */
  private static Optional<ChildReference> link(
      StagedTable child,
      TableSpec.Reference reference,
      StagedTable parent,
      List<String> parentKey) {
    List<String> columns = resolve(child, reference.columns());
    List<String> referred =
        resolve(parent, reference.referred().isEmpty() ? parentKey : reference.referred());
    return columns.isEmpty() || columns.size() != referred.size()
        ? Optional.empty()
        : Optional.of(new ChildReference(child, columns, parent, referred, reference.choice()));
  }

  /** Returns the staged names of some columns, or an empty list if the table lacks any of them. */
  static List<String> resolve(StagedTable table, List<String> names) {
    List<String> resolved =
        names.stream()
            .flatMap(name -> table.schema().resolve(name, table.columns().keySet()).stream())
            .toList();
    return resolved.size() == names.size() ? resolved : List.of();
  }

  /**
   * Describes the staged tables, with their columns paired with the destination's as in the last
   * write.
   */
  private List<DeclaredReferences.ProjectTable> describeTables(Map<String, StagedTable> staged) {
    Map<String, Destination> destinations = new HashMap<>();
    List<DeclaredReferences.ProjectTable> described = new ArrayList<>();
    try {
      for (TableSpec spec : project.tables()) {
        StagedTable table = staged.get(spec.name());
        if (table == null) {
          continue;
        }
        Map<String, String> sent = sentColumns(table);
        String destination = sent.isEmpty() || spec.isAttachmentTable() ? null : spec.destination();
        Table destinationTable =
            destination == null
                ? null
                : destinations
                    .computeIfAbsent(
                        destination,
                        name ->
                            connectors.destination(
                                project.endpoint(name).withUser(UserChannel.none())))
                    .find(spec.to())
                    .orElse(null);
        List<String> key = spec.key().isEmpty() ? table.schema().key() : resolve(table, spec.key());
        described.add(
            new DeclaredReferences.ProjectTable(
                spec.name(), table.schema(), key, destination, destinationTable, sent));
      }
      return described;
    } catch (UnavailableException e) {
      throw new StoppedException(
          "A key may have been reused, and the destination's foreign keys say which rows refer to it: "
              + e.getMessage()
              + "\nBack up again when the destination can be reached. The staged tables are as they were.",
          e);
    } finally {
      destinations.values().forEach(Destination::close);
    }
  }

  /** Returns the destination's column for each staged column, as of the table's last write. */
  private Map<String, String> sentColumns(StagedTable table) {
    Map<String, String> sent = new LinkedHashMap<>();
    sql.text(
            "select max(id) from layover.journal where table_id = ? and state = 'recorded'",
            table.id())
        .map(id -> new JournalStore(sql).header(Long.parseLong(id)))
        .ifPresent(
            header -> {
              for (int i = 0; i < header.columns().size(); i++) {
                if (table.columns().containsKey(header.columns().get(i))) {
                  sent.put(header.columns().get(i), header.fields().get(i));
                }
              }
            });
    return sent;
  }
}
