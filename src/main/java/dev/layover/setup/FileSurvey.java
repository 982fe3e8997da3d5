package dev.layover.setup;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.Extract;
import dev.layover.connector.FileOptions;
import dev.layover.connector.Kind;
import dev.layover.connector.Origin;
import dev.layover.connector.Request;
import dev.layover.connector.Source;
import dev.layover.connector.Table;
import dev.layover.connector.UnavailableException;
import dev.layover.mapping.SpellingSurvey;
import dev.layover.postgres.CopyText;
import dev.layover.run.RefusedException;
import dev.layover.staging.Shape;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a file for {@code init}: its columns, and how it spells what the destination wants as dates
 * and numbers.
 */
final class FileSurvey {
  /** The table with its columns; with none if the file cannot be read. */
  final Table table;

  final List<String> notes = new ArrayList<>();
  private final String place;
  private final @Nullable Extract extract;

  FileSurvey(Source source, Table listed, Charset encoding) {
    place = listed.schema();
    Extract opened = null;
    try {
      opened = source.extract(listed, Request.whole(FileOptions.in(encoding)));
      requireNonNull(opened.findings()).notes().forEach(note -> notes.add(place + ": " + note));
    } catch (RefusedException e) {
      noteFault(e);
    }
    extract = opened;
    table =
        new Table(
            listed.schema(),
            listed.name(),
            false,
            false,
            opened == null ? List.of() : opened.columns(),
            List.of(),
            List.of());
  }

  /** The keys that say where the file is and how it is laid out, a line each. */
  List<String> layout() {
    Map<String, String> settings =
        extract == null ? Map.of("from", place) : requireNonNull(extract.findings()).settings();
    return settings.entrySet().stream()
        .map(
            entry ->
                entry.getKey()
                    + ": "
                    + (entry.getKey().equals("header_line")
                        ? entry.getValue()
                        : Draft.scalar(entry.getValue())))
        .toList();
  }

  /** The keys that say how to read these staged columns as values of these kinds, a line each. */
  List<String> spellings(String name, Shape shape, Map<String, Kind> wanted) {
    Map<Integer, SpellingSurvey> spellings = new TreeMap<>();
    wanted.forEach(
        (column, kind) -> {
          if (SpellingSurvey.matters(kind)
              && shape.column(column).orElseThrow().type().equals("text")) {
            spellings.put(shape.names().indexOf(column), new SpellingSurvey(kind, shapeOrigin()));
          }
        });
    if (extract == null || spellings.isEmpty() || !see(extract, spellings)) {
      return List.of();
    }
    SpellingSurvey.shareMark(spellings.values());
    boolean presumesPoint = SpellingSurvey.presumesPoint(spellings.values());
    Map<String, StringJoiner> found = new LinkedHashMap<>();
    List<String> open = new ArrayList<>();
    spellings.forEach(
        (at, spelling) -> {
          String column = shape.names().get(at);
          for (SpellingSurvey.Finding finding : spelling.findings(presumesPoint)) {
            if (finding.value() != null) {
              spelling
                  .explain(finding)
                  .ifPresent(how -> notes.add(name + "." + column + " " + how + "."));
              found
                  .computeIfAbsent(finding.key(), key -> new StringJoiner(", ", key + ": {", "}"))
                  .add(column + ": " + Draft.scalar(finding.value()));
            } else {
              open.add(
                  "# Still to be said, in "
                      + finding.key()
                      + ": {"
                      + column
                      + ": "
                      + finding.choices());
              notes.add(
                  name
                      + " cannot be restored yet: its column \""
                      + column
                      + "\" "
                      + finding.question(column).replace('\n', ' ')
                      + ".");
            }
          }
        });
    return Stream.concat(found.values().stream().map(StringJoiner::toString), open.stream())
        .toList();
  }

  private Origin shapeOrigin() {
    return extract == null ? Origin.FILE : extract.origin();
  }

  private boolean see(Extract rows, Map<Integer, SpellingSurvey> spellings) {
    int needed = Collections.max(spellings.keySet()) + 1;
    try {
      rows.rows()
          .read(
              Extract.Bookmark.START,
              line -> {
                @Nullable String[] values = CopyText.decode(line, needed);
                spellings.forEach((at, spelling) -> spelling.see(values[at]));
              });
      return true;
    } catch (RefusedException | UnavailableException e) {
      noteFault(e);
      return false;
    }
  }

  private void noteFault(RuntimeException fault) {
    notes.add("Cannot be backed up yet: " + String.valueOf(fault.getMessage()).replace('\n', ' '));
  }
}
