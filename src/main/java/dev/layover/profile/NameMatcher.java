package dev.layover.profile;

import static dev.layover.sql.Quoting.quote;
import static dev.layover.sql.Quoting.quoted;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.sql.CopyText;
import dev.layover.sql.Sql;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Digest;
import dev.layover.text.Names;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of a table that have the same name, and enough else in common to be one person or
 * firm. A name is the same whatever its letter case, accents, punctuation, titles, legal form and
 * order of words. An email alone proves nothing, since families and colleagues share one.
 */
final class NameMatcher {
  private static final Set<String> IGNORED_WORDS =
      Set.of("mr mrs ms miss dr the and ltd limited inc llc llp plc co gmbh esq".split(" ", -1));
  private static final Pattern BETWEEN_WORDS = Pattern.compile("[^\\p{L}\\p{N}+#]+");

  private record Row(long id, String name, List<String> details, List<String> parents) {}

  private final Sql sql;
  private final String query;
  private final int details;
  private final int parents;

  /**
   * Prepares to match a table's rows.
   *
   * @param details the contact details, which confirm or contradict a match
   * @param parents references that must be equal too
   */
  NameMatcher(
      Sql sql, StagedTable table, List<String> names, List<String> details, List<String> parents) {
    this.sql = sql;
    this.details = details.size();
    this.parents = parents.size();
    query =
        "select row_id, concat_ws(' ', "
            + quoted(names)
            + ")"
            + Stream.concat(details.stream(), parents.stream())
                .map(column -> ", " + quote(column) + "::text")
                .collect(joining())
            + " from "
            + table.stage()
            + " where "
            + RowConditions.WANTED;
  }

  /**
   * Returns the groups as lists of row ids. Only the rows whose names repeat are held in memory.
   */
  List<List<Long>> groups() {
    LongStream.Builder hashes = LongStream.builder();
    sql.copyOut(
        "select name from (" + query + ") r(id, name)",
        line -> hashes.add(Digest.quick(plain(CopyText.decode(line, 1)[0]))));
    long[] sorted = hashes.build().sorted().toArray();
    long[] repeated =
        IntStream.range(1, sorted.length)
            .filter(i -> sorted[i] == sorted[i - 1])
            .mapToLong(i -> sorted[i])
            .distinct()
            .toArray();
    Map<List<Object>, List<Row>> byName = new LinkedHashMap<>();
    if (repeated.length > 0) {
      sql.copyOut(
          query,
          line -> {
            Row row = rowOf(CopyText.decode(line, 2 + details + parents));
            if (!row.name().isEmpty()
                && Arrays.binarySearch(repeated, Digest.quick(row.name())) >= 0) {
              byName
                  .computeIfAbsent(List.of(row.name(), row.parents()), same -> new ArrayList<>())
                  .add(row);
            }
          });
    }
    return byName.values().stream().flatMap(this::groupsAmong).toList();
  }

  /**
   * Namesakes are one group if no detail tells them apart. Otherwise a shared detail joins them.
   */
  private Stream<List<Long>> groupsAmong(List<Row> namesakes) {
    List<List<Long>> links = new ArrayList<>();
    boolean areAlike = true;
    for (int i = 0; i < details; i++) {
      int detail = i;
      Collection<List<Long>> sharing =
          namesakes.stream()
              .filter(row -> !row.details().get(detail).isEmpty())
              .collect(
                  Collectors.groupingBy(
                      row -> row.details().get(detail),
                      Collectors.mapping(Row::id, Collectors.toList())))
              .values();
      areAlike &= sharing.size() <= 1;
      links.addAll(sharing);
    }
    return (areAlike ? Stream.of(namesakes.stream().map(Row::id).toList()) : links.stream())
        .filter(ids -> ids.size() > 1);
  }

  private Row rowOf(@Nullable String[] values) {
    List<String> rest =
        Arrays.stream(values)
            .skip(2)
            .map(value -> requireNonNullElse(value, "").strip())
            .map(value -> TextShapes.isPlaceholder(value) ? "" : Names.loose(value))
            .toList();
    return new Row(
        Long.parseLong(requireNonNull(values[0])),
        plain(values[1]),
        rest.subList(0, details),
        rest.subList(details, rest.size()));
  }

  static String plain(@Nullable String name) {
    return words(name).filter(word -> !IGNORED_WORDS.contains(word)).sorted().collect(joining(" "));
  }

  /** Returns the titles and legal forms of a name, which tell Mr from Mrs Smith. */
  static String titles(@Nullable String name) {
    return words(name)
        .filter(IGNORED_WORDS::contains)
        .map(word -> word.replace("limited", "ltd"))
        .sorted()
        .collect(joining(" "));
  }

  private static Stream<String> words(@Nullable String name) {
    if (name == null || TextShapes.isPlaceholder(name.strip())) {
      return Stream.empty();
    }
    String bare =
        (StringUtils.isAsciiPrintable(name) ? name : StringUtils.stripAccents(name))
            .toLowerCase(Locale.ROOT)
            .replace("'", "")
            .replace("’", "");
    return BETWEEN_WORDS.splitAsStream(bare).filter(word -> !word.isEmpty());
  }
}
