package dev.layover.mapping.reference;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.column.ColumnLayout;
import dev.layover.mapping.column.ReferenceName;
import dev.layover.mapping.reference.LikelyReferences.Finding;
import dev.layover.mapping.reference.LikelyReferences.Strength;
import dev.layover.mapping.reference.ReferenceTargets.Parent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Finds references whose column names suggest a table or a key, and tests each with a sample of its
 * values. Each table's keys are read at most once.
 */
final class ReferencesByName {
  private final KeyValues values;
  private final ReferenceTargets targets;

  /** The values that {@link ReferencesByValue} need not examine. */
  private final Set<SentValue> settled = Collections.newSetFromMap(new IdentityHashMap<>());

  /** A value whose name matches some tables, with a sample of its contents. */
  private record Candidate(
      SentValue sent,
      ReferenceName name,
      ReferenceName.Match match,
      List<Parent> named,
      List<Parent> others,
      List<String> sample) {}

  ReferencesByName(ReferenceTargets targets, KeyValues values) {
    this.targets = targets;
    this.values = values;
  }

  /**
   * Returns whether {@link #find} has dealt with a value: its name identifies a table, or it was
   * tried against all tables.
   */
  boolean hasSettled(SentValue sent) {
    return settled.contains(sent);
  }

  List<Finding> find(List<SentValue> all) {
    List<Candidate> candidates =
        all.stream()
            .filter(sent -> !sent.isStructured())
            .flatMap(sent -> candidate(sent).stream())
            .toList();
    Map<String, Set<String>> toLookUp = new HashMap<>();
    candidates.forEach(
        candidate ->
            Stream.concat(candidate.named().stream(), candidate.others().stream())
                .forEach(
                    parent ->
                        toLookUp
                            .computeIfAbsent(parent.name(), name -> new HashSet<>())
                            .addAll(candidate.sample())));
    Map<String, Set<String>> keys = new HashMap<>();
    for (Parent parent : targets.all) {
      Set<String> wanted = toLookUp.get(parent.name());
      if (wanted != null && parent.key() != null) {
        keys.put(
            parent.name(),
            values.find(parent.name(), parent.key(), wanted).stream()
                .map(KeyValues::normalize)
                .collect(Collectors.toSet()));
      }
    }
    return candidates.stream().flatMap(candidate -> judge(candidate, keys).stream()).toList();
  }

  private Optional<Candidate> candidate(SentValue sent) {
    boolean isOwnKey = sent.isOwnKey();
    ReferenceName name = new ReferenceName(sent.destination());
    ReferenceName.Match best = ReferenceName.Match.NONE;
    List<Parent> named = List.of();
    for (String spelling : sent.spellings()) {
      ReferenceName spellingName = new ReferenceName(spelling);
      TreeMap<ReferenceName.Match, List<Parent>> byMatch = new TreeMap<>();
      targets
          .near(spellingName, spelling, sent.layout().spec().name())
          .forEach(
              parent ->
                  byMatch
                      .computeIfAbsent(
                          match(sent, spellingName, spelling, parent, isOwnKey),
                          key -> new ArrayList<>())
                      .add(parent));
      if (byMatch.firstKey().compareTo(best) < 0
          || (best == ReferenceName.Match.NONE
              && spellingName.mayMeanAny()
              && !(name.mayMeanAny() && name.isExternal()))) {
        name = spellingName;
        best = byMatch.firstKey();
        named = best == ReferenceName.Match.NONE ? List.of() : byMatch.firstEntry().getValue();
      }
    }
    boolean exact = best == ReferenceName.Match.EXACT;
    if (best.compareTo(ReferenceName.Match.PART) <= 0 || name.mayMeanAny()) {
      settled.add(sent);
    }
    // A column that is named after its own table identifies the row, and refers to nothing.
    if ((isOwnKey && !exact) || (exact && named.stream().anyMatch(parent -> isOwn(sent, parent)))) {
      return Optional.empty();
    }
    List<Parent> fitting = named;
    named = named.stream().filter(parent -> matters(sent, parent)).toList();
    boolean anyTable =
        !exact
            && (best != ReferenceName.Match.PART || named.equals(fitting))
            && (name.mayMeanAny()
                || (!name.isExternal()
                    && "uuid".equals(sent.layout().staged().columns().get(sent.column()))))
            && !isPlainlyNoReference(sent, name);
    List<Parent> others =
        anyTable
            ? targets.all.stream()
                .filter(parent -> parent.key() != null && matters(sent, parent))
                .filter(
                    parent ->
                        !isOwn(sent, parent) || !repeatsKey(sent, requireNonNull(parent.key())))
                .toList()
            : List.of();
    if (named.isEmpty() && others.isEmpty()) {
      return Optional.empty();
    }
    List<String> sample =
        values.sample(sent.layout().spec().name(), sent.column(), sent.expression()).stream()
            .filter(value -> !KeyValues.normalize(value).isEmpty())
            .toList();
    return sample.isEmpty()
        ? Optional.empty()
        : Optional.of(new Candidate(sent, name, best, named, others, sample));
  }

