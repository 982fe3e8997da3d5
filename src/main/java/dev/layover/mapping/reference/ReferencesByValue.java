package dev.layover.mapping.reference;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.column.ReferenceName;
import dev.layover.mapping.reference.LikelyReferences.Finding;
import dev.layover.mapping.reference.LikelyReferences.Strength;
import dev.layover.mapping.reference.ReferenceTargets.Parent;
import dev.layover.text.Json;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds references and lists of keys by their values, where the column's name does not reveal them.
 * Nearly all values must be keys of one table. The evidence is stronger if the keys are sparse, if
 * the values span the range of the keys, or if the name is a role or suggests the table.
 */
final class ReferencesByValue {
  static final int ROWS = 1_000;

  /**
   * Thresholds of {@link KeySample#surprise}, in bits. In order, they are the evidence needed to
   * ask the user, to be sure if the name agrees, to be sure without the name, and to ask although
   * the name disagrees.
   */
  static final int NOTABLE = 8;

  private static final int SURE_WITH_NAME = 12;
  static final int SURE = 20;
  private static final int IN_SPITE_OF_NAME = 30;

  /** The most tables that a question names, and the most that the report names for a weak fit. */
  private static final int MAX_OFFERED = 10;

  private static final int MAX_MENTIONED = 3;

  private final ReferenceTargets targets;
  private final KeyValues values;
  private final List<Parent> keyed;
  private final Map<String, KeySample> keys = new HashMap<>();

  /** A column's values or list items, and the tables whose keys they may be. */
  private record Candidate(
      SentValue sent,
      ColumnMeaning meaning,
      ValueSample sample,
      boolean isList,
      boolean repeatsKey,
      List<Parent> parents) {}

  /**
   * How well a candidate matches one table.
   *
   * @param isNearFit whether the table would fit but for one stray among a few values
   */
  private record Verdict(
      Parent parent,
      Strength strength,
      boolean isNearFit,
      boolean isNamed,
      long hits,
      double score) {}

  ReferencesByValue(ReferenceTargets targets, KeyValues values) {
    this.targets = targets;
    this.values = values;
    keyed =
        targets.all.stream()
            .filter(parent -> parent.key() != null && targets.isStaged(parent))
            .toList();
  }

  /**
   * Returns the findings. Values for which {@code isNamed} is true were settled by name, and are
   * examined only for lists.
   */
  List<Finding> find(List<SentValue> all, Predicate<SentValue> isNamed) {
    List<Candidate> candidates = new ArrayList<>();
    all.stream()
        .filter(
            sent ->
                !sent.identifies()
                    && ValueKind.ofStaged(sent.type()) != ValueKind.BYTES
                    && !targets.refersOutside(sent.layout(), sent.destination()))
        .filter(
            sent ->
                !(isNamed.test(sent)
                    && sent.field() == null
                    && ValueKind.ofStaged(sent.type()).isNumber()))
        .collect(Collectors.groupingBy(SentValue::table, LinkedHashMap::new, Collectors.toList()))
        .values()
        .forEach(ofTable -> candidates.addAll(candidates(ofTable, isNamed)));
    for (Parent parent : targets.all) {
      Optional.ofNullable(keys.get(parent.name()))
          .ifPresent(sample -> sample.lookUp(values, parent.name(), requireNonNull(parent.key())));
    }
    Map<List<String>, Finding> findings = new LinkedHashMap<>();
    candidates.forEach(
        candidate ->
            judge(candidate)
                .ifPresent(
                    finding ->
                        findings.putIfAbsent(List.of(finding.table(), finding.column()), finding)));
    return List.copyOf(findings.values());
  }

