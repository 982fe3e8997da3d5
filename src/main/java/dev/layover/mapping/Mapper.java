package dev.layover.mapping;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.column.ColumnPairing;
import dev.layover.mapping.column.DeclaredReferences;
import dev.layover.mapping.column.ExtraMembers;
import dev.layover.mapping.convert.ValueConverter;
import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.OpenQuestion;
import dev.layover.mapping.model.Reference;
import dev.layover.mapping.model.RowProgram;
import dev.layover.mapping.reference.LikelyReferences;
import dev.layover.mapping.reference.StagedKeyValues;
import dev.layover.project.ModelSpec;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.run.Problems;
import dev.layover.run.RefusedException;
import dev.layover.script.RunContext;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.schema.Catalog;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.NewTable;
import dev.layover.spi.schema.Table;
import dev.layover.spi.schema.Target;
import dev.layover.sql.Sql;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Builds each table's {@link Mapping} from the project, staging and the destinations' catalogues,
 * and refuses a project that does not fit them.
 */
public final class Mapper {
  private final Project project;
  private final Sql sql;
  private final Function<String, Destination> destinations;
  private final Map<String, StagedTable> staged;
  private final Map<String, ColumnLayout> layouts = new HashMap<>();
  private final List<DeclaredReferences.ProjectTable> projectTables = new ArrayList<>();
  private final Map<String, List<Mapping.Field>> mapped = new HashMap<>();
  private @Nullable List<LikelyReferences.Finding> likely;
  private final DeclaredReferences declaredReferences;
  private final RunContext context;
  private final MappingGuards guards;
  private final Problems layoutProblems = new Problems();

  /** The names of the tables that cannot be laid out. {@link #layoutProblems} has the reasons. */
  private final Set<String> unplaced = new HashSet<>();

  /** The names of the tables whose destination tables have not been created yet. */
  private final Set<String> drafted = new HashSet<>();

  public Mapper(
      Project project, Sql sql, RunContext context, Function<String, Destination> destinations) {
    this(project, sql, context, destinations, project.tables(), Map.of());
  }

  private Mapper(
      Project project,
      Sql sql,
      RunContext context,
      Function<String, Destination> destinations,
      List<TableSpec> specs,
      Map<String, List<NewTable>> drafts) {
    this.context = context;
    context.variables().bind(sql);
    this.project = project;
    this.sql = sql;
    this.destinations = destinations;
    guards = new MappingGuards(project, sql, destinations);
    staged = StagedTable.all(sql);
    for (TableSpec spec : specs) {
      // A destination that cannot be reached is no fault of one table.
      Destination destination =
          spec.destination() == null ? null : destinations.apply(spec.destination());
      if (!layoutProblems.check(() -> layOut(spec, destination, drafts))) {
        unplaced.add(spec.name());
        layoutProblems.check(() -> layOut(spec, null, drafts));
      }
    }
    declaredReferences = new DeclaredReferences(projectTables);
  }

  private void layOut(
      TableSpec spec, @Nullable Destination destination, Map<String, List<NewTable>> drafts) {
    StagedTable table = staged.get(spec.name());
    if (table != null && destination != null) {
      Optional<Table> draft =
          new Catalog(
                  drafts.getOrDefault(spec.destination(), List.of()).stream()
                      .map(NewTable::table)
                      .toList())
              .find(spec.to())
              .filter(newTable -> destination.find(spec.to()).isEmpty());
      draft.ifPresent(newTable -> drafted.add(spec.name()));
      Table destinationTable = draft.orElseGet(() -> destinationTable(spec, destination));
      FileFields.requireSound(project, spec, destinationTable, destination);
      TableSpec used =
          (spec.model() == null ? spec : forApplication(spec.omitting(unfilled(table)), table))
              .sending(FileFields.implied(spec, destinationTable, staged));
      ColumnLayout layout =
          new ColumnLayout(
              used,
              table,
              destination.has(Capability.ANY_COLUMN)
                  ? ColumnPairing.withSentColumns(used, table, destinationTable)
                  : destinationTable,
              layoutProblems);
      layouts.put(spec.name(), layout);
      projectTables.add(layout.projectTable());
    } else if (table != null) {
      projectTables.add(
          new DeclaredReferences.ProjectTable(
              spec.name(), table.schema(), table.key(spec), null, null, Map.of()));
    } else {
      // The table is not staged yet, but a foreign key that points at it must still be detected.
      projectTables.add(
          new DeclaredReferences.ProjectTable(
              spec.name(),
              SourceSchema.empty(""),
              List.of(),
              spec.destination(),
              destination == null ? null : destinationTable(spec, destination),
              Map.of()));
    }
  }

