package dev.layover.mapping.column;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.model.OpenQuestion;
import dev.layover.project.AttachmentsSpec;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.project.yaml.YamlLocation;
import dev.layover.run.Problems;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Assigns the columns of one staged table to the columns of its destination table. References are
 * resolved later.
 */
public final class ColumnLayout {
  private final TableSpec spec;
  private final StagedTable staged;
  private final Table table;
  private final List<String> key;
  private final List<String> generated;

  private final Map<String, String> sent = new LinkedHashMap<>();

  private final Map<String, TableSpec.Field> computed = new LinkedHashMap<>();

  private final Map<String, String> replaced = new LinkedHashMap<>();

  private final Set<String> defaulted = new HashSet<>();
  private final List<String> omitted;

  /** Lays out a table, and passes over any faulty field. */
  public ColumnLayout(TableSpec spec, StagedTable staged, Table table) {
    this(spec, staged, table, new Problems());
  }

  /**
   * Lays out a table. A faulty field or {@code omit:} goes to {@code problems}, and is left out.
   */
  public ColumnLayout(TableSpec spec, StagedTable staged, Table table, Problems problems) {
    this.spec = spec;
    this.staged = staged;
    this.table = table;
    List<String> unsent = new ArrayList<>(attachmentColumns("blob", "base64"));
    unsent.addAll(
        problems
            .attempt(() -> ExtraMembers.omittedColumns(spec, staged))
            .orElseGet(
                () ->
                    spec.omit().stream()
                        .flatMap(name -> staged.resolveColumn(name).stream())
                        .toList()));
    for (TableSpec.Field field : spec.fields()) {
      if (!problems.check(() -> place(field))) {
        // The field's own fault says all, so its column is not reported as lost too.
        field.value().column().flatMap(staged::resolveColumn).ifPresent(unsent::add);
      }
    }
    omitted = List.copyOf(unsent);
    // A key that also goes to another column, as in "legacy_id: id", is still paired by name.
    List<String> declaredKey = staged.key(spec);
    List<String> unplaced =
        staged.columns().keySet().stream()
            .filter(
                name ->
                    !omitted.contains(name)
                        && (!sent.containsValue(name) || declaredKey.contains(name)))
            .toList();
    List<Column> free =
        table.columns().stream()
            .filter(
                column -> !sent.containsKey(column.name()) && !computed.containsKey(column.name()))
            .toList();
    Map<String, Column> namesakes = ColumnPairing.namesakes(staged.schema(), unplaced, free);
    ColumnPairing.ownId(spec, staged, table, unplaced, free, namesakes)
        .ifPresent(name -> namesakes.put(name, table.column(table.key().get(0))));
    generated = generatedColumns(namesakes);
    for (String name : unplaced) {
      Column namesake = namesakes.get(name);
      if (namesake != null
          && (generated.contains(namesake.name()) || namesake.filled() == Column.Filled.COMPUTED)) {
        replaced.put(name, namesake.name());
      } else if (namesake != null) {
        sent.put(namesake.name(), name);
      }
    }
    key = declaredKey.isEmpty() ? presumedKey(unplaced) : declaredKey;
    if (spec.ids() == TableSpec.Ids.KEEP) {
      keepKey();
    }
  }

  private void place(TableSpec.Field field) {
    String name = writtenColumn(spec, field, table).name();
    if (sent.containsKey(name) || computed.containsKey(name)) {
      throw field
          .location()
          .refuse("table \"" + spec.name() + "\" writes \"" + name + "\" twice. Keep one.");
    }
    columnOf(field)
        .ifPresentOrElse(column -> sent.put(name, column), () -> computed.put(name, field));
    if (field.defaultsNull()) {
      defaulted.add(name);
    }
  }

  /** Returns the column that a field fills, and refuses one that cannot be filled so. */
  public static Column writtenColumn(TableSpec spec, TableSpec.Field field, Table table) {
    Column column =
        table.column(destinationColumn(spec, table, field.name(), "writes", field.location()));
    String writes = "table \"" + spec.name() + "\" writes \"" + column.name() + "\"";
    if (column.filled() == Column.Filled.COMPUTED) {
      throw field
          .location()
          .refuse(
              writes
                  + ", but "
                  + table.fullName()
                  + " computes that column itself. Remove the field.");
    }
    if (field.defaultsNull() && !column.nullable() && column.filled() == Column.Filled.NEVER) {
      throw field
          .location()
          .refuse(
              writes
                  + " with \"on_null: default\", but that column of "
                  + table.fullName()
                  + " has no default.\nGive a value of your own, as in {sql: \"coalesce(a_column, 'a value')\"}.");
    }
    return column;
  }

