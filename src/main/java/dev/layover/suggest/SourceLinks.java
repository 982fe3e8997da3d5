package dev.layover.suggest;

import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.mapping.reference.KeyValues;
import dev.layover.mapping.reference.LikelyReferences;
import dev.layover.mapping.reference.StagedKeyValues;
import dev.layover.mapping.reference.StagedReferences;
import dev.layover.profile.ColumnProfile;
import dev.layover.profile.Content;
import dev.layover.sql.Sql;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import dev.layover.suggest.name.WordIndex;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Knows which staged columns refer to which tables, and how surely. */
final class SourceLinks {
  /**
   * The share of a column's rows whose values must be keys of a table, since old data has orphans.
   */
  private static final double MOST_ARE_KEYS = 0.75;

  private static final int FEW_KEYS = 500;
  private static final double SURE_NAME = 0.8;
  private static final double LIKELY_NAME = 0.5;

  /** A column's reference. */
  record Link(String parent, Confidence confidence, String reason) {}

  private final Sql sql;
  private final KeyValues values;
  private final Map<String, SourceTable> tables;
  private final StagedReferences references;
  private final Map<List<String>, Link> links = new HashMap<>();
  private final Map<String, Set<String>> fewKeys = new HashMap<>();
  private final Map<List<String>, Boolean> fits = new HashMap<>();
  private final Map<String, Map<String, String>> labels = new HashMap<>();
  private final List<LikelyReferences.Finding> composites = new ArrayList<>();

  SourceLinks(
      Sql sql,
      Map<String, StagedTable> staged,
      Map<String, SourceTable> tables,
      StagedReferences references) {
    this.sql = sql;
    this.tables = tables;
    this.references = references;
    values = new StagedKeyValues(sql, staged);
    references.declared().stream()
        .filter(
            each ->
                each.columns().size() == 1
                    && each.choice() == null
                    && tables.containsKey(each.parent().name()))
        .forEach(
            each ->
                links.put(
                    List.of(each.child().name(), each.columns().get(0)),
                    new Link(each.parent().name(), Confidence.STATED, "")));
    for (LikelyReferences.Finding finding : references.likely()) {
      if (finding.columns().size() > 1) {
        composites.add(finding);
      } else if (finding.isClear() && tables.containsKey(finding.parents().get(0))) {
        links.put(
            List.of(finding.table(), finding.column()),
            new Link(finding.parents().get(0), Confidence.SURE, finding.evidence()));
      }
    }
    WordIndex<SourceTable> index = new WordIndex<>();
    tables
        .values()
        .forEach(
            table ->
                table
                    .keyColumn()
                    .ifPresent(
                        key -> {
                          index.add(table, table.phrase(), 1);
                          index.add(table, key.whole(), 1);
                        }));
    tables
        .values()
        .forEach(
            table ->
                table.columns().stream()
                    .filter(column -> isOpen(table, column))
                    .forEach(
                        column ->
                            byMeaning(table, column, index.nearest(Map.of(column.whole(), 1.0), 5))
                                .ifPresent(
                                    link ->
                                        links.put(List.of(table.name(), column.name()), link))));
  }

  Optional<Link> of(SourceTable table, SourceTable.Source column) {
    return Optional.ofNullable(links.get(List.of(table.name(), column.name())));
  }

  SourceTable parentOf(Link link) {
    return requireNonNull(tables.get(link.parent()));
  }

  /** Returns whether the column could be a reference that nothing has settled. */
  boolean isOpen(SourceTable table, SourceTable.Source column) {
    return !references.isDecided(table.name(), column.name())
        && of(table, column).filter(link -> link.confidence().isAtLeast(Confidence.SURE)).isEmpty()
        && !column.isKey()
        && Set.of(Content.WHOLE_NUMBER, Content.TEXT, Content.PICK_LIST, Content.UUID)
            .contains(column.content())
        && requireNonNullElse(column.profile().longest(), 0L) <= 64;
  }

  /** Returns how much a column's name is like that of a table, or of its key. */
  static double namesParent(SourceTable.Source column, SourceTable parent) {
    return Math.max(
        column.whole().likenessTo(parent.phrase()),
        parent
            .keyColumn()
            .map(SourceTable.Source::whole)
            .filter(
                key ->
                    key.words().stream()
                        .anyMatch(
                            word -> word.weight() == 1 && !word.stem().startsWith("referenc")))
            .map(key -> column.whole().likenessTo(key))
            .orElse(0.0));
  }

  /** Returns whether most of a column's values are keys of a table. */
  boolean fits(SourceTable table, SourceTable.Source column, SourceTable parent) {
    return fits.computeIfAbsent(
        List.of(table.name(), column.name(), parent.name()),
        same ->
            parent
                .keyColumn()
                .filter(
                    key -> {
                      List<ColumnProfile.Value> sample =
                          column.profile().commonest().stream()
                              .filter(value -> !KeyValues.normalize(value.value()).isEmpty())
                              .toList();
                      Set<String> found = keysAmong(parent, key, sample);
                      long hits =
                          sample.stream()
                              .filter(value -> found.contains(KeyValues.normalize(value.value())))
                              .mapToLong(ColumnProfile.Value::rows)
                              .sum();
                      return hits > 0
                          && hits
                              >= MOST_ARE_KEYS
                                  * sample.stream().mapToLong(ColumnProfile.Value::rows).sum();
                    })
                .isPresent());
  }

