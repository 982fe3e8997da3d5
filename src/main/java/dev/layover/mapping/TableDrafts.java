package dev.layover.mapping;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.column.DeclaredReferences;
import dev.layover.mapping.column.ExtraMembers;
import dev.layover.mapping.model.Expression;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.script.RunContext;
import dev.layover.spi.Destination;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.NewTable;
import dev.layover.spi.schema.Table;
import dev.layover.sql.Sql;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Names;
import dev.layover.value.ColumnType;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Derives from staging the definitions of the destination tables that a project names but that do
 * not exist yet.
 */
public final class TableDrafts {

  private final Project project;
  private final Sql sql;
  private final RunContext context;
  private final Function<String, Destination> destinations;
  private final Map<String, StagedTable> staged;
  private final Map<String, Draft> drafts = new LinkedHashMap<>();

  /**
   * A table definition in progress.
   *
   * @param names the destination column of each staged column that is sent
   */
  private record Draft(
      TableSpec spec,
      Table table,
      Map<String, String> names,
      List<List<String>> unique,
      Map<String, Table> referred) {}

  private TableDrafts(
      Project project, Sql sql, RunContext context, Function<String, Destination> destinations) {
    this.project = project;
    this.sql = sql;
    this.context = context;
    this.destinations = destinations;
    staged = StagedTable.all(sql);
  }

  /**
   * Returns the missing tables, by connection name. All are drafted together, because any may refer
   * to another.
   */
  public static Map<String, List<NewTable>> missing(
      Project project, Sql sql, RunContext context, Function<String, Destination> destinations) {
    return new TableDrafts(project, sql, context, destinations).missing();
  }

  private Map<String, List<NewTable>> missing() {
    Set<String> destinationNames = new HashSet<>();
    List<DeclaredReferences.ProjectTable> projectTables = new ArrayList<>();
    for (TableSpec spec : project.tables()) {
      StagedTable table = staged.get(spec.name());
      if (table != null) {
        projectTables.add(
            new DeclaredReferences.ProjectTable(
                spec.name(), table.schema(), table.key(spec), null, null, Map.of()));
        if (spec.destination() != null
            && !spec.isAttachmentTable()
            && existing(spec).isEmpty()
            && destinationNames.add(destinationName(spec))) {
          drafts.put(spec.name(), draft(spec, table));
        }
      }
    }
    DeclaredReferences declaredReferences = new DeclaredReferences(projectTables);
    List<Runnable> typeUpdates = new ArrayList<>();
    projectTables.stream()
        .filter(table -> drafts.containsKey(table.name()))
        .forEach(
            table ->
                addForeignKeys(
                    requireNonNull(drafts.get(table.name())),
                    declaredReferences.of(table),
                    typeUpdates));
    // A referred key may itself be a reference, so types are propagated in several rounds.
    IntStream.range(0, Math.min(drafts.size(), 10))
        .forEach(round -> typeUpdates.forEach(Runnable::run));
    return drafts.values().stream()
        .collect(
            Collectors.groupingBy(
                draft -> requireNonNull(draft.spec().destination()),
                Collectors.mapping(
                    draft -> new NewTable(draft.table(), draft.unique(), draft.referred()),
                    Collectors.toList())));
  }

  private Draft draft(TableSpec spec, StagedTable table) {
    List<String> key = table.key(spec);
    List<String> omitted = ExtraMembers.omittedColumns(spec, table);
    DraftColumnTypes columnTypes = new DraftColumnTypes(sql, table);
    Map<String, String> names = new HashMap<>();
    Map<String, ColumnType> fields = new LinkedHashMap<>();
    ExpressionCompiler compiler =
        new ExpressionCompiler(
            project,
            sql,
            context,
            spec,
            staged,
            () -> destinations.apply(requireNonNull(spec.destination())));
    for (TableSpec.Field field : spec.fields()) {
      Expression expression = compiler.compile(field.value(), FieldResolver.use(field));
      Optional<String> column =
          expression.computation() instanceof Expression.Staged plain
                  && table.columns().containsKey(plain.column())
              ? Optional.of(plain.column())
              : Optional.empty();
      column
          .filter(name -> !key.contains(name))
          .ifPresent(name -> names.putIfAbsent(name, field.name()));
      String type =
          field.value() instanceof ValueSpec.Lookup lookup && lookup.take() == null
              ? "text"
              : expression.type();
      fields.put(
          field.name(),
          column
              .map(name -> columnTypes.of(name))
              .orElseGet(() -> new ColumnType("", "", type, ColumnType.UNLIMITED, 10)));
    }
    Map<String, ColumnType> types = new LinkedHashMap<>();
    for (String name : table.columns().keySet()) {
      if (!omitted.contains(name)) {
        String destinationName =
            names.computeIfAbsent(
                name, absent -> Names.find(absent, fields.keySet()).orElse(absent));
        types.put(
            destinationName,
            fields.containsKey(destinationName)
                ? fields.get(destinationName)
                : key.contains(name) ? columnTypes.ofKey(name) : columnTypes.of(name));
      }
    }
    types.putAll(fields);
    List<String> newKey =
        names.keySet().containsAll(key)
            ? key.stream().map(name -> requireNonNull(names.get(name))).toList()
            : List.of();
    List<Column> columns = new ArrayList<>();
    types.forEach(
        (name, type) ->
            columns.add(
                newKey.contains(name)
                    ? keyColumn(name, type, newKey.size() == 1 ? spec.ids() : null)
                    : Column.of(name, type)));
    int dot = spec.to().indexOf('.');
    return new Draft(
        spec,
        new Table(
            spec.to().substring(0, Math.max(0, dot)),
            spec.to().substring(dot + 1),
            dot >= 0,
            false,
            columns,
            newKey,
            new ArrayList<>()),
        names,
        new ArrayList<>(),
        new HashMap<>());
  }

