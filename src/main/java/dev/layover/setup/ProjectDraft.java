package dev.layover.setup;

import static java.util.Objects.requireNonNull;

import dev.layover.project.StagedNames;
import dev.layover.spi.Capability;
import dev.layover.spi.Destination;
import dev.layover.spi.Source;
import dev.layover.spi.schema.Catalog;
import dev.layover.spi.schema.Table;
import dev.layover.text.Messages;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Drafts the {@code tables:} of a new project, and the notes that {@code init} shows about them.
 */
public final class ProjectDraft {
  private final String yaml;
  private final List<String> notes = new ArrayList<>();
  private final List<TablePairs.Pair> pairs;
  private final boolean hasDestination;

  /** The {@code time_zone:} of each connection that needs one. */
  final Map<String, String> zones;

  /** Whether the destination has no tables, so that the restore must create them. */
  private final boolean creates;

  ProjectDraft(
      Source source,
      Catalog chosen,
      Charset encoding,
      @Nullable Destination destination,
      boolean writesConnections) {
    ZoneSurvey zoneSurvey = new ZoneSurvey(source);
    hasDestination = destination != null;
    Catalog destinationTables = destination == null ? null : catalogOf(destination, chosen);
    creates =
        destination != null
            && destination.tableCreator().isPresent()
            && requireNonNull(destinationTables).tables().isEmpty();
    Map<String, FileSurvey> files = new HashMap<>();
    Function<Table, Table> surveyed =
        table ->
            files.computeIfAbsent(table.fullName(), name -> new FileSurvey(source, table, encoding))
                .table;
    Catalog sourceTables =
        new Catalog(
            source.isFiles() ? chosen.tables().stream().map(surveyed).toList() : chosen.tables());
    pairs = TablePairs.of(sourceTables, destinationTables);
    boolean anyColumn = destination != null && destination.has(Capability.ANY_COLUMN);
    DraftLayouts layouts =
        new DraftLayouts(
            source, encoding, pairs, anyColumn, creates ? List.of() : withoutDestination());
    TableEntries entries =
        new TableEntries(source, destination, creates, layouts, zoneSurvey, notes);
    pairs.forEach(pair -> entries.add(pair, files.get(pair.from().fullName())));
    yaml = entries.yaml();
    zones = zoneSurvey.settle(writesConnections, notes);
    notePairing();
    noteLeftOut(source, sourceTables, destinationTables);
  }

  /** Puts the notes on how tables were paired before all others. */
  private void notePairing() {
    List<String> byNumber =
        pairs.stream()
            .filter(TablePairs.Pair::differsInNumber)
            .map(pair -> pair.from().shortName() + " to " + requireNonNull(pair.to()).shortName())
            .toList();
    if (!byNumber.isEmpty()) {
      notes.add(
          0,
          "Paired as singular and plural: "
              + String.join(", ", byNumber)
              + ". If one is wrong, change its \"to:\".");
    }
    if (creates) {
      notes.add(
          0,
          "The destination has no tables. After the backup, make and fill them with: layover restore --create-tables");
    } else if (!unpaired().isEmpty()) {
      notes.add(
          0,
          "No namesake in the destination, so only backed up (\"restore: false\"): "
              + String.join(", ", unpaired())
              + ". After the backup, layover suggest proposes where they go. Or give one a \"to:\" instead; restore --create-tables makes a table that is missing.");
    }
  }

  private void noteLeftOut(
      Source source, Catalog sourceTables, @Nullable Catalog destinationTables) {
    if (destinationTables != null) {
      Set<String> filled =
          pairs.stream()
              .flatMap(pair -> Stream.ofNullable(pair.to()))
              .map(Table::fullName)
              .collect(Collectors.toSet());
      note(
          "Nothing goes to these tables of the destination: ",
          destinationTables.tables().stream()
              .filter(table -> !table.view() && !filled.contains(table.fullName()))
              .map(Table::shortName)
              .toList(),
          ".");
    }
    note(
        "Views are left out: ",
        sourceTables.tables().stream().filter(Table::view).map(Table::shortName).toList(),
        ". To back one up, add a table with \"from: VIEW\".");
    if (source.isFiles()) {
      note(
          "Left out, as they hold no table that Layover knows: ",
          source.nonTableNames(),
          ". To read one as CSV, add a table with \"from: FILE\".");
    } else {
      note("Layover does not read these parts of the source: ", source.nonTableNames(), ".");
    }
  }

  public List<String> tables() {
    return pairs.stream().map(TablePairs.Pair::name).toList();
  }

  /** Returns the tables for which the destination has no table of the same name. */
  public List<String> unpaired() {
    return withoutDestination().stream().map(TablePairs.Pair::name).toList();
  }

  private List<TablePairs.Pair> withoutDestination() {
    return pairs.stream().filter(pair -> hasDestination && pair.to() == null).toList();
  }

  public List<String> notes() {
    return notes;
  }

  String yaml() {
    return yaml;
  }

  /**
   * Returns the destination's tables. One that cannot list them, such as an API, is asked for each
   * by name.
   */
  private static Catalog catalogOf(Destination destination, Catalog chosen) {
    if (destination.has(Capability.FULL_CATALOG)) {
      return destination.catalog();
    }
    return new Catalog(
        chosen.tables().stream()
            .map(Table::name)
            .map(
                name ->
                    destination.has(Capability.ANY_COLUMN) && !name.startsWith("/")
                        ? StagedNames.table(name)
                        : name)
            .flatMap(name -> destination.find(name).stream())
            .distinct()
            .toList());
  }

  private void note(String start, List<String> names, String end) {
    if (!names.isEmpty()) {
      notes.add(start + Messages.list(names) + end);
    }
  }
}
