package dev.layover.setup.app;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.project.ConnectionSpec;
import dev.layover.project.ModelSpec;
import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.project.app.TableDefaults;
import dev.layover.project.model.Model;
import dev.layover.project.model.ModelTable;
import dev.layover.project.yaml.YamlText;
import dev.layover.spi.Connectors;
import dev.layover.spi.Extract;
import dev.layover.spi.ExtractRequest;
import dev.layover.spi.Source;
import dev.layover.spi.app.Choices;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.sql.CopyText;
import dev.layover.text.Names;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection as a source of a model's tables: by its definition, or by its tables' names. */
final class ModelledSource implements AutoCloseable {

  private final Model model;
  private final ConnectionSpec connection;
  private final Source source;
  private final Map<String, List<String>> keys = new LinkedHashMap<>();
  private final Project project;

  ModelledSource(Connectors connectors, Path folder, String head, Model model, String name) {
    this.model = model;
    Project bare = ProjectFile.read(folder, head);
    connection = requireNonNull(bare.connections().get(name));
    source = connectors.source(bare.endpoint(name));
    try {
      StringBuilder yaml =
          new StringBuilder(head + "source: " + YamlText.scalar(name) + "\ntables:\n");
      for (String table : model.tables().keySet()) {
        ownKeys(table).ifPresent(lines -> keys.put(table, lines));
      }
      keys.forEach(
          (table, lines) ->
              yaml.append("  ")
                  .append(table)
                  .append(": {")
                  .append(String.join(", ", lines))
                  .append("}\n"));
      project = ProjectFile.read(folder, yaml.toString());
    } catch (RuntimeException e) {
      source.close();
      throw e;
    }
  }

  Optional<TableDefaults.Side> side() {
    return connection.side();
  }

  List<String> tables() {
    return List.copyOf(keys.keySet());
  }

  /** Returns the lines that the project needs to read a table. */
  List<String> keysOf(String table) {
    return requireNonNull(keys.get(table));
  }

  TableSpec spec(String table) {
    return project.table(table).orElseThrow();
  }

  List<String> unread() {
    return side().isPresent()
        ? source.nonTableNames()
        : source.catalog().tables().stream()
            .filter(table -> !table.view() && !keys.containsKey(Names.snake(table.name())))
            .map(Table::shortName)
            .toList();
  }

  /** Returns the model's columns that get values. */
  Set<String> filledColumns(String table) {
    ModelSpec modelled = requireNonNull(spec(table).model());
    Set<String> filled = new LinkedHashSet<>(modelled.sources().keySet());
    List<String> names = sourceColumns(spec(table));
    modelled.types().keySet().stream()
        .filter(
            column ->
                !modelled.table().optional().contains(column)
                    && Names.find(column, names).isPresent())
        .forEach(filled::add);
    return filled;
  }

  /** Returns the values that are staged in each column that has a list of them. */
  Map<String, List<Choices.Choice>> choices(String table) {
    TableSpec spec = spec(table);
    Map<String, List<Choices.Choice>> choices = new LinkedHashMap<>();
    if (source instanceof Choices lists && spec.query() == null) {
      choices.putAll(lists.choices(tableOf(spec)));
    }
    new TreeMap<>(requireNonNull(spec.model()).sources())
        .forEach(
            (column, value) -> {
              if (value instanceof ValueSpec.Mapped mapped) {
                choices.put(
                    column,
                    mapped.entries().values().stream()
                        .filter(Objects::nonNull)
                        .distinct()
                        .map(staged -> new Choices.Choice(staged, staged, null))
                        .toList());
              }
            });
    return choices;
  }

  /** Reads a whole table, and passes on the given model columns of each row. */
  void read(String table, List<String> columns, Consumer<Map<String, String>> receiver) {
    TableSpec spec = spec(table);
    Extract extract = extractOf(spec, ExtractRequest.ALL);
    List<String> names = extract.columns().stream().map(Column::name).toList();
    Map<String, Integer> positions = new HashMap<>();
    for (String column : columns) {
      String name =
          requireNonNull(spec.model()).sources().get(column) instanceof ValueSpec.Name stated
              ? stated.name()
              : column;
      Names.find(name, names).ifPresent(found -> positions.put(column, names.indexOf(found)));
    }
    extract
        .rows()
        .read(
            Extract.Bookmark.START,
            line -> {
              @Nullable String[] values = CopyText.decode(line, names.size());
              Map<String, String> row = new HashMap<>();
              positions.forEach(
                  (column, at) ->
                      Optional.ofNullable(values[at])
                          .filter(value -> !value.isBlank())
                          .ifPresent(value -> row.put(column, value)));
              receiver.accept(row);
            });
  }

  @Override
  public void close() {
    source.close();
  }

  /** Returns the keys that read a model's table, or empty if the source lacks it. */
  private Optional<List<String>> ownKeys(String table) {
    if (side().isPresent()) {
      return Optional.of(List.<String>of()).filter(none -> side().orElseThrow().reads(table));
    }
    return source.catalog().tables().stream()
        .filter(own -> Names.snake(own.name()).equals(table))
        .findFirst()
        .map(
            own -> {
              String from = source.isFiles() ? own.schema() : own.shortName();
              ModelTable modelled = requireNonNull(model.tables().get(table));
              List<String> names =
                  source.isFiles()
                      ? source.extract(own, requestFor(1)).columns().stream()
                          .map(Column::name)
                          .toList()
                      : own.columnNames();
              String optional =
                  modelled.types().keySet().stream()
                      .filter(modelled.optional()::contains)
                      .flatMap(
                          column ->
                              Names.find(column, names)
                                  .map(name -> column + ": " + YamlText.scalar(name))
                                  .stream())
                      .collect(joining(", "));
              return Stream.of(
                      from.equals(table) ? "" : "from: " + YamlText.scalar(from),
                      optional.isEmpty() ? "" : "columns: {" + optional + "}")
                  .filter(line -> !line.isEmpty())
                  .toList();
            });
  }

  private List<String> sourceColumns(TableSpec spec) {
    return (spec.query() == null && !source.isFiles() && !tableOf(spec).name().startsWith("/")
            ? tableOf(spec).columns()
            : extractOf(spec, 1).columns())
        .stream().map(Column::name).toList();
  }

  private Table tableOf(TableSpec spec) {
    return source
        .find(spec.from())
        .orElseThrow(
            () ->
                spec.refuse(
                    "from",
                    "is read from \""
                        + spec.from()
                        + "\", which \""
                        + connection.name()
                        + "\" does not have."));
  }

  private Extract extractOf(TableSpec spec, long limit) {
    ExtractRequest request = requestFor(limit);
    if (spec.query() != null) {
      return source.extract(spec.query(), request);
    }
    return Samples.extract(source, tableOf(spec), request);
  }

  private ExtractRequest requestFor(long limit) {
    return Samples.request(limit, connection.encoding());
  }
}
