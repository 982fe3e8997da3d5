package dev.layover.mapping.reference;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.column.ColumnPairing;
import dev.layover.mapping.column.DeclaredReferences;
import dev.layover.mapping.column.ReferenceName;
import dev.layover.project.TableSpec;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.schema.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Knows the tables that an undeclared reference may point at, and whether such a reference would
 * need translating.
 */
final class ReferenceTargets {
  final List<Parent> all;
  private final Map<String, ColumnLayout> layouts;
  private final DeclaredReferences declaredReferences;
  private final KeyValues values;

  /**
   * The tables, by {@link ReferenceName#indexKeys(String)}, by the name of their key and by their
   * own name.
   */
  private final Map<String, List<Parent>> index = new HashMap<>();

  private final Map<String, Boolean> linked = new HashMap<>();
  private final Map<String, List<DeclaredReferences.ForeignKeyReference>> foreignKeys =
      new HashMap<>();
  private final Map<String, Set<String>> declaredColumns = new HashMap<>();

  ReferenceTargets(
      Collection<DeclaredReferences.ProjectTable> tables,
      Map<String, ColumnLayout> layouts,
      DeclaredReferences declaredReferences,
      KeyValues values) {
    this.layouts = layouts;
    this.declaredReferences = declaredReferences;
    this.values = values;
    all =
        tables.stream()
            .filter(
                table ->
                    !(layouts.containsKey(table.name())
                        && requireNonNull(layouts.get(table.name())).spec().isAttachmentTable()))
            .map(ReferenceTargets::parent)
            .toList();
    for (Parent parent : all) {
      Stream.of(
              parent.names().stream().flatMap(name -> ReferenceName.indexKeys(name)),
              Stream.ofNullable(parent.key()).map("key "::concat),
              Stream.of("table " + parent.name()))
          .flatMap(keys -> keys)
          .distinct()
          .forEach(key -> index.computeIfAbsent(key, none -> new ArrayList<>()).add(parent));
    }
  }

  /**
   * Returns the tables that a column's name could match, always including the column's own table.
   */
  Collection<Parent> near(ReferenceName name, String column, String table) {
    Map<String, Parent> near = new TreeMap<>();
    Stream.concat(
            name.indexKeys(), Stream.of(name.saysKey() ? "key " + column : "", "table " + table))
        .flatMap(key -> index.getOrDefault(key, List.of()).stream())
        .forEach(parent -> near.put(parent.name(), parent));
    return near.values();
  }

  /**
   * A table that may be referred to, with its source and destination names and the staged column
   * that seems to be its key.
   */
  record Parent(
      DeclaredReferences.ProjectTable projectTable, Set<String> names, @Nullable String key) {
    String name() {
      return projectTable.name();
    }
  }

  static Parent parent(DeclaredReferences.ProjectTable table) {
    Set<String> names = new HashSet<>(List.of(ReferenceName.plainTable(table.name())));
    if (table.schema().origin() == TextOrigin.DATABASE && !table.schema().sourceTable().isEmpty()) {
      names.add(ReferenceName.plainTable(table.schema().sourceTable().replaceFirst(".*\\.", "")));
    }
    Optional.ofNullable(table.table())
        .ifPresent(destination -> names.add(ReferenceName.plainTable(destination.name())));
    Stream<String> keys =
        table.key().isEmpty()
            ? table.schema().names().stream()
                .filter(column -> column.equals("id") || isKeyOf(new ReferenceName(column), names))
            : table.key().stream().filter(column -> table.key().size() == 1);
    return new Parent(table, names, keys.findFirst().orElse(null));
  }

  private static boolean isKeyOf(ReferenceName column, Set<String> table) {
    return column.saysKey() && column.match(table, false) == ReferenceName.Match.EXACT;
  }

  /** Returns the columns that a foreign key or the project's {@code references:} covers. */
  Set<String> declared(ColumnLayout layout) {
    return declaredColumns.computeIfAbsent(layout.spec().name(), name -> findDeclared(layout));
  }

