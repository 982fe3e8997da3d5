package dev.layover.staging;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.Column;
import dev.layover.connector.Table;
import dev.layover.project.StagedNames;
import dev.layover.run.RefusedException;
import dev.layover.text.Names;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a source said of a table when it was backed up, under staging's names. It is stored as JSON.
 *
 * @param source the connection that it was read from
 * @param sourceTable the source's full name for it; empty for a query
 * @param key staged names
 */
public record Shape(
    String source,
    String sourceTable,
    List<Part> columns,
    List<String> key,
    List<Link> foreignKeys) {

  /** A column under its staged name and the source's. */
  public record Part(
      String name, String sourceName, String declared, String type, boolean caseBlind) {}

  /**
   * A foreign key: staged columns here, and the source's names for the other table and its columns.
   */
  public record Link(List<String> columns, String sourceTable, List<String> referred) {}

  /**
   * Names the columns of a table or, where that is null, of a query.
   *
   * @param earlier the columns of an earlier backup, which keep their names
   * @param taken other names that a new column must not get
   */
  public static Shape of(
      String source,
      @Nullable Table table,
      List<Column> read,
      List<Part> earlier,
      Collection<String> taken) {
    List<Part> unclaimed = new ArrayList<>(earlier);
    List<Optional<String>> kept = new ArrayList<>();
    for (Column column : read) {
      Optional<Part> same =
          unclaimed.stream().filter(part -> part.sourceName().equals(column.name())).findFirst();
      same.ifPresent(unclaimed::remove);
      kept.add(same.map(Part::name));
    }
    List<String> added =
        IntStream.range(0, read.size())
            .filter(i -> kept.get(i).isEmpty())
            .mapToObj(i -> read.get(i).name())
            .toList();
    Iterator<String> newNames =
        StagedNames.distinct(
                added,
                StagedNames::column,
                Stream.concat(earlier.stream().map(Part::name), taken.stream()).toList())
            .iterator();
    List<Part> parts = new ArrayList<>();
    Map<String, String> staged = new HashMap<>();
    for (int i = 0; i < read.size(); i++) {
      Column column = read.get(i);
      parts.add(
          new Part(
              kept.get(i).orElseGet(newNames::next),
              column.name(),
              column.type().declared(),
              column.type().staged(),
              column.caseBlind()));
      staged.put(column.name(), parts.get(i).name());
    }
    if (table == null) {
      return new Shape(source, "", parts, List.of(), List.of());
    }
    UnaryOperator<List<String>> rename =
        names -> names.stream().map(name -> requireNonNull(staged.get(name))).toList();
    List<Link> links =
        table.foreignKeys().stream()
            .map(key -> new Link(rename.apply(key.columns()), key.table(), key.referred()))
            .toList();
    return new Shape(source, table.fullName(), parts, rename.apply(table.key()), links);
  }

  public List<String> names() {
    return columns.stream().map(Part::name).toList();
  }

  public Optional<Part> column(String name) {
    return columns.stream().filter(part -> part.name().equals(name)).findFirst();
  }

  /** The one of these staged columns that a name means, be it staging's name or the source's. */
  public Optional<String> resolve(String name, Collection<String> present) {
    if (present.contains(name)) {
      return Optional.of(name);
    }
    return Names.find(name, columns, Part::sourceName)
        .map(Part::name)
        .filter(present::contains)
        .or(() -> Names.find(name, present));
  }

  /**
   * The staged columns that a key of {@code layover.yml} names, or a refusal that names the
   * nearest.
   */
  public List<String> resolve(
      List<String> names, Collection<String> present, Function<String, RefusedException> refusal) {
    return names.stream()
        .map(
            name ->
                resolve(name, present)
                    .orElseThrow(
                        () ->
                            refusal.apply(
                                "has no column \"" + name + "\". " + Words.suggest(name, present))))
        .toList();
  }
}
