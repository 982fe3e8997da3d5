package dev.layover.mapping.reference;

import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.column.DeclaredReferences;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.sql.Sql;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Names;
import dev.layover.value.ColumnType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds how the staged tables refer to each other. It needs no destination. */
public final class StagedReferences {
  private final Sql sql;
  private final Map<String, StagedTable> staged;
  private final List<TableSpec> specs;
  private final Map<String, DeclaredReferences.ProjectTable> tables = new LinkedHashMap<>();
  private final List<StagedReference> declared = new ArrayList<>();

  /** The columns of which the project or a foreign key has said something, as table and name. */
  private final Set<List<String>> decided = new HashSet<>();

  /** {@code likelyKeys} has the key columns to assume for some of the tables that declare none. */
  public StagedReferences(
      Project project,
      Sql sql,
      Map<String, StagedTable> staged,
      Map<String, List<String>> likelyKeys) {
    this.sql = sql;
    this.staged = staged;
    specs = project.tables().stream().filter(spec -> staged.containsKey(spec.name())).toList();
    for (TableSpec spec : specs) {
      StagedTable table = table(spec.name());
      List<String> key = table.key(spec);
      if (key.isEmpty()) {
        key =
            Optional.ofNullable(ReferenceTargets.parent(projectTable(table, key)).key())
                .filter(table.columns()::containsKey)
                .map(List::of)
                .orElse(likelyKeys.getOrDefault(spec.name(), List.of()));
      }
      tables.put(spec.name(), projectTable(table, key));
    }
    DeclaredReferences foreignKeys = new DeclaredReferences(tables.values());
    for (TableSpec spec : specs) {
      addStated(spec);
      spec.fields().forEach(field -> addField(table(spec.name()), field));
      addForeignKeys(table(spec.name()), foreignKeys);
    }
  }

  /** Returns a table's key, as declared or else as its names suggest. It may be empty. */
  public List<String> keyOf(String table) {
    return requireNonNull(tables.get(table)).key();
  }

  /** Returns the references that the project or the source's foreign keys declare. */
  public List<StagedReference> declared() {
    return declared;
  }

  /** Returns whether the project or a foreign key says what a column refers to, even if nothing. */
  public boolean isDecided(String table, String column) {
    return decided.contains(List.of(table, column));
  }

  /** Returns the undeclared references, which are found as {@code init} finds them. */
  public List<LikelyReferences.Finding> likely() {
    Map<String, ColumnLayout> layouts = new LinkedHashMap<>();
    specs.stream()
        .filter(spec -> !spec.isAttachmentTable())
        .forEach(spec -> layouts.put(spec.name(), assumedLayout(table(spec.name()))));
    List<DeclaredReferences.ProjectTable> assumed =
        layouts.values().stream().map(ColumnLayout::projectTable).toList();
    return new LikelyReferences(
            assumed, layouts, new DeclaredReferences(assumed), new StagedKeyValues(sql, staged))
            .find(
                layouts.keySet().stream()
                    .collect(Collectors.toMap(name -> name, name -> List.of())))
            .stream()
            .filter(
                finding ->
                    finding.strength() != LikelyReferences.Strength.WEAK
                        && finding.listAdvice() == null)
            .filter(
                finding ->
                    finding.columns().stream()
                        .noneMatch(column -> isDecided(finding.table(), column)))
            .filter(finding -> keyOf(finding.parents().get(0)).size() == finding.columns().size())
            .toList();
  }

  /**
   * Returns the reference from some columns to another table's key. It asks through the given
   * connection.
   */
  public StagedReference toKey(Sql connection, String table, List<String> columns, String parent) {
    List<String> key = keyOf(parent);
    List<String> none =
        key.size() > 1
            ? List.of()
            : Stream.of("0", "-1", "")
                .filter(
                    value ->
                        isPlaceholder(
                            connection,
                            table(table),
                            columns.get(0),
                            table(parent),
                            key.get(0),
                            value))
                .toList();
    return new StagedReference(table(table), columns, table(parent), key, none, null);
  }

  private static boolean isPlaceholder(
      Sql sql, StagedTable child, String column, StagedTable parent, String key, String value) {
    BiPredicate<StagedTable, String> holds =
        (table, name) ->
            sql.exists(
                "select from " + table.stage() + " where " + quote(name) + "::text = ?", value);
    return (!value.isEmpty() || child.type(column).equals("text"))
        && holds.test(child, column)
        && !holds.test(parent, key);
  }

