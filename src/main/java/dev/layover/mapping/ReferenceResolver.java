package dev.layover.mapping;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.column.DeclaredReferences;
import dev.layover.mapping.column.ReferenceInputs;
import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.Reference;
import dev.layover.mapping.model.ReferenceNone;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.project.yaml.YamlLocation;
import dev.layover.run.Problems;
import dev.layover.run.RefusedException;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Names;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects one table's references from the project and from foreign keys. It refuses a project in
 * which a source key could reach the destination untranslated by oversight.
 */
final class ReferenceResolver {
  private final Project project;
  private final Map<String, StagedTable> staged;
  private final Map<String, ColumnLayout> layouts;
  private final ColumnLayout layout;
  private final FieldResolver fieldResolver;
  private final List<Mapping.Field> fields;
  private final List<Reference> references = new ArrayList<>();
  private final Set<String> holdingKeys = new HashSet<>();
  private final Set<String> stated = new HashSet<>();

  ReferenceResolver(
      Project project,
      Map<String, StagedTable> staged,
      Map<String, ColumnLayout> layouts,
      ColumnLayout layout,
      FieldResolver fieldResolver) {
    this.fieldResolver = fieldResolver;
    this.project = project;
    this.staged = staged;
    this.layouts = layouts;
    this.layout = layout;
    fields = fieldResolver.all;
  }

  /**
   * Returns the references that are sound, and adds the others to {@code problems}.
   *
   * @param withFields false if a field is faulty, so that what the fields refer to is not known
   */
  List<Reference> resolve(
      List<DeclaredReferences.ForeignKeyReference> inferred,
      boolean withFields,
      Problems problems) {
    for (TableSpec.Reference reference :
        layout.spec().referencesAmong(layout.staged().columns().keySet())) {
      problems.check(() -> addStated(reference));
    }
    inferred.forEach(foreignKey -> problems.check(() -> addInferred(foreignKey)));
    for (int i = 0; withFields && i < fields.size(); i++) {
      int index = i;
      TableSpec.Field field = layout.computed().get(fields.get(i).name());
      if (field != null) {
        problems.check(() -> addComputed(index, field));
      }
    }
    return references;
  }

  private void addStated(TableSpec.Reference reference) {
    List<String> columns =
        layout
            .staged()
            .resolve(reference.columns(), message -> refuse(reference.location(), message));
    stated.addAll(columns);
    if (!reference.table().equals(TableSpec.NONE)) {
      addColumns(
          columns,
          reference.table(),
          reference.referred(),
          reference.location(),
          reference.choice(),
          reference.none());
    }
  }

  private void addInferred(DeclaredReferences.ForeignKeyReference foreignKey) {
    if (stated.containsAll(foreignKey.columns())
        || !layout.staged().columns().keySet().containsAll(foreignKey.columns())) {
      return;
    }
    YamlLocation location =
        layout.spec().locations().getOrDefault("references", layout.spec().location());
    String label = String.join(", ", foreignKey.columns());
    if (foreignKey.table() != null) {
      addColumns(
          foreignKey.columns(),
          foreignKey.table(),
          foreignKey.referred(),
          location,
          null,
          List.of());
    } else if (foreignKey.columns().stream().anyMatch(layout.sent()::containsValue)) {
      throw refuse(
          location,
          "sends "
              + label
              + ", which holds keys of "
              + foreignKey.sourceTable()
              + ", and no one staged table stands for that.\nBack that table up too, or say under \"references:\" which table it is (\""
              + label
              + "\": TABLE) or that the values go as they are (\""
              + label
              + "\": none).");
    }
  }

  private void addColumns(
      List<String> columns,
      String table,
      List<String> referred,
      YamlLocation location,
      TableSpec.@Nullable Choice choice,
      List<String> noneValues) {
    holdingKeys.addAll(columns);
    Map<Integer, Integer> parts = new LinkedHashMap<>();
    for (int i = 0; i < fields.size(); i++) {
      String column = fields.get(i).column();
      if (column != null && columns.contains(column)) {
        parts.put(i, columns.indexOf(column));
      }
    }
    if (!parts.isEmpty()) {
      ReferenceNone none = ReferenceNone.of(noneValues, layout.staged().type(columns.get(0)));
      TableSpec.Choice type =
          choice == null
              ? null
              : new TableSpec.Choice(
                  layout
                      .staged()
                      .resolve(List.of(choice.column()), message -> refuse(location, message))
                      .get(0),
                  choice.value());
      List<Reference.Input> inputs = ReferenceInputs.of(layout.staged(), columns, none, type);
      add(String.join(", ", columns), inputs, parts, table, referred, location, false, none);
    }
  }