  /** Returns the destination columns whose nulls are left to their defaults. */
  public Set<String> defaulted() {
    return defaulted;
  }

  /**
   * Infers the key of a table that declares none: the staged columns that the destination's
   * generated key replaces. For a source that is not a database, the columns that are sent to the
   * destination's key will do too.
   */
  private List<String> presumedKey(List<String> columns) {
    List<String> replacedKey =
        columns.stream()
            .filter(name -> generated.contains(replaced.getOrDefault(name, "")))
            .toList();
    if (!replacedKey.isEmpty()
        || staged.schema().origin() == TextOrigin.DATABASE
        || !sent.keySet().containsAll(table.key())) {
      return replacedKey;
    }
    return table.key().stream()
        .map(name -> requireNonNull(sent.get(name)))
        .filter(staged.columns()::containsKey)
        .toList();
  }

  /** Returns the staged columns that are named under these keys of {@code attachments.from}. */
  private List<String> attachmentColumns(String... keys) {
    AttachmentsSpec files = spec.attachments();
    return files == null || spec.isAttachmentTable()
        ? List.of()
        : files.ownColumns(keys).stream()
            .flatMap(name -> staged.resolveColumn(name).stream())
            .toList();
  }

  /**
   * Returns the staged columns that say which file a row has, or which row a file. They go with the
   * file.
   */
  private List<String> describingFiles() {
    return spec.isAttachmentTable()
        ? FileTable.parentColumns(staged.columns().keySet())
        : attachmentColumns(
            "path", "name", "content_type", FileTable.MODIFIED_AT, FileTable.VERSION);
  }

  private Optional<String> columnOf(TableSpec.Field field) {
    List<String> present =
        Stream.concat(staged.columns().keySet().stream(), Stream.of("row_id", "row_source"))
            .toList();
    return field.value() instanceof ValueSpec.Name named && field.references() == null
        ? staged
            .schema()
            .resolve(named.name(), present)
            .filter(
                column ->
                    column.equals(named.name())
                        || spec.logic().variables().stream()
                            .noneMatch(variable -> variable.name().equals(named.name())))
        : Optional.empty();
  }

  public String destinationColumn(String name, String verb, YamlLocation location) {
    return destinationColumn(spec, table, name, verb, location);
  }

  private static String destinationColumn(
      TableSpec spec, Table table, String name, String verb, YamlLocation location) {
    return Names.find(name, table.columnNames())
        .orElseThrow(
            () ->
                location.refuse(
                    "table \""
                        + spec.name()
                        + "\" "
                        + verb
                        + " \""
                        + name
                        + "\", but "
                        + table.fullName()
                        + " has no such column. "
                        + Messages.suggest(name, table.columnNames())));
  }

  /**
   * Returns the staged columns whose data would be lost: they are not sent, not omitted and not
   * among those that fields {@code read}.
   */
  public List<String> lost(Collection<String> read) {
    Predicate<String> replacedByKey =
        name ->
            key.contains(name)
                && (replaced.containsKey(name)
                    || (key.size() == 1
                        && !generated.isEmpty()
                        && ColumnPairing.isSurrogate(spec, staged, name)));
    return staged.columns().keySet().stream()
        .filter(
            name ->
                !omitted.contains(name)
                    && !sent.containsValue(name)
                    && !read.contains(name)
                    && !describingFiles().contains(name))
        .filter(replacedByKey.or(computedByDestination()::contains).negate())
        .toList();
  }

  /**
   * Returns the staged columns that are not sent because the destination computes the column of the
   * same name.
   */
  public List<String> computedByDestination() {
    return replaced.keySet().stream()
        .filter(name -> !generated.contains(replaced.get(name)))
        .toList();
  }

  /** Maps each destination column that receives a staged column unchanged to that staged column. */
  public Map<String, String> sent() {
    return sent;
  }

  /** Returns the key columns that the destination generates. */
  public List<String> generated() {
    return generated;
  }

  public TableSpec spec() {
    return spec;
  }

  public StagedTable staged() {
    return staged;
  }