  /**
   * Refuses with the questions that would remain open once the missing destination tables were
   * created.
   *
   * @param names the tables to check; empty for all
   */
  public static void requireDecidedBeforeCreating(
      Project project,
      Sql sql,
      RunContext context,
      Function<String, Destination> destinations,
      List<String> names) {
    Set<String> staged = StagedTable.all(sql).keySet();
    List<TableSpec> specs =
        project.tables().stream()
            .filter(spec -> !spec.isAttachmentTable() && staged.contains(spec.name()))
            .toList();
    Mapper mapper =
        new Mapper(
            project,
            sql,
            context,
            destinations,
            specs,
            TableDrafts.missing(project, sql, context, destinations));
    mapper.layoutProblems.throwIfAny();
    List<Mapping> mappings = new ArrayList<>();
    for (TableSpec spec : project.select(names)) {
      try {
        if (mapper.layouts.containsKey(spec.name())) {
          mappings.add(mapper.map(spec));
        }
      } catch (RefusedException e) {
        // The table may need one that is missing, as in a lookup. The restore maps it again.
        LoggerFactory.getLogger(Mapper.class).debug("{} cannot be mapped yet", spec.name(), e);
      }
    }
    Mapping.requireNoOpenQuestions(mappings);
  }

  /**
   * Returns the mappings of tables that have a destination, or refuses with all their faults and
   * open questions at once.
   */
  public List<Mapping> mapAll(List<TableSpec> specs) {
    Problems problems = new Problems();
    problems.check(layoutProblems::throwIfAny);
    List<Mapping> mappings =
        problems.map(
            specs.stream().filter(spec -> !unplaced.contains(spec.name())).toList(), this::map);
    if (!problems.isEmpty()) {
      problems.check(() -> Mapping.requireNoOpenQuestions(mappings));
    }
    problems.throwIfAny();
    return mappings;
  }

