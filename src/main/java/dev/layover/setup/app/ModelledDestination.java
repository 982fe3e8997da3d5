package dev.layover.setup.app;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.mapping.Mapper;
import dev.layover.project.ConnectionSpec;
import dev.layover.project.ModelSpec;
import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.project.app.TableDefaults;
import dev.layover.project.model.Model;
import dev.layover.project.yaml.YamlText;
import dev.layover.spi.Capability;
import dev.layover.spi.Connectors;
import dev.layover.spi.Destination;
import dev.layover.spi.app.Choices;
import dev.layover.spi.schema.Table;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.value.Numbers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A connection as a destination of a model's tables: by its definition, or by its tables' names.
 */
final class ModelledDestination implements AutoCloseable {
  /**
   * The values that a destination takes for one of the model's columns.
   *
   * @param field the destination's column
   * @param origin the keys that give the field's value before its map, such as {@code from: status}
   * @param sent what is sent for each value, where that is not the value itself
   * @param hasDefault whether the application gives a null some value
   */
  record Accepted(
      String field,
      String origin,
      List<Choices.Choice> choices,
      Map<String, String> sent,
      boolean hasDefault) {}

  private final ConnectionSpec connection;
  private final Destination destination;
  private final Function<String, TableSpec> specs;
  private final Supplier<ModelledSource> asSource;

  ModelledDestination(Connectors connectors, Path folder, String head, Model model, String name) {
    Project bare = ProjectFile.read(folder, head);
    connection = requireNonNull(bare.connections().get(name));
    specs =
        table ->
            ProjectFile.read(
                    folder,
                    head
                        + "destination: "
                        + YamlText.scalar(name)
                        + "\ntables: {"
                        + table
                        + ": {}}\n")
                .table(table)
                .orElseThrow();
    asSource = () -> new ModelledSource(connectors, folder, head, model, name);
    destination = connectors.destination(bare.endpoint(name));
  }

  Optional<TableDefaults.Side> side() {
    return connection.side();
  }

  String title() {
    return side().map(side -> side.application().title()).orElse(connection.name());
  }

  TableSpec spec(String table) {
    return specs.apply(table);
  }

  /** Opens the same connection for reading. */
  ModelledSource asSource() {
    return asSource.get();
  }

  boolean takes(String table) {
    return side()
        .map(side -> side.takes(table))
        .orElseGet(() -> destination.find(table).isPresent() || isToBeCreated());
  }

  /** Returns whether the destination takes no record without a value for the column. */
  boolean requires(String table, String column) {
    return side().isPresent()
        && takes(table)
        && tableOf(table).columns().stream()
            .anyMatch(own -> own.name().equals(column) && !own.nullable());
  }

  /**
   * Returns a table's lines for the destination. One with no definition needs to be told what to
   * leave behind.
   */
  List<String> keysOf(TableSpec read, Set<String> filled) {
    if (side().isPresent()) {
      TableSpec.Match match = spec(read.name()).match();
      return match == null || match.then() != TableSpec.Then.ERROR
          ? List.of()
          : List.of(
              "# A row whose "
                  + Messages.list(match.by())
                  + " the destination has already fails. To put its data into that record:",
              "# match: {then: link}");
    }
    List<String> lines = new ArrayList<>();
    if (read.attachments() != null) {
      lines.add("attachments: {restore: false}  # to restore the files, say where with \"to:\"");
    }
    if (!destination.has(Capability.ANY_COLUMN) && !isToBeCreated()) {
      List<String> names = tableOf(read.name()).columnNames();
      List<String> omitted =
          Stream.concat(
                  requireNonNull(read.model()).types().keySet().stream().filter(filled::contains),
                  Stream.of(ModelSpec.EXTRA))
              .filter(
                  column -> !column.equals(ModelSpec.KEY) && Names.find(column, names).isEmpty())
              .toList();
      lines.addAll(
          omitted.isEmpty()
              ? List.of()
              : List.of(
                  "omit: ["
                      + String.join(", ", omitted)
                      + "]  # the destination has no column of these names"));
    }
    return lines;
  }

  /**
   * Returns the values that the destination takes, for each model column that has a list of them.
   */
  Map<String, Accepted> choices(String table) {
    Map<String, Accepted> accepted = new HashMap<>();
    if (side().isEmpty()) {
      return accepted;
    }
    TableSpec spec = spec(table);
    if (destination instanceof Choices lists) {
      List<String> defaulted = requireNonNull(spec.losses()).defaulted();
      Table written = tableOf(table);
      lists
          .choices(written)
          .forEach(
              (column, choices) ->
                  accepted.put(
                      column,
                      new Accepted(column, "", choices, Map.of(), defaulted.contains(column))));
      accepted.keySet().retainAll(written.columnNames());
    }
    for (TableSpec.Field field : spec.fields()) {
      if (field.value() instanceof ValueSpec.Mapped mapped) {
        requireNonNull(spec.model())
            .table()
            .values()
            .keySet()
            .forEach(
                column ->
                    ofMap(field.name(), mapped, column)
                        .ifPresent(values -> accepted.put(column, values)));
      }
    }
    return accepted;
  }

  @Override
  public void close() {
    destination.close();
  }

  private static Optional<Accepted> ofMap(String field, ValueSpec.Mapped mapped, String column) {
    String origin = "";
    if (mapped.from() instanceof ValueSpec.Name name && name.name().equals(column)) {
      origin = "from: " + column;
    } else if (mapped.from() instanceof ValueSpec.Expression expression
        && expression.sql().matches("(?s).*\\b" + column + "\\b.*")) {
      origin = "sql: " + Json.write(expression.sql());
    }
    Map<String, String> sent = new LinkedHashMap<>();
    mapped.entries().forEach((value, result) -> sent.put(value, requireNonNullElse(result, "")));
    List<Choices.Choice> choices =
        sent.entrySet().stream()
            .map(
                entry ->
                    new Choices.Choice(
                        entry.getKey(),
                        Numbers.parse(entry.getValue()) == null ? entry.getValue() : entry.getKey(),
                        null))
            .toList();
    return origin.isEmpty() || mapped.otherwise() != null
        ? Optional.empty()
        : Optional.of(new Accepted(field, origin, choices, sent, false));
  }

  private boolean isToBeCreated() {
    return destination.tableCreator().isPresent() && destination.catalog().tables().isEmpty();
  }

  private Table tableOf(String table) {
    return Mapper.destinationTable(spec(table), destination);
  }
}