  /** Returns the candidates of one table. A column's list items come before its whole values. */
  private List<Candidate> candidates(List<SentValue> ofTable, Predicate<SentValue> isNamed) {
    ColumnLayout layout = ofTable.get(0).layout();
    List<String> columns =
        Stream.concat(layout.key().stream().limit(1), ofTable.stream().map(SentValue::column))
            .filter(layout.staged().columns()::containsKey)
            .distinct()
            .toList();
    List<@Nullable String[]> rows =
        columns.isEmpty()
            ? List.of()
            : values.presentRows(layout.spec().name(), columns, ROWS).values();
    List<Candidate> all = new ArrayList<>();
    for (SentValue sent : ofTable) {
      int position = columns.indexOf(sent.column());
      List<@Nullable String> sampled = new ArrayList<>();
      if (sent.expression() != null) {
        sampled.addAll(values.sample(sent.table(), sent.column(), sent.expression()));
      } else if (sent.field() == null) {
        rows.forEach(row -> sampled.add(row[position]));
      }
      boolean repeatsKey =
          layout.key().size() == 1
              && position >= 0
              && rows.stream()
                  .allMatch(row -> row[position] == null || Objects.equals(row[position], row[0]));
      ValueSample.ofItems(sampled).ifPresent(items -> all.add(candidate(sent, items, true, false)));
      if (!isNamed.test(sent) && !sent.isStructured()) {
        all.add(candidate(sent, ValueSample.of(sampled), false, repeatsKey));
      }
    }
    return all.stream().filter(candidate -> !candidate.parents().isEmpty()).toList();
  }

  private Candidate candidate(
      SentValue sent, ValueSample sample, boolean isList, boolean repeatsKey) {
    ColumnMeaning meaning =
        sent.spellings().stream()
            .map(ColumnMeaning::new)
            .max(
                Comparator.comparing(ColumnMeaning::isRole).thenComparing(ColumnMeaning::isMeasure))
            .orElseThrow();
    boolean isHopeless = sample.values.isEmpty() || sample.hasCents;
    List<Parent> parents =
        (isHopeless ? Stream.<Parent>empty() : keyed.stream())
            .filter(parent -> !(repeatsKey && parent.name().equals(sent.table())))
            .filter(parent -> keysOf(parent).mayHold(sample, sample.straysOfNearFit()))
            // A measure needs evidence far beyond chance, which keys without gaps cannot give.
            .filter(parent -> !meaning.isMeasure() || keysOf(parent).isSparse())
            .toList();
    parents.forEach(parent -> keysOf(parent).requestLookUp(sample));
    return new Candidate(sent, meaning, sample, isList, repeatsKey, parents);
  }

  private KeySample keysOf(Parent parent) {
    return keys.computeIfAbsent(
        parent.name(),
        name ->
            new KeySample(
                values.rows(name, List.of(requireNonNull(parent.key())), KeySample.ROWS), 0));
  }

  private Optional<Finding> judge(Candidate candidate) {
    SentValue sent = candidate.sent();
    List<Verdict> verdicts =
        candidate.parents().stream()
            .flatMap(parent -> verdict(candidate, parent).stream())
            .toList();
    List<Verdict> fitting = verdicts.stream().filter(verdict -> !verdict.isNearFit()).toList();
    // A table that the name suggests explains the values, even if its keys stay as they are.
    boolean anyIsNamed = fitting.stream().anyMatch(Verdict::isNamed);
    List<Verdict> ranked = rank(sent, fitting, anyIsNamed);
    // A near fit is enough to ask about a list. For single values, it only adds a choice to a
    // question.
    if (candidate.isList() || (!ranked.isEmpty() && ranked.get(0).strength() == Strength.LIKELY)) {
      ranked = rank(sent, verdicts, anyIsNamed);
    }
    if (ranked.isEmpty()) {
      return Optional.empty();
    }
    Verdict best = ranked.get(0);
    Parent parent = best.parent();
    boolean isClear =
        best.strength() == Strength.CLEAR
            && !candidate.isList()
            && fitting.stream()
                    .filter(verdict -> verdict.strength() == Strength.CLEAR || verdict.isNamed())
                    .count()
                == 1
            && targets.goesOnlyToKey(parent, sent.layout(), sent.column());
    return Optional.of(
        new Finding(
            sent.table(),
            sent.name(),
            sent.field() != null,
            ranked.stream()
                .filter(
                    verdict ->
                        best.strength() == Strength.WEAK || verdict.strength() != Strength.WEAK)
                .limit(best.strength() == Strength.WEAK ? MAX_MENTIONED : MAX_OFFERED)
                .map(verdict -> verdict.parent().name())
                .toList(),
            Finding.evidence(
                best.hits(),
                candidate.sample().values.size(),
                candidate.isList() ? "list item" : "value",
                parent.name()),
            best.strength() == Strength.WEAK
                ? Strength.WEAK
                : isClear ? Strength.CLEAR : Strength.LIKELY,
            parent.projectTable().key().isEmpty() ? parent.key() : null,
            candidate.isList()
                ? listAdvice(sent, parent.name(), requireNonNull(parent.key()))
                : null));
  }

