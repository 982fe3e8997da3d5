package dev.layover.setup;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.convert.TextFormatSurvey;
import dev.layover.project.yaml.YamlText;
import dev.layover.run.RefusedException;
import dev.layover.spi.Extract;
import dev.layover.spi.ExtractRequest;
import dev.layover.spi.FileOptions;
import dev.layover.spi.Source;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.UnavailableException;
import dev.layover.spi.schema.Table;
import dev.layover.sql.CopyText;
import dev.layover.staging.table.SourceSchema;
import dev.layover.value.ValueKind;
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
 * Reads a source file for {@code init}, to find its columns and the formats of the text that will
 * be parsed as dates and numbers.
 */
final class FileSurvey {
  /** The file as a table. It has no columns if the file cannot be read. */
  final Table table;

  final List<String> notes = new ArrayList<>();
  private final String path;
  private final @Nullable Extract extract;

  FileSurvey(Source source, Table listed, Charset encoding) {
    path = listed.schema();
    Extract opened = null;
    try {
      opened = source.extract(listed, ExtractRequest.whole(FileOptions.in(encoding)));
      requireNonNull(opened.findings()).notes().forEach(note -> notes.add(path + ": " + note));
    } catch (RefusedException e) {
      noteUnreadable(e);
    }
    extract = opened;
    table =
        new Table(
            listed.schema(),
            listed.name(),
            false,
            false,
            opened == null ? List.of() : opened.columns(),
            opened == null ? List.of() : listed.key(),
            opened == null ? List.of() : listed.foreignKeys());
  }

  /** Returns the YAML lines that give the file's location and layout. */
  List<String> layout() {
    Map<String, String> settings =
        extract == null ? Map.of("from", path) : requireNonNull(extract.findings()).settings();
    return settings.entrySet().stream()
        .map(
            entry ->
                entry.getKey()
                    + ": "
                    + (entry.getKey().equals("header_line")
                        ? entry.getValue()
                        : YamlText.scalar(entry.getValue())))
        .toList();
  }

  /**
   * Returns the YAML lines that give the formats for parsing these staged columns as these kinds.
   */
  List<String> formats(String name, SourceSchema schema, Map<String, ValueKind> wanted) {
    Map<Integer, TextFormatSurvey> surveys = new TreeMap<>();
    wanted.forEach(
        (column, kind) -> {
          if (TextFormatSurvey.appliesTo(kind)
              && schema.column(column).orElseThrow().type().equals("text")) {
            surveys.put(schema.names().indexOf(column), new TextFormatSurvey(kind, textOrigin()));
          }
        });
    if (extract == null || surveys.isEmpty() || !scan(extract, surveys)) {
      return List.of();
    }
    TextFormatSurvey.shareDecimalMark(surveys.values());
    boolean presumesPoint = TextFormatSurvey.presumesPoint(surveys.values());
    Map<String, StringJoiner> settings = new LinkedHashMap<>();
    List<String> undecided = new ArrayList<>();
    surveys.forEach(
        (position, survey) -> {
          String column = schema.names().get(position);
          for (TextFormatSurvey.Finding finding : survey.findings(presumesPoint)) {
            if (finding.value() != null) {
              survey
                  .explain(finding)
                  .ifPresent(how -> notes.add(name + "." + column + " " + how + "."));
              settings
                  .computeIfAbsent(finding.key(), key -> new StringJoiner(", ", key + ": {", "}"))
                  .add(column + ": " + YamlText.scalar(finding.value()));
            } else {
              undecided.add(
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
    return Stream.concat(settings.values().stream().map(StringJoiner::toString), undecided.stream())
        .toList();
  }

  private TextOrigin textOrigin() {
    return extract == null ? TextOrigin.FILE : extract.origin();
  }

  private boolean scan(Extract rows, Map<Integer, TextFormatSurvey> surveys) {
    int needed = Collections.max(surveys.keySet()) + 1;
    try {
      rows.rows()
          .read(
              Extract.Bookmark.START,
              line -> {
                @Nullable String[] values = CopyText.decode(line, needed);
                surveys.forEach((position, survey) -> survey.add(values[position]));
              });
      return true;
    } catch (RefusedException | UnavailableException e) {
      noteUnreadable(e);
      return false;
    }
  }

  private void noteUnreadable(RuntimeException fault) {
    notes.add("Cannot be backed up yet: " + String.valueOf(fault.getMessage()).replace('\n', ' '));
  }
}