  private Set<String> findDeclared(ColumnLayout layout) {
    Set<String> declared = new HashSet<>();
    layout
        .spec()
        .references()
        .forEach(
            reference ->
                reference
                    .columns()
                    .forEach(name -> layout.staged().resolveColumn(name).ifPresent(declared::add)));
    inferred(layout).forEach(foreignKey -> declared.addAll(foreignKey.columns()));
    return declared;
  }

  /** Returns whether the value, if sent unchanged, would point at the wrong record or at none. */
  boolean needsTranslation(Parent parent, ColumnLayout from, String column, String destination) {
    ColumnLayout other = layouts.get(parent.name());
    Table table = parent.projectTable().table();
    if (other == null) {
      return table == null ? hasLinks(parent.name()) : !ColumnPairing.generated(table).isEmpty();
    }
    // The value is a code that the other table also sends unchanged, to a column of that name.
    if (!other.equals(from)
        && other.sent().containsKey(destination)
        && !other.table().key().contains(destination)
        && (column.equals(parent.key()) || !new ReferenceName(destination).saysId())) {
      return false;
    }
    return getsOtherKeys(parent, other);
  }

  /** Returns whether a table's keys in the destination differ from those in the source. */
  boolean getsOtherKeys(String table) {
    ColumnLayout layout = layouts.get(table);
    return index.getOrDefault("table " + table, List.of()).stream()
        .anyMatch(parent -> layout == null ? hasLinks(table) : getsOtherKeys(parent, layout));
  }

  private boolean getsOtherKeys(Parent parent, ColumnLayout other) {
    return other.spec().match() != null
        || !other.generated().isEmpty()
        || other.table().key().stream().anyMatch(other.computed()::containsKey)
        || (parent.key() != null && declared(other).contains(parent.key()))
        || hasLinks(parent.name());
  }

  /**
   * Returns whether the destination column has a foreign key to a table that the project does not
   * fill.
   */
  boolean refersOutside(ColumnLayout from, String destination) {
    return from.table().foreignKeys().stream()
        .filter(key -> key.columns().contains(destination))
        .anyMatch(
            key ->
                all.stream()
                    .map(parent -> parent.projectTable().table())
                    .noneMatch(table -> table != null && table.fullName().equals(key.table())));
  }

  boolean hasLinks(String table) {
    return linked.computeIfAbsent(table, values::hasLinks);
  }

  /** Returns whether the parent's key column is staged, and so can be read. */
  boolean isStaged(Parent parent) {
    ColumnLayout layout = layouts.get(parent.name());
    return layout == null
        ? parent.projectTable().schema().names().contains(parent.key())
        : layout.staged().columns().containsKey(parent.key());
  }

  /** Returns the table that a column refers to according to the project or a foreign key. */
  Optional<String> declaredTarget(ColumnLayout layout, String column) {
    return Stream.concat(
            layout.spec().references().stream()
                .filter(
                    reference ->
                        reference.columns().stream()
                            .anyMatch(
                                name ->
                                    layout
                                        .staged()
                                        .resolveColumn(name)
                                        .filter(column::equals)
                                        .isPresent()))
                .map(TableSpec.Reference::table),
            inferred(layout).stream()
                .filter(foreignKey -> foreignKey.columns().contains(column))
                .flatMap(foreignKey -> Stream.ofNullable(foreignKey.table())))
        .findFirst()
        .filter(table -> !table.equals(TableSpec.NONE));
  }

  private List<DeclaredReferences.ForeignKeyReference> inferred(ColumnLayout layout) {
    return foreignKeys.computeIfAbsent(
        layout.spec().name(), name -> declaredReferences.of(layout.projectTable()));
  }

  /**
   * Returns whether the column can only mean the parent's destination key. If the parent also sends
   * its source key or a column of the same name, the destination may refer by that instead.
   */
  boolean goesOnlyToKey(Parent parent, ColumnLayout from, String column) {
    ColumnLayout other = layouts.get(parent.name());
    return other != null
        && other.key().size() == 1
        && other.table().key().size() == 1
        && !other.sent().containsValue(parent.key())
        && (other.equals(from) || !other.sent().containsValue(column));
  }
}
