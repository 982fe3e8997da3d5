package dev.layover.setup;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.Catalog;
import dev.layover.connector.Kind;
import dev.layover.connector.Origin;
import dev.layover.connector.Source;
import dev.layover.connector.Table;
import dev.layover.connector.Target;
import dev.layover.mapping.Inference;
import dev.layover.mapping.Layout;
import dev.layover.project.TableSpec;
import dev.layover.staging.Shape;
import dev.layover.staging.StagedTable;
import dev.layover.text.Json;
import dev.layover.text.Words;
import java.nio.charset.Charset;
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

  private final Map<String, FileSurvey> files = new HashMap<>();

  /** Whether the destination has no tables, so that a restore is to create them. */
  private final boolean creates;

  Draft(Source from, Charset encoding, @Nullable Catalog destination) {
    hasDestination = destination != null;
    creates = destination != null && destination.tables().isEmpty();
    Catalog source =
        new Catalog(
            from.catalog().tables().stream()
                .map(
                    table ->
                        from.isFiles()
                            ? files.computeIfAbsent(
                                    table.fullName(), name -> new FileSurvey(from, table, encoding))
                                .table
                            : table)
                .toList());
    pairs = TablePairs.of(source, destination);
    pairs.forEach(this::layOut);
    Inference inference = new Inference(known.values());
    pairs.forEach(pair -> write(pair, inference));
    if (creates) {
      notes.add(
          0,
          "The destination has no tables. After the backup, make and fill them with: layover restore --create-tables");
    } else if (!unpaired().isEmpty()) {
      notes.add(
          0,
          "No namesake in the destination, so only backed up (\"restore: false\"): "
              + String.join(", ", unpaired())
              + ". To restore one, give it a \"to:\" instead; restore --create-tables makes a table that is missing.");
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
    note(
        "Left out, as they are no .csv, .tsv, .xlsx or .json files: ",
        from.leftOut(),
        ". To read one as CSV, add a table with \"from: FILE\".");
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
    Shape shape =
        Shape.of(
            Init.SOURCE,
            files.isEmpty() ? Origin.DATABASE : Origin.FILE,
            pair.from(),
            pair.from().columns(),
            List.of(),
            List.of());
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
    FileSurvey file = files.get(pair.from().fullName());
    (file == null ? List.of("from: " + scalar(pair.from().shortName())) : file.layout())
        .forEach(this::line);
    if (to != null) {
      line("to: " + scalar(to.shortName()));
    } else if (creates) {
      line("ids: keep  # or generate");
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
    if (layout != null && to != null && !table.shape().columns().isEmpty()) {
      writeColumns(pair, to, table.shape(), layout);
      if (file != null) {
        Map<String, Kind> wanted = new HashMap<>();
        layout
            .sent()
            .forEach((column, staged) -> wanted.put(staged, to.column(column).type().intended()));
        inference.of(table).forEach(reference -> reference.columns().forEach(wanted::remove));
        file.spellings(pair.name(), table.shape(), wanted).forEach(this::line);
      }
    }
    if (file != null) {
      notes.addAll(file.notes);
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
    Roundings roundings = new Roundings(pair.name(), notes);
    layout
        .sent()
        .forEach(
            (name, staged) ->
                roundings.consider(
                    staged,
                    pair.from().columns().get(shape.names().indexOf(staged)).type(),
                    to,
                    name));
    block("fields", roundings.fields);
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