  /** Returns the mapping of a table, which must have a destination. */
  private Mapping map(TableSpec spec) {
    ColumnLayout layout = layouts.get(spec.name());
    if (layout == null) {
      throw new RefusedException(
          "Table \"" + spec.name() + "\" is not in staging yet. Run: layover backup");
    }
    boolean exists = !drafted.contains(spec.name());
    if (exists) {
      guards.requireOtherThanSource(layout);
    }
    String destination = requireNonNull(spec.destination());
    Problems problems = new Problems();
    FieldResolver fieldResolver =
        new FieldResolver(
            project,
            layout,
            new ExpressionCompiler(
                project, sql, context, spec, staged, () -> destinations.apply(destination)),
            problems);
    boolean fieldsAreSound = problems.isEmpty();
    List<Mapping.Field> fields = fieldResolver.all;
    List<Integer> matchBy = problems.attempt(() -> matchBy(layout, fields)).orElse(List.of());
    boolean writes =
        spec.create() || (spec.match() != null && spec.match().then() == TableSpec.Then.UPDATE);
    ExtraMembers extra = new ExtraMembers(sql, layout, fields);
    List<String> lost =
        writes
            ? problems
                .attempt(() -> MappingGuards.requireNothingLost(layout, fields, extra))
                .orElse(List.of())
            : List.of();
    List<Reference> references =
        new ReferenceResolver(project, staged, layouts, layout, fieldResolver)
            .resolve(declaredReferences.of(layout.projectTable()), fieldsAreSound, problems);
    Set<Integer> translated = new HashSet<>();
    references.forEach(
        reference -> reference.slots().forEach(slot -> translated.add(slot.field())));
    mapped.put(spec.name(), List.copyOf(fields));
    likely = null;
    Map<String, String> parsingSql =
        problems.attempt(() -> fieldResolver.addParsingAndZones(translated)).orElse(Map.of());
    Optional<RowProgram> program =
        problems.attempt(() -> fieldResolver.program(translated, matchBy));
    List<Target.Field> targetFields =
        IntStream.range(0, fields.size())
            .mapToObj(i -> targetField(fields.get(i), translated.contains(i)))
            .toList();
    Target target = new Target(layout.table(), targetFields, layout.generated());
    if (exists && spec.create()) {
      problems.check(() -> guards.requireWritable(spec, target));
    }

    List<String> parent =
        problems
            .attempt(
                () ->
                    Ordering.parent(
                        layout,
                        references,
                        destinations.apply(destination).has(Capability.ANY_COLUMN)))
            .orElse(List.of());
    String referenceCode = problems.attempt(() -> referenceCode(layout)).orElse(null);
    List<Mapping.Order> sorting =
        problems.attempt(() -> Ordering.sorting(layout, parsingSql)).orElse(List.of());
    problems.throwIfAny();
    return new Mapping(
        spec,
        layout.staged(),
        destination,
        target,
        fields,
        references,
        layout.key(),
        parent,
        Ordering.parentReference(parent, references),
        sorting,
        referenceCode,
        matchBy,
        IntStream.range(0, fields.size())
            .filter(i -> layout.defaulted().contains(fields.get(i).name()))
            .boxed()
            .collect(Collectors.toSet()),
        program.orElseThrow(),
        () ->
            Stream.of(
                    likelyReferences(spec, false).map(LikelyReferences.Finding::question).toList(),
                    layout.keyQuestion().stream().toList(),
                    fieldResolver.zones.questions(),
                    writes && spec.losses() == null
                        ? extra.question().stream().toList()
                        : List.<OpenQuestion>of())
                .flatMap(List::stream)
                .toList(),
        () ->
            Stream.concat(
                    leftBehind(spec, layout.staged(), extra),
                    writes
                        ? ApplicationLosses.ofColumns(sql, layout, lost, extra).stream()
                        : Stream.empty())
                .toList(),
        () ->
            likelyReferences(spec, true)
                .map(
                    finding ->
                        finding.column() + " (fits " + String.join(" or ", finding.parents()) + ")")
                .toList());
  }

  /**
   * Returns a table's undeclared references: the weak ones, or the others. They are searched for in
   * all mapped tables at once, so that no table's keys are read twice.
   */
  private Stream<LikelyReferences.Finding> likelyReferences(TableSpec spec, boolean weak) {
    if (likely == null) {
      likely =
          new LikelyReferences(
                  projectTables, layouts, declaredReferences, new StagedKeyValues(sql, staged))
              .find(mapped);
    }
    // Where a definition maps a model's column, the model has said whether it is a reference.
    return likely.stream()
        .filter(
            finding ->
                !ApplicationLosses.excuses(spec, finding.column())
                    || finding.column().equals(ModelSpec.EXTRA))
        .filter(
            finding ->
                finding.table().equals(spec.name())
                    && weak == (finding.strength() == LikelyReferences.Strength.WEAK));
  }

  private @Nullable String referenceCode(ColumnLayout layout) {
    TableSpec spec = layout.spec();
    return spec.referenceCode() == null
        ? destinations
            .apply(requireNonNull(spec.destination()))
            .recordTraits()
            .referenceCode(layout.table())
            .orElse(null)
        : layout.destinationColumn(
            spec.referenceCode(),
            "takes its reference code from",
            spec.locations().getOrDefault("reference_code", spec.location()));
  }