  private boolean matters(SentValue sent, Parent parent) {
    return targets.needsTranslation(parent, sent.layout(), sent.column(), sent.destination());
  }

  /**
   * Returns whether the value is the row's own key under another name, or has a foreign key to a
   * table that the project does not fill.
   */
  private boolean isPlainlyNoReference(SentValue sent, ReferenceName name) {
    ColumnLayout layout = sent.layout();
    return layout.table().key().equals(List.of(sent.destination()))
        || layout.key().equals(List.of(sent.column()))
        || targets.refersOutside(layout, sent.destination())
        || (name.isExternal() && layout.key().size() == 1 && repeatsKey(sent, layout.key().get(0)));
  }

  private boolean repeatsKey(SentValue sent, String key) {
    return values.areEqual(sent.layout().spec().name(), sent.column(), key);
  }

  private static ReferenceName.Match match(
      SentValue sent, ReferenceName name, String spelling, Parent parent, boolean isOwnKey) {
    boolean hasNameOfKey =
        name.saysKey() && spelling.equals(parent.key()) && !isOwnKey && !isOwn(sent, parent);
    return hasNameOfKey
        ? ReferenceName.Match.EXACT
        : name.match(parent.names(), isOwn(sent, parent));
  }

  private static boolean isOwn(SentValue sent, Parent parent) {
    return parent.name().equals(sent.layout().spec().name());
  }

  private Optional<Finding> judge(Candidate candidate, Map<String, Set<String>> keys) {
    SentValue sent = candidate.sent();
    ReferenceName name = candidate.name();
    Set<String> sample =
        candidate.sample().stream().map(KeyValues::normalize).collect(Collectors.toSet());
    ToLongFunction<Parent> hitsIn =
        parent ->
            sample.stream().filter(keys.getOrDefault(parent.name(), Set.of())::contains).count();
    boolean exact = candidate.match() == ReferenceName.Match.EXACT;
    boolean numbers = sample.stream().allMatch(value -> value.matches("\\d+"));
    boolean hasType =
        sent.layout().staged().columns().keySet().stream()
            .anyMatch(
                column -> column.matches(Pattern.quote(name.stem()) + "_?(type|kind|table|class)"));
    // If the name is exact, no value need be a key: even an orphan's number would point at the
    // wrong record.
    double minimumHits =
        exact && name.saysId() && numbers ? 0 : exact && !name.saysKey() ? sample.size() / 2.0 : 1;
    List<Parent> likely =
        candidate.named().stream()
            .filter(parent -> hitsIn.applyAsLong(parent) >= minimumHits)
            .toList();
    boolean byName = !likely.isEmpty();
    boolean runsFromOne =
        LongStream.rangeClosed(1, sample.size()).allMatch(n -> sample.contains(Long.toString(n)));
    // Small numbers may be keys by chance, but only the user can tell.
    if (!byName) {
      likely =
          candidate.others().stream()
              .filter(
                  parent ->
                      hitsIn.applyAsLong(parent)
                          >= (hasType ? 1 : LikelyReferences.NEARLY_ALL * sample.size()))
              .toList();
    }
    if (likely.isEmpty()) {
      return Optional.empty();
    }
    boolean isRole = name.isRole() || new ColumnMeaning(name.stem()).isRole();
    long mostHits = likely.stream().mapToLong(hitsIn).max().orElseThrow();
    likely =
        likely.stream()
            .filter(parent -> hitsIn.applyAsLong(parent) >= mostHits / 2.0)
            .sorted(
                Comparator.comparingLong(hitsIn)
                    .reversed()
                    .thenComparing(parent -> !byName && isOwn(sent, parent))
                    .thenComparing(
                        parent ->
                            !(isRole
                                && parent.names().stream().anyMatch(ReferenceName::isOfPeople))))
            .toList();
    Parent first = likely.get(0);
    long hits = hitsIn.applyAsLong(first);
    // A rank or a rating runs 1, 2, 3, just as keys do.
    boolean mayBeCount = exact && !name.saysKey() && runsFromOne;
    boolean isClear =
        byName
            && likely.size() == 1
            && !hasType
            && !mayBeCount
            && !name.isExternal()
            && candidate.match() != ReferenceName.Match.SHORTENED
            // An author may be one of the contacts, but as well one of a table of staff by another
            // name.
            && (candidate.match() != ReferenceName.Match.ROLE
                || isOwn(sent, first)
                || first.names().stream().anyMatch(ReferenceName::isOfStaff))
            && hits >= (exact && name.saysKey() ? 0.5 : LikelyReferences.NEARLY_ALL) * sample.size()
            && targets.goesOnlyToKey(first, sent.layout(), sent.column());
    return Optional.of(
        new Finding(
            sent.layout().spec().name(),
            sent.name(),
            sent.field() != null,
            likely.stream().limit(3).map(Parent::name).toList(),
            hits == 0
                ? "its name says so"
                : Finding.evidence(hits, sample.size(), "value", first.name()),
            isClear ? Strength.CLEAR : Strength.LIKELY,
            first.projectTable().key().isEmpty() ? first.key() : null,
            null));
  }
}