  private void addComputed(int index, TableSpec.Field spec) {
    Mapping.Field field = fields.get(index);
    FieldResolver.Referred referred = fieldResolver.referenceOf(spec).orElse(null);
    if (referred == null && field.column() != null) {
      return;
    }
    if (referred == null) {
      boolean constrained = layout.hasForeignKey(field.name());
      for (String input : field.inputs()) {
        if (holdingKeys.contains(input)
            && (constrained || Names.loose(input).equals(Names.loose(field.name())))) {
          throw refuse(
              spec.location(),
              "computes \""
                  + field.name()
                  + "\" from "
                  + input
                  + ", which holds source keys. Say what it gives:\na source key to translate ({sql: ..., references: TABLE}), or the destination's own value ({sql: ..., references: none}).");
        }
      }
    } else if (!referred.table().equals(TableSpec.NONE)) {
      if (field.isLate()) {
        throw refuse(
            spec.location(),
            "cannot translate \""
                + field.name()
                + "\": the order of the rows rests on references, and is settled before Python runs.\nCompute it with \"sql:\", or use lookup: {staged: "
                + referred.table()
                + ", by: ..., take: result_id}");
      }

      add(
          field.name(),
          List.of(new Reference.Input(field.planSql(), null, field.type(), false)),
          Map.of(index, 0),
          referred.table(),
          Stream.ofNullable(referred.lookupColumn()).toList(),
          spec.location(),
          referred.lookupColumn() != null,
          ReferenceNone.NOTHING);
    }
  }

  /**
   * Adds a reference.
   *
   * @param parts for the position of each field that is filled, the position of its input
   * @param lookedUp whether it comes from a lookup, which always yields the other record's key,
   *     whatever columns it matches on
   */
  private void add(
      String label,
      List<Reference.Input> inputs,
      Map<Integer, Integer> parts,
      String name,
      List<String> named,
      YamlLocation location,
      boolean lookedUp,
      ReferenceNone none) {
    StagedTable table = staged.get(name);
    if (table == null) {
      throw refuse(
          location,
          "refers to \"" + name + "\", which is not in staging yet. Run: layover backup " + name);
    }
    ColumnLayout parent = layouts.get(name);
    List<String> key = parent != null ? parent.key() : table.key(project.table(name).orElseThrow());
    List<String> referred =
        named.isEmpty()
            ? key
            : table.resolve(named, message -> location.refuse("table \"" + name + "\" " + message));
    if (referred.size() != inputs.size()) {
      throw refuse(
          location,
          referred.isEmpty()
              ? "refers to \"" + name + "\", which has no key. Give that table a \"key:\"."
              : "refers with "
                  + label
                  + " to ("
                  + String.join(", ", referred)
                  + ") of \""
                  + name
                  + "\". Name as many columns on each side, as in \"a, b\": {table: "
                  + name
                  + ", columns: [x, y]}");
    }
    boolean toKey = lookedUp || Set.copyOf(referred).equals(Set.copyOf(key));
    List<Reference.Slot> slots =
        new ReferenceSlots(layout, fields, name, parent, message -> refuse(location, message))
            .of(parts, referred, toKey);
    Reference.DestinationTable destinationTable =
        parent == null
            ? null
            : new Reference.DestinationTable(
                requireNonNull(parent.spec().destination()), parent.table());
    // A foreign key would reject a placeholder such as 0, so null is sent instead.
    boolean wantsNull =
        slots.stream()
            .allMatch(
                slot -> slot.nullable() && layout.hasForeignKey(fields.get(slot.field()).name()));
    references.add(
        new Reference(label, inputs, table, referred, destinationTable, slots, none, !wantsNull));
  }

  private RefusedException refuse(YamlLocation location, String message) {
    return location.refuse("table \"" + layout.spec().name() + "\" " + message);
  }
}