  /**
   * Returns a key column. Unless the project sets {@code ids:}, the column generates no values, so
   * the staged keys are kept.
   */
  private static Column keyColumn(String name, ColumnType type, TableSpec.@Nullable Ids ids) {
    boolean generates =
        ids == TableSpec.Ids.GENERATE
            || (ids == TableSpec.Ids.KEEP && type.kind() == ValueKind.INTEGER);
    return new Column(
        name,
        generates && type.kind() != ValueKind.INTEGER ? ColumnType.of("", "int8") : type,
        false,
        generates ? Column.Filled.BY_GENERATOR : Column.Filled.NEVER,
        Set.of());
  }

  private void addForeignKeys(
      Draft draft,
      List<DeclaredReferences.ForeignKeyReference> inferred,
      List<Runnable> typeUpdates) {
    StagedTable table = requireNonNull(staged.get(draft.spec().name()));
    Map<List<String>, DeclaredReferences.ForeignKeyReference> references = new LinkedHashMap<>();
    inferred.forEach(foreignKey -> references.put(foreignKey.columns(), foreignKey));
    for (TableSpec.Reference reference : draft.spec().referencesAmong(table.columns().keySet())) {
      List<String> columns = table.resolve(reference.columns(), reference.location()::refuse);
      references.put(
          columns,
          new DeclaredReferences.ForeignKeyReference(
              columns,
              reference.choice() == null ? reference.table() : null,
              reference.referred(),
              ""));
    }
    for (DeclaredReferences.ForeignKeyReference foreignKey : references.values()) {
      Optional.ofNullable(foreignKey.table())
          .filter(staged::containsKey)
          .flatMap(project::table)
          .filter(
              other ->
                  Objects.equals(other.destination(), draft.spec().destination())
                      && draft.names().keySet().containsAll(foreignKey.columns()))
          .ifPresent(other -> addForeignKey(draft, foreignKey, other, typeUpdates));
    }
  }

  private void addForeignKey(
      Draft draft,
      DeclaredReferences.ForeignKeyReference foreignKey,
      TableSpec spec,
      List<Runnable> typeUpdates) {
    StagedTable other = requireNonNull(staged.get(spec.name()));
    Optional<Draft> drafted =
        drafts.values().stream()
            .filter(parent -> destinationName(parent.spec()).equals(destinationName(spec)))
            .findFirst();
    Table referredTable = drafted.map(Draft::table).orElseGet(() -> existing(spec).orElseThrow());
    Map<String, String> names =
        drafted
            .map(Draft::names)
            .orElseGet(() -> new ColumnLayout(spec, other, referredTable).projectTable().columns());
    List<String> referred =
        foreignKey.referred().isEmpty()
            ? other.key(spec)
            : other.resolve(foreignKey.referred(), spec.location()::refuse);
    if (referred.size() != foreignKey.columns().size() || !names.keySet().containsAll(referred)) {
      return;
    }
    Table.ForeignKey key =
        new Table.ForeignKey(
            foreignKey.columns().stream().map(draft.names()::get).toList(),
            referredTable.fullName(),
            referred.stream().map(names::get).toList());
    draft.table().foreignKeys().add(key);
    draft.referred().put(referredTable.fullName(), referredTable);
    drafted
        .filter(
            parent ->
                !key.referred().equals(referredTable.key())
                    && !parent.unique().contains(key.referred()))
        .ifPresent(parent -> parent.unique().add(key.referred()));
    for (int i = 0; i < referred.size(); i++) {
      int position = draft.table().columnNames().indexOf(key.columns().get(i));
      String referredColumn = key.referred().get(i);
      boolean nullable = draft.table().columns().get(position).nullable();

      List<Column> columns = draft.table().columns();
      String name = columns.get(position).name();
      typeUpdates.add(
          () ->
              columns.set(
                  position,
                  new Column(
                      name,
                      referredTable.column(referredColumn).type(),
                      nullable,
                      Column.Filled.NEVER,
                      Set.of())));
    }
  }

  private Optional<Table> existing(TableSpec spec) {
    return destinations.apply(requireNonNull(spec.destination())).find(spec.to());
  }

  private static String destinationName(TableSpec spec) {
    return spec.destination() + " " + Names.loose(spec.to());
  }
}
