package dev.layover.setup;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.Catalog;
import dev.layover.connector.ColumnType;
import dev.layover.connector.Kind;
import dev.layover.connector.Table;
import dev.layover.connector.Target;
import dev.layover.mapping.Inference;
import dev.layover.mapping.Layout;
import dev.layover.project.TableSpec;
import dev.layover.staging.Shape;
import dev.layover.staging.StagedTable;
import dev.layover.text.Json;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code tables:} of a new project, and what its user should know about them. */
public final class Draft {
  private final StringBuilder yaml = new StringBuilder("tables:\n");
  private final List<String> notes = new ArrayList<>();
  private final Map<String, Inference.Known> known = new HashMap<>();
  private final Map<String, Layout> layouts = new HashMap<>();
  private final List<TablePairs.Pair> pairs;
  private final boolean hasDestination;

  Draft(Catalog source, @Nullable Catalog destination) {
    hasDestination = destination != null;
    pairs = TablePairs.of(source, destination);
    pairs.forEach(this::layOut);
    Inference inference = new Inference(known.values());
    pairs.forEach(pair -> write(pair, inference));
    if (!unpaired().isEmpty()) {
      notes.add(
          0,
          "No namesake in the destination, so only backed up (\"restore: false\"): "
              + String.join(", ", unpaired())
              + ". To restore one, give it a \"to:\" instead.");
    }
    if (destination != null) {
      Set<String> filled =
          pairs.stream()
              .flatMap(pair -> Stream.ofNullable(pair.to()))
              .map(Table::fullName)
              .collect(Collectors.toSet());
      note(
          "Nothing goes to these tables of the destination: ",
          destination.tables().stream()
              .filter(table -> !table.view() && !filled.contains(table.fullName()))
              .map(Table::shortName)
              .toList(),
          ".");
    }
    note(
        "Views are left out: ",
        source.tables().stream().filter(Table::view).map(Table::shortName).toList(),
        ". To back one up, add a table with \"from: VIEW\".");
  }

  public List<String> tables() {
    return pairs.stream().map(TablePairs.Pair::name).toList();
  }

  /** The tables for which the destination has no namesake. */
  public List<String> unpaired() {
    return pairs.stream()
        .filter(pair -> hasDestination && pair.to() == null)
        .map(TablePairs.Pair::name)
        .toList();
  }

  public List<String> notes() {
    return notes;
  }

  String yaml() {
    return yaml.toString();
  }

  /** A text as YAML reads it back. */
  static String scalar(String text) {
    return text.matches("[\\p{L}_][\\p{L}\\p{N}_.]*") && !text.matches("(?i)null|true|false")
        ? text
        : Json.write(text);
  }

  private void layOut(TablePairs.Pair pair) {
    Shape shape = Shape.of(Init.SOURCE, pair.from(), pair.from().columns(), List.of(), List.of());
    Table to = pair.to();
    if (to == null) {
      known.put(
          pair.name(), new Inference.Known(pair.name(), shape, shape.key(), null, null, Map.of()));
      return;
    }
    Map<String, String> columns = new LinkedHashMap<>();
    shape.columns().forEach(part -> columns.put(part.name(), part.type()));
    Layout layout =
        new Layout(
            TableSpec.bare(pair.name(), Init.DESTINATION),
            new StagedTable(0, pair.name(), shape, columns, 0, null, null),
            to);
    layouts.put(pair.name(), layout);
    known.put(pair.name(), layout.known());
  }

  private void write(TablePairs.Pair pair, Inference inference) {
    Inference.Known table = requireNonNull(known.get(pair.name()));
    Table to = pair.to();
    yaml.append("  ").append(pair.name()).append(":\n");
    line("from: " + scalar(pair.from().shortName()));
    if (to != null) {
      line("to: " + scalar(to.shortName()));
    } else if (hasDestination) {
      line("restore: false  # the destination has no namesake: replace this with \"to: TABLE\"");
    }
    if (!table.key().isEmpty()) {
      line("key: " + table.key());
    }
    Layout layout = layouts.get(pair.name());
    if (layout != null && !layout.generated().isEmpty()) {
      line("ids: generate  # or keep");
    }
    writeReferences(table, inference.of(table));
    if (layout != null && to != null) {
      writeColumns(pair, to, table.shape(), layout);
    }
  }