  /** A small table's keys are read once, for all the columns that are tried against it. */
  private Set<String> keysAmong(
      SourceTable parent, SourceTable.Source key, List<ColumnProfile.Value> sample) {
    return parent.rows() <= FEW_KEYS
        ? fewKeys.computeIfAbsent(
            parent.name(),
            name ->
                normalized(
                    sql.texts(
                        "select "
                            + quote(key.name())
                            + "::text from "
                            + parent.staged().stage()
                            + " where "
                            + RowConditions.WANTED
                            + " and "
                            + quote(key.name())
                            + " is not null")))
        : normalized(
            values.find(
                parent.name(),
                key.name(),
                sample.stream().map(ColumnProfile.Value::value).collect(Collectors.toSet())));
  }

  private static Set<String> normalized(Collection<String> keys) {
    return keys.stream().map(KeyValues::normalize).collect(Collectors.toSet());
  }

  /** Returns whether a column's values could hardly be keys by chance, as small numbers can. */
  static boolean isDistinctive(SourceTable.Source column) {
    return column.profile().commonest().stream()
        .map(ColumnProfile.Value::value)
        .filter(value -> !KeyValues.normalize(value).isEmpty())
        .allMatch(value -> value.length() >= (StringUtils.isNumeric(value) ? 4 : 2));
  }

  /**
   * Returns the labels of the codes that a column holds, by code. Empty if it refers to no table of
   * codes.
   */
  Map<String, String> labelsOf(SourceTable table, SourceTable.Source column) {
    return of(table, column)
        .map(this::parentOf)
        .flatMap(
            parent ->
                parent
                    .label()
                    .map(
                        label ->
                            labels.computeIfAbsent(
                                parent.name(),
                                name -> {
                                  Map<String, String> byCode = new HashMap<>();
                                  sql.list(
                                          "select "
                                              + quote(parent.key().get(0))
                                              + "::text, "
                                              + quote(label.name())
                                              + " from "
                                              + parent.staged().stage()
                                              + " where "
                                              + RowConditions.WANTED,
                                          row ->
                                              Map.entry(
                                                  String.valueOf(row.getString(1)),
                                                  String.valueOf(row.getString(2))))
                                      .forEach(row -> byCode.put(row.getKey(), row.getValue()));
                                  return byCode;
                                })))
        .orElse(Map.of());
  }

  /**
   * Returns a table's undeclared references, with those that its fields have shown in place of its
   * own.
   */
  List<Suggestion.Reference> proposals(SourceTable table, Map<String, Link> shown) {
    List<Suggestion.Reference> proposals = new ArrayList<>();
    BiConsumer<List<String>, Link> add =
        (columns, link) ->
            proposals.add(
                new Suggestion.Reference(
                    columns,
                    link.parent(),
                    references.toKey(sql, table.name(), columns, link.parent()).none(),
                    link.confidence(),
                    link.reason()));
    for (SourceTable.Source column : table.columns()) {
      Optional.ofNullable(shown.get(column.name()))
          .or(() -> of(table, column))
          .filter(link -> link.confidence() != Confidence.STATED)
          .ifPresent(link -> add.accept(List.of(column.name()), link));
    }
    composites.stream()
        .filter(finding -> finding.table().equals(table.name()))
        .forEach(
            finding ->
                add.accept(
                    finding.columns(),
                    new Link(
                        finding.parents().get(0),
                        finding.isClear() ? Confidence.SURE : Confidence.LIKELY,
                        finding.evidence())));
    return proposals;
  }

  /** Finds a reference whose name means a table's in other words, or is shortened. */
  private Optional<Link> byMeaning(
      SourceTable table, SourceTable.Source column, List<SourceTable> near) {
    ToDoubleFunction<SourceTable> score =
        parent -> namesParent(column, parent) + (isDistinctive(column) ? 0.25 : 0);
    List<SourceTable> parents =
        near.stream()
            .filter(
                parent ->
                    !parent.name().equals(table.name())
                        && score.applyAsDouble(parent) >= LIKELY_NAME
                        && fits(table, column, parent))
            .sorted(Comparator.comparingDouble(score).reversed())
            .toList();
    return parents.stream()
        .findFirst()
        .map(
            best -> {
              boolean isSure =
                  score.applyAsDouble(best) >= SURE_NAME
                      && (parents.size() == 1
                          || score.applyAsDouble(parents.get(1)) < score.applyAsDouble(best) - 0.2);
              return new Link(
                  best.name(),
                  isSure ? Confidence.SURE : Confidence.LIKELY,
                  "its name is like that table's, and its values are keys there");
            });
  }
}
