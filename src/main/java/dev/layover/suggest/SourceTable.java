package dev.layover.suggest;

import static java.util.Objects.requireNonNull;

import dev.layover.profile.ColumnProfile;
import dev.layover.profile.ColumnProfiler;
import dev.layover.profile.Content;
import dev.layover.project.TableSpec;
import dev.layover.staging.table.StagedTable;
import dev.layover.suggest.name.NameReader;
import dev.layover.suggest.name.Phrase;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A staged table, as proposals see it. */
record SourceTable(
    TableSpec spec,
    StagedTable staged,
    Phrase phrase,
    List<String> key,
    long rows,
    List<Source> columns) {
  /**
   * A table of codes has no more columns than this: a key, a label, and perhaps a flag and an
   * order.
   */
  private static final int MOST_COLUMNS_OF_CODES = 5;

  /**
   * One column.
   *
   * @param whole its name
   * @param phrase its name within its table
   */
  record Source(
      ColumnProfile profile, Phrase whole, Phrase phrase, boolean isKey, boolean isSensitive) {
    String name() {
      return profile.column();
    }

    Content content() {
      return profile.content();
    }
  }

  static SourceTable of(
      TableSpec spec,
      StagedTable staged,
      Phrase phrase,
      List<String> key,
      ColumnProfiler.Columns profile,
      NameReader names,
      Set<String> sensitive) {
    Map<String, Phrase> phrases = names.columns(profile.byName().keySet());
    return new SourceTable(
        spec,
        staged,
        phrase,
        key,
        profile.rows(),
        profile.byName().values().stream()
            .map(
                column -> {
                  Phrase whole = requireNonNull(phrases.get(column.column()));
                  return new Source(
                      column,
                      whole,
                      whole.within(phrase),
                      key.equals(List.of(column.column())),
                      sensitive.contains(column.column()));
                })
            .toList());
  }

  String name() {
    return staged.name();
  }

  Optional<Source> keyColumn() {
    return columns.stream().filter(Source::isKey).findFirst();
  }

  /** Returns the column that names each row, if this is a small table of codes. */
  Optional<Source> label() {
    boolean isOfCodes =
        keyColumn().isPresent()
            && columns.size() <= MOST_COLUMNS_OF_CODES
            && rows <= AllowedValues.MOST_RECORDS
            && columns.stream()
                .noneMatch(
                    column ->
                        column.content() == Content.DATE || column.content() == Content.EMAIL);
    return columns.stream()
        .filter(
            column ->
                isOfCodes
                    && !column.isKey()
                    && !column.isSensitive()
                    && column.content() == Content.TEXT
                    && column.profile().distinct() == rows)
        .min(
            Comparator.comparing(
                column -> !column.phrase().mentions("name", "description", "title")));
  }
}