  private static Stream<String> leftBehind(TableSpec spec, StagedTable table, ExtraMembers extra) {
    return Stream.of(
            ExtraMembers.omittedColumns(spec, table).stream()
                .filter(name -> !(name.equals(ModelSpec.EXTRA) && extra.isTakenApart()))
                // A field that takes a column whole sends it, even if "omit:" lists it.
                .filter(
                    name ->
                        spec.fields().stream()
                            .filter(field -> field.value() instanceof ValueSpec.Name)
                            .flatMap(
                                field ->
                                    field.value().column().flatMap(table::resolveColumn).stream())
                            .noneMatch(name::equals)),
            table.schema().names().stream().filter(name -> !table.columns().containsKey(name)),
            spec.losses() == null ? extra.unread().stream() : Stream.<String>empty())
        .flatMap(names -> names)
        .distinct();
  }

  private TableSpec forApplication(TableSpec spec, StagedTable table) {
    return spec.sending(HeldValues.fieldsOf(spec, project, staged))
        .omitting(ApplicationLosses.declared(spec, table));
  }

  /** Returns the model's columns that no source fills and that are null in every row. */
  private List<String> unfilled(StagedTable table) {
    List<String> unsourced =
        table.schema().columns().stream()
            .filter(sourceColumn -> sourceColumn.declared().isEmpty())
            .map(SourceSchema.SourceColumn::name)
            .filter(table.columns()::containsKey)
            .toList();
    return sql.list(
            "select array["
                + unsourced.stream()
                    .map(
                        name ->
                            "case when count("
                                + quote(name)
                                + ") = 0 then "
                                + literal(name)
                                + " end")
                    .collect(joining(", "))
                + "]::text[] as names, count(*) from "
                + table.stage(),
            row ->
                Arrays.stream((String[]) row.getArray(1).getArray())
                    .filter(Objects::nonNull)
                    .toList())
        .get(0);
  }

  /**
   * Returns the destination table that {@code to:} names, and refuses a missing table or a view.
   */
  public static Table destinationTable(TableSpec spec, Destination destination) {
    Table table =
        destination
            .find(spec.to())
            .orElseThrow(
                () ->
                    spec.refuse(
                        "to",
                        "goes to \""
                            + spec.to()
                            + "\", but \""
                            + spec.destination()
                            + "\" has no such table. "
                            + Messages.suggest(spec.to(), destination.catalog().names())
                            + "\nSet its \"to:\", or \"restore: false\" to only back it up. To create it: layover restore --create-tables"));
    if (table.view()) {
      throw spec.refuse(
          "to",
          "goes to "
              + table.fullName()
              + ", which is a view. Name a table with \"to:\", or say \"restore: false\".");
    }
    return table;
  }

  private static Target.Field targetField(Mapping.Field field, boolean isReference) {
    Column column = field.destination();
    if (isReference) {
      return new Target.Field(column, ValueKind.KEY);
    }
    return new Target.Field(
        column,
        field.isLate() ? ValueConverter.kindOfAny(column) : ValueKind.ofStaged(field.type()));
  }

  /** Returns the positions of the fields that {@code match.by} names. */
  private static List<Integer> matchBy(ColumnLayout layout, List<Mapping.Field> fields) {
    TableSpec.Match match = layout.spec().match();
    List<String> names = fields.stream().map(Mapping.Field::name).toList();
    List<String> columns =
        fields.stream().map(field -> requireNonNullElse(field.column(), "")).toList();
    List<Integer> positions = new ArrayList<>();
    for (String name : match == null ? List.<String>of() : match.by()) {
      Optional<Integer> position =
          Names.find(name, names)
              .map(names::indexOf)
              .or(() -> layout.staged().schema().resolve(name, columns).map(columns::indexOf));
      if (position.isEmpty()) {
        throw layout
            .spec()
            .refuse(
                "match",
                "matches by \""
                    + name
                    + "\", which is not among the fields that it sends. "
                    + Messages.suggest(name, names)
                    + "\nTo match by a key that the destination generates, say \"ids: keep\".");
      }
      positions.add(position.get());
    }
    return List.copyOf(positions);
  }
}