  private void addStated(TableSpec spec) {
    StagedTable child = table(spec.name());
    for (TableSpec.Reference reference : spec.referencesAmong(child.columns().keySet())) {
      // A column may be one that the playbook has yet to add. The restore reports any other.
      Optional<List<String>> columns = resolve(child, reference.columns());
      TableSpec.Choice choice = reference.choice();
      Optional<String> type =
          choice == null ? Optional.of("") : child.resolveColumn(choice.column());
      if (columns.isPresent() && type.isPresent()) {
        add(
            child,
            columns.get(),
            reference.table(),
            reference.referred(),
            reference.none(),
            choice == null ? null : new TableSpec.Choice(type.get(), choice.value()));
      }
    }
  }

  private void addField(StagedTable child, TableSpec.Field field) {
    Optional<List<String>> columns =
        field.value().column().flatMap(name -> resolve(child, List.of(name)));
    if (columns.isEmpty()) {
      return;
    }
    if (field.value() instanceof ValueSpec.Name && field.references() != null) {
      add(child, columns.get(), field.references(), List.of(), List.of(), null);
    } else if (field.value() instanceof ValueSpec.Lookup lookup
        && lookup.staged()
        && lookup.take() == null
        && lookup.from() instanceof ValueSpec.Name) {
      add(
          child,
          columns.get(),
          Names.find(lookup.table(), tables.keySet()).orElse(TableSpec.NONE),
          List.of(lookup.by()),
          List.of(),
          null);
    }
  }

  private void addForeignKeys(StagedTable child, DeclaredReferences foreignKeys) {
    for (DeclaredReferences.ForeignKeyReference key :
        foreignKeys.of(requireNonNull(tables.get(child.name())))) {
      if (child.columns().keySet().containsAll(key.columns())
          && !key.columns().stream().allMatch(column -> isDecided(child.name(), column))) {
        add(
            child,
            key.columns(),
            requireNonNullElse(key.table(), TableSpec.NONE),
            key.referred(),
            List.of(),
            null);
      }
    }
  }

  private void add(
      StagedTable child,
      List<String> columns,
      String parent,
      List<String> named,
      List<String> none,
      TableSpec.@Nullable Choice choice) {
    columns.forEach(column -> decided.add(List.of(child.name(), column)));
    if (tables.containsKey(parent)) {
      resolve(table(parent), named.isEmpty() ? keyOf(parent) : named)
          .filter(referred -> referred.size() == columns.size())
          .ifPresent(
              referred ->
                  declared.add(
                      new StagedReference(child, columns, table(parent), referred, none, choice)));
    }
  }

  private static Optional<List<String>> resolve(StagedTable table, List<String> names) {
    return Optional.of(
            names.stream()
                .flatMap(name -> table.schema().resolve(name, table.columns().keySet()).stream())
                .toList())
        .filter(found -> found.size() == names.size());
  }

  /** Lays a table out as if it went to one like itself, which gives every record a new key. */
  private ColumnLayout assumedLayout(StagedTable table) {
    List<String> key = keyOf(table.name());
    List<Column> columns =
        table.columns().entrySet().stream()
            .map(
                column ->
                    new Column(
                        column.getKey(),
                        ColumnType.of(column.getValue(), column.getValue()),
                        true,
                        key.equals(List.of(column.getKey()))
                            ? Column.Filled.BY_GENERATOR
                            : Column.Filled.NEVER,
                        Set.of()))
            .toList();
    SourceSchema schema = table.schema();
    SourceSchema keyed =
        new SourceSchema(
            schema.sources(),
            schema.origin(),
            schema.sourceTable(),
            schema.columns(),
            key,
            schema.foreignKeys());
    return new ColumnLayout(
        TableSpec.bare(table.name(), ""),
        new StagedTable(
            table.id(), table.name(), keyed, table.columns(), table.rowsRead(), null, null),
        new Table("", table.name(), false, false, columns, key, List.of()));
  }

  private static DeclaredReferences.ProjectTable projectTable(StagedTable table, List<String> key) {
    return new DeclaredReferences.ProjectTable(
        table.name(), table.schema(), key, null, null, Map.of());
  }

  private StagedTable table(String name) {
    return requireNonNull(staged.get(name));
  }
}
