package dev.layover.backup.read;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.sql.Quoting.quote;
import static dev.layover.sql.Quoting.quoted;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.convert.TextParsing;
import dev.layover.project.ModelSpec;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.spi.TextOrigin;
import dev.layover.sql.Sql;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTableCreator;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Copies the rows that were read for a table into the columns of its universal model. */
public final class ModelProjection {
  /**
   * The most pairs for one {@code jsonb_build_object}, since a function takes at most 100
   * arguments.
   */
  private static final int MAX_PAIRS = 50;

  private ModelProjection() {}

  /**
   * Returns the source's column for a column of the model. That is the column that the project
   * names, or else a column of the same name that the project uses for nothing else. A column that
   * is computed has a source only if it maps one.
   */
  static Optional<SourceSchema.SourceColumn> sourceOf(
      TableSpec spec, SourceSchema read, String column) {
    ModelSpec modelSpec = requireNonNull(spec.model());
    UnaryOperator<String> resolve =
        name ->
            read.resolve(
                    List.of(name),
                    read.names(),
                    message -> spec.refuse("columns", "has a source that " + message))
                .get(0);
    ValueSpec stated = modelSpec.sources().get(column);
    if (stated != null) {
      return ComputedColumn.inputOf(stated).map(resolve).flatMap(read::column);
    }
    List<String> named =
        modelSpec.sources().values().stream()
            .flatMap(value -> ComputedColumn.inputOf(value).stream())
            .map(resolve)
            .toList();
    Optional<String> sameName =
        read.resolve(column, read.names())
            .filter(
                name -> !named.contains(name) && !modelSpec.table().optional().contains(column));
    if (sameName.isEmpty() && column.equals(ModelSpec.KEY) && read.key().size() != 1) {
      throw spec.refuse(
          "columns", "needs a source column for the model's key. Name it: columns: {id: COLUMN}");
    }
    return sameName
        .or(() -> read.key().stream().filter(key -> column.equals(ModelSpec.KEY)).findFirst())
        .flatMap(read::column);
  }

  /** Creates an empty table for a part of the model that no source fills. */
  public static LoadedTable empty(Sql sql, TableSpec spec) {
    List<SourceSchema.SourceColumn> columns = new ArrayList<>();
    requireNonNull(spec.model())
        .types()
        .forEach(
            (name, type) ->
                columns.add(new SourceSchema.SourceColumn(name, name, "", type, Set.of())));
    columns.add(
        new SourceSchema.SourceColumn(ModelSpec.EXTRA, ModelSpec.EXTRA, "", "jsonb", Set.of()));
    SourceSchema schema =
        new SourceSchema(
            List.of(spec.extract().sources().keySet().stream().findFirst().orElse("")),
            TextOrigin.DATABASE,
            "",
            columns,
            List.of(ModelSpec.KEY),
            List.of());
    String relation = "layover.empty_" + spec.name();
    StagedTableCreator.createBare(sql, relation, schema, true);
    return new LoadedTable(spec, schema, relation, 0);
  }

  /**
   * Projects the landing tables onto the model, in the caller's transaction. A column that no
   * source fills gets an empty declared type.
   */
  static LoadedTable of(
      Sql sql, List<LandingTable> landingTables, boolean durable, Consumer<String> notes) {
    List<LoadedTable> projections =
        landingTables.stream()
            .map(
                landing ->
                    of(
                        sql,
                        LoadedTable.of(sql, List.of(landing), false),
                        landing.job().source(),
                        durable,
                        notes))
            .toList();
    if (projections.size() == 1) {
      return projections.get(0);
    }
    LoadedTable all =
        LoadedTable.concatenate(sql, projections, durable, (i, insert) -> sql.execute(insert));
    projections.forEach(part -> sql.execute("drop table " + part.relation()));
    return all;
  }

  private static LoadedTable of(
      Sql sql, LoadedTable read, String connection, boolean durable, Consumer<String> notes) {
    TableSpec spec = read.spec().forSource(connection);
    TextParsing textParsing =
        new TextParsing(sql, read.relation(), spec, read.schema(), read.schema().names());
    List<SourceSchema.SourceColumn> columns = new ArrayList<>();
    List<String> values = new ArrayList<>();
    List<SourceSchema.SourceColumn> unmapped = new ArrayList<>(read.schema().columns());
    requireNonNull(spec.model())
        .types()
        .forEach(
            (name, type) -> {
              SourceSchema.SourceColumn source = sourceOf(spec, read.schema(), name).orElse(null);
              ValueSpec stated = requireNonNull(spec.model()).sources().get(name);
              boolean isComputed = stated != null && !(stated instanceof ValueSpec.Name);
              unmapped.removeIf(
                  column ->
                      column.equals(source)
                          || (isComputed && column.name().equals(name) && source == null));
              ModelConversion value =
                  isComputed
                      ? ComputedColumn.of(
                          sql, read.relation(), spec, name, requireNonNull(stated), source)
                      : source == null
                          ? new ModelConversion(type, "null")
                          : ModelConversion.of(sql, read, textParsing, source, type);
              // A time keeps its zone if its source has one.
              if (!value.type().equals(type) && !value.type().equals(type + "tz")) {
                notes.accept(
                    spec.name()
                        + "."
                        + name
                        + " is staged as "
                        + value.type()
                        + ": not all its values are of the model's type, "
                        + type
                        + ".");
              }
              columns.add(
                  new SourceSchema.SourceColumn(
                      name,
                      name,
                      isComputed ? type : source == null ? "" : source.type(),
                      value.type(),
                      source == null || isComputed ? Set.of() : source.folds()));
              values.add(value.expression() + "::" + value.type());
            });
    columns.add(
        new SourceSchema.SourceColumn(
            ModelSpec.EXTRA,
            ModelSpec.EXTRA,
            unmapped.isEmpty() ? "" : "jsonb",
            "jsonb",
            Set.of()));
    values.add(unmapped.isEmpty() ? "null" : jsonObject(unmapped));
    SourceSchema schema =
        new SourceSchema(
            read.schema().sources(),
            read.schema().origin(),
            "",
            columns,
            List.of(ModelSpec.KEY),
            List.of(),
            read.schema().emptied(),
            read.schema().hadUnreadableValues());
    String relation = read.relation() + "_model";
    StagedTableCreator.createBare(sql, relation, schema, durable);
    sql.execute(
        SqlTemplate.fill(
"""
insert into {relation} ({columns}, row_id, row_source)
select {values}, row_id, row_source from {read};
drop table {read}""",
            Map.of(
                "relation",
                relation,
                "columns",
                quoted(schema.names()),
                "values",
                String.join(", ", values),
                "read",
                read.relation())));
    return new LoadedTable(read.spec(), schema, relation, read.rows());
  }

  /** Returns SQL for one JSON object with these columns. */
  private static String jsonObject(List<SourceSchema.SourceColumn> columns) {
    List<String> pairs =
        columns.stream()
            .map(column -> literal(column.name()) + ", " + quote(column.name()))
            .toList();
    return IntStream.iterate(0, from -> from < pairs.size(), from -> from + MAX_PAIRS)
        .mapToObj(
            from ->
                String.join(", ", pairs.subList(from, Math.min(from + MAX_PAIRS, pairs.size()))))
        .collect(joining(") || jsonb_build_object(", "jsonb_build_object(", ")"));
  }
}