  /** Returns the verdicts on tables whose keys would need translating, the likeliest first. */
  private List<Verdict> rank(SentValue sent, List<Verdict> verdicts, boolean anyIsNamed) {
    return verdicts.stream()
        .filter(verdict -> verdict.isNamed() || !anyIsNamed || verdict.strength() == Strength.CLEAR)
        .filter(
            verdict ->
                targets.needsTranslation(
                    verdict.parent(), sent.layout(), sent.column(), sent.destination()))
        .sorted(
            Comparator.comparing(Verdict::strength).thenComparingDouble(Verdict::score).reversed())
        .toList();
  }

  private Optional<Verdict> verdict(Candidate candidate, Parent parent) {
    ValueSample sample = candidate.sample();
    ColumnMeaning meaning = candidate.meaning();
    KeySample parentKeys = keysOf(parent);
    long hits = parentKeys.countKeys(sample.values);
    double surprise = parentKeys.surprise(sample);
    boolean isOwn = parent.name().equals(candidate.sent().table());
    boolean isCount =
        meaning.isMeasure()
            || (meaning.isPlural() && !candidate.isList() && sample.numbers.length > 0);
    boolean isNamed =
        !isCount
            && (!isOwn || candidate.isList())
            && candidate.sent().spellings().stream()
                .anyMatch(name -> new ColumnMeaning(name).suggests(parent.names()));
    boolean isSupported = isNamed || meaning.isRole();
    boolean isNearFit = hits < LikelyReferences.NEARLY_ALL * sample.values.size();
    if (sample.values.size() - hits > sample.straysOfNearFit()
        || (isCount && surprise < IN_SPITE_OF_NAME)
        || (!isSupported
            && !candidate.isList()
            && (sample.isFlag() || (candidate.repeatsKey() && surprise < SURE)))) {
      return Optional.empty();
    }
    // A self-reference must be empty in its root rows, and text may well be meant literally.
    boolean hasRange = parentKeys.hasRangeOf(sample) && (!isOwn || sample.hasEmpty);
    boolean isSure =
        !isCount
            && !isNearFit
            && (isSupported
                ? surprise >= SURE_WITH_NAME
                : surprise >= SURE && sample.numbers.length > 0 && !candidate.repeatsKey());
    Strength strength =
        isSure
            ? Strength.CLEAR
            : isSupported || hasRange || surprise >= NOTABLE || sample.isPlainlyList
                ? Strength.LIKELY
                : Strength.WEAK;
    boolean arePeople =
        meaning.isRole() && parent.names().stream().anyMatch(ReferenceName::isOfPeople);
    return Optional.of(
        new Verdict(
            parent,
            strength,
            isNearFit,
            isNamed,
            hits,
            surprise / NOTABLE
                + parentKeys.spanOfKeys(sample)
                + (isNamed ? 1 : 0)
                + (arePeople ? 1 : 0)
                - (isOwn ? 0.5 : 0)));
  }

  /**
   * Returns what to write in the project for a column that lists keys, as the end of a sentence
   * that starts "To translate it, ".
   */
  private static String listAdvice(SentValue sent, String parent, String key) {
    boolean isOwn = parent.equals(sent.table());
    String lookup =
        "lookup: {staged: "
            + parent
            + ", by: "
            + key
            + ", list: true"
            + (isOwn ? ", on_miss: ignore}" : "}");
    String name =
        sent.destination().matches("\\w+") ? sent.destination() : Json.write(sent.destination());
    return (sent.field() == null
            ? "say under "
                + sent.table()
                + ", \"fields: {"
                + name
                + ": {from: "
                + sent.column()
                + ", "
                + lookup
                + "}}\""
            : "add to that field \"" + lookup + "\"")
        + (isOwn
            ? ", and run layover tweak after the restore, when all its rows have their keys"
            : "");
  }
}