  private void writeReferences(Inference.Known table, List<Inference.Found> references) {
    Map<String, String> entries = new LinkedHashMap<>();
    for (Inference.Found found : references) {
      Inference.Known other = known.get(found.table());
      String columns = String.join(", ", found.columns());
      String label = table.name() + "." + columns;
      boolean stranded =
          table.table() != null
              && other != null
              && other.table() == null
              && found.columns().stream().anyMatch(table.columns()::containsKey);
      if (other == null || found.referred().isEmpty()) {
        notes.add(
            label
                + " refers to "
                + found.sourceTable()
                + ", but the source shows no key to refer by. Give that table a \"key:\".");
      } else if (stranded && !Inference.isConstrained(table, found.columns())) {
        entries.putIfAbsent(
            columns, TableSpec.NONE + "  # sent as it is: " + other.name() + " is not restored");
        notes.add(
            label
                + " is sent as it is, since "
                + other.name()
                + " is not restored. If you give that table a \"to:\", change \"none\" to its name.");
      } else {
        entries.putIfAbsent(
            columns,
            found.referred().equals(other.key())
                ? other.name()
                : "{table: " + other.name() + ", columns: " + found.referred() + "}");
        if (stranded) {
          notes.add(
              label
                  + " refers to "
                  + other.name()
                  + ", so those rows stay blocked until that table has a \"to:\" or its rows have a result_id.");
        }
      }
    }
    block("references", entries);
  }

  private void writeColumns(TablePairs.Pair pair, Table to, Shape shape, Layout layout) {
    Map<String, String> rounded = new LinkedHashMap<>();
    layout
        .sent()
        .forEach(
            (name, staged) -> {
              ColumnType there = to.column(name).type();
              ColumnType here = pair.from().columns().get(shape.names().indexOf(staged)).type();
              boolean timed =
                  Stream.of(here, there)
                      .allMatch(
                          type ->
                              Set.of(Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ)
                                  .contains(type.kind()));
              if (timed && here.scale() > there.scale() && !to.key().contains(name)) {
                rounded.put(
                    name,
                    "{sql: "
                        + Json.write(staged + "::" + here.staged() + "(" + there.scale() + ")")
                        + "}  # rounds: the source keeps more digits of a second");
                notes.add(
                    pair.name()
                        + "."
                        + staged
                        + " is rounded from "
                        + here.scale()
                        + " to "
                        + there.scale()
                        + " digits of a second, all that the destination keeps. Its field in layover.yml does that.");
              }
              if (timed && here.kind() != there.kind() && here.kind().hasDate()) {
                notes.add(
                    pair.name()
                        + "."
                        + staged
                        + " has a time zone on one side only, so the time without one is taken to be UTC. For another zone, add the field "
                        + name
                        + ": {sql: \""
                        + staged
                        + " at time zone 'Europe/Berlin'\"}");
              }
            });
    block("fields", rounded);
    note(pair.name() + ": computed by the destination, so not sent: ", layout.computedThere(), ".");
    List<String> lost = layout.lost(List.of());
    if (!lost.isEmpty()) {
      line("omit: " + lost + "  # no namesake in the destination: these stay in staging");
      notes.add(
          pair.name()
              + ": no namesake in the destination, so not sent (\"omit:\"): "
              + String.join(", ", lost)
              + ". To send one, move it to \"fields:\".");
    }
    Target target =
        new Target(
            to,
            layout.sent().keySet().stream()
                .map(name -> new Target.Field(to.column(name), Kind.OTHER))
                .toList(),
            layout.generated());
    target
        .unfilled()
        .ifPresent(
            obstacle -> notes.add(pair.name() + " cannot be restored yet: " + obstacle + "."));
  }

  private void block(String key, Map<String, String> entries) {
    if (!entries.isEmpty()) {
      line(key + ":");
      entries.forEach((name, value) -> line("  " + scalar(name) + ": " + value));
    }
  }

  private void line(String text) {
    yaml.append("    ").append(text).append('\n');
  }

  private void note(String start, List<String> names, String end) {
    if (!names.isEmpty()) {
      notes.add(start + Words.list(names) + end);
    }
  }
}