  /** Returns the destination table. */
  public Table table() {
    return table;
  }

  /** Returns the staged key columns, declared or inferred; empty if the table has no key. */
  public List<String> key() {
    return key;
  }

  /** Maps each destination column that a field computes to that field. */
  public Map<String, TableSpec.Field> computed() {
    return computed;
  }

  /**
   * Maps each staged column to the destination column of its name, where the destination fills that
   * column itself.
   */
  public Map<String, String> replaced() {
    return replaced;
  }

  /** Returns the staged columns that the project says are not sent as fields. */
  List<String> omitted() {
    return omitted;
  }

  /**
   * Returns a question if a key column is both generated and a reference, since it cannot be both.
   */
  public Optional<OpenQuestion> keyQuestion() {
    return spec.references().stream()
        .filter(
            reference ->
                !reference.table().equals(TableSpec.NONE) && reference.columns().size() == 1)
        .flatMap(reference -> staged.resolveColumn(reference.columns().get(0)).stream())
        .filter(
            column ->
                generated.contains(replaced.getOrDefault(column, ""))
                    && !sent.containsValue(column))
        .findFirst()
        .map(
            column ->
                new OpenQuestion(
                    "ids",
                    spec.name()
                        + "."
                        + column
                        + " is a reference, and is also left to the destination to generate.",
                    "Remove \"ids: generate\", so that it gets the other record's key, or remove the reference."));
  }

  /** Returns whether a destination column is part of a foreign key. */
  public boolean hasForeignKey(String column) {
    return table.foreignKeys().stream()
        .anyMatch(foreignKey -> foreignKey.columns().contains(column));
  }

  public DeclaredReferences.ProjectTable projectTable() {
    Map<String, String> columns = new LinkedHashMap<>(replaced);
    sent.forEach(
        (to, from) ->
            columns.merge(
                from,
                to,
                (first, second) ->
                    table.key().contains(second) || hasForeignKey(second) ? second : first));
    return new DeclaredReferences.ProjectTable(
        spec.name(), staged.schema(), key, spec.destination(), table, columns);
  }

  private List<String> generatedColumns(Map<String, Column> namesakes) {
    List<String> unassigned =
        table.key().stream()
            .filter(name -> !sent.containsKey(name) && !computed.containsKey(name))
            .toList();
    // A key column that the project declares as a reference gets its value from the other table.
    List<String> referring =
        spec.references().stream()
            .filter(
                reference ->
                    !reference.table().equals(TableSpec.NONE) && reference.columns().size() == 1)
            .flatMap(
                reference ->
                    staged
                        .schema()
                        .resolve(reference.columns().get(0), namesakes.keySet())
                        .stream())
            .map(name -> requireNonNull(namesakes.get(name)).name())
            .toList();
    List<String> possible =
        ColumnPairing.generated(table).stream()
            .filter(unassigned::contains)
            .filter(name -> !referring.contains(name))
            .toList();
    if (spec.ids() == TableSpec.Ids.KEEP) {
      return possible.stream()
          .filter(name -> table.column(name).filled() == Column.Filled.COMPUTED)
          .toList();
    }
    if (spec.ids() == TableSpec.Ids.GENERATE
        && unassigned.size() < table.key().size()
        && unassigned.isEmpty()) {
      throw spec.refuse(
          "ids",
          "says \"ids: generate\", and also gives its key under \"fields\". Remove one of the two.");
    }
    // The catalogue cannot show that a trigger generates the key, so "ids: generate" is trusted.
    return spec.ids() == TableSpec.Ids.GENERATE && possible.isEmpty() && table.key().size() == 1
        ? unassigned
        : possible;
  }

  /**
   * Sends the staged key to the destination's key under {@code ids: keep}, even if their names
   * differ.
   */
  private void keepKey() {
    List<String> unassigned =
        table.key().stream()
            .filter(
                name ->
                    !sent.containsKey(name)
                        && !computed.containsKey(name)
                        && !generated.contains(name))
            .toList();
    if (unassigned.size() == 1 && key.size() == 1 && table.key().size() == 1) {
      sent.put(unassigned.get(0), key.get(0));
    } else if (!unassigned.isEmpty()) {
      throw spec.refuse(
          "ids",
          "keeps its ids, but nothing goes to "
              + Messages.list(unassigned)
              + " of "
              + table.fullName()
              + ". Name the staged column under \"fields:\".");
    }
  }
}
