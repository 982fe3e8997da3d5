package dev.layover.mapping;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.ColumnType;
import dev.layover.connector.Kind;
import dev.layover.mapping.ReferenceTargets.Parent;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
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
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns that no foreign key and no {@code references:} speaks of, and that seem to hold
 * the keys of a table whose records get other keys. Names suggest the table, and a sample of the
 * values tests it. Where every such column is declared, no row is read; otherwise each table's keys
 * are read at most once.
 */
public final class LikelyReferences {
  private static final Set<Kind> KEY_KINDS =
      Set.of(Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT, Kind.TEXT, Kind.UUID, Kind.MIXED, Kind.BYTES);

  /**
   * The share of values that must be keys where the name alone says little. Old data has some
   * orphans.
   */
  private static final double NEARLY_ALL = 0.9;

  private final Map<String, Layout> layouts;

  private final KeyValues values;
  private final ReferenceTargets targets;

  /**
   * A column that is likely to be a reference.
   *
   * @param column the staged column, or the field if {@code isField}
   * @param parents the tables that it may refer to, the likeliest first
   * @param evidence the end of a sentence about the first of them
   * @param isClear whether names and values leave no real doubt that it refers to that one
   * @param missingKey the column that the first has to name as its key, if it has none
   */
  public record Finding(
      String table,
      String column,
      boolean isField,
      List<String> parents,
      String evidence,
      boolean isClear,
      @Nullable String missingKey) {
    public Question question() {
      String parent = parents.get(0);
      String own =
          isField
              ? "in that field, \"references: " + parent + "\""
              : "under " + table + ", \"references: {" + column + ": " + parent + "}\"";
      return new Question(
          isField ? "fields" : "references",
          table
              + "."
              + column
              + " seems to refer to "
              + String.join(" or ", parents)
              + ", whose records get other keys in the destination: "
              + evidence
              + ".",
          "To translate it, say "
              + own
              + (parents.size() > 1 ? " (or whichever table it means)" : "")
              + (missingKey == null
                  ? ""
                  : " and under " + parent + " \"key: [" + missingKey + "]\"")
              + ". To send its values as they are, say none in place of "
              + parent
              + ".");
    }
  }

  /** A value that is sent: a staged column, or a field that is computed from it. */
  private record Sent(
      Layout layout,
      String column,
      String destination,
      TableSpec.@Nullable Field field,
      @Nullable String expression) {}

  /** One whose name fits some tables, with a sample of its values. */
  private record Candidate(
      Sent sent,
      ReferenceName name,
      ReferenceName.Match match,
      List<Parent> named,
      List<Parent> others,
      List<String> sample) {}

  public LikelyReferences(
      Collection<Inference.Known> tables,
      Map<String, Layout> layouts,
      Inference inference,
      KeyValues values) {
    this.layouts = layouts;

    this.values = values;
    targets = new ReferenceTargets(tables, layouts, inference, values);
  }

  /** For these tables, each with its fields as far as they are known. */
  public List<Finding> find(Map<String, List<Mapping.Field>> tables) {
    List<Candidate> candidates =
        targets.all.stream()
            .filter(table -> tables.containsKey(table.name()))
            .flatMap(
                table ->
                    undeclared(
                        requireNonNull(layouts.get(table.name())),
                        requireNonNull(tables.get(table.name())))
                        .stream())
            .flatMap(sent -> candidate(sent).stream())
            .toList();
    Map<String, Set<String>> sought = new HashMap<>();
    candidates.forEach(
        each ->
            Stream.concat(each.named().stream(), each.others().stream())
                .forEach(
                    parent ->
                        sought
                            .computeIfAbsent(parent.name(), name -> new HashSet<>())
                            .addAll(each.sample())));
    Map<String, Set<String>> keys = new HashMap<>();
    for (Parent parent : targets.all) {
      Set<String> wanted = sought.get(parent.name());
      if (wanted != null && parent.key() != null) {
        keys.put(
            parent.name(),
            values.find(parent.name(), parent.key(), wanted).stream()
                .map(KeyValues::plain)
                .collect(Collectors.toSet()));
      }
    }
    return candidates.stream().flatMap(each -> judge(each, keys).stream()).toList();
  }

  private List<Sent> undeclared(Layout layout, List<Mapping.Field> fields) {
    Set<String> declared = targets.declared(layout);
    List<Sent> all = new ArrayList<>();
    layout
        .known()
        .columns()
        .forEach(
            (column, destination) -> {
              boolean isSent =
                  layout.sent.containsValue(column) || layout.generated.contains(destination);
              String type = layout.staged.columns().getOrDefault(column, "");
              if (isSent
                  && !declared.contains(column)
                  && (KEY_KINDS.contains(Kind.ofStaged(type)) || type.equals(ColumnType.ANY))) {
                all.add(new Sent(layout, column, destination, null, null));
              }
            });
    layout.computed.forEach(
        (destination, field) -> {
          if (field.references() == null
              && (field.value() instanceof ValueSpec.Expression
                  || field.value() instanceof ValueSpec.Formula)) {
            fields.stream()
                .filter(each -> each.name().equals(destination))
                .map(Mapping.Field::term)
                .filter(
                    term ->
                        !term.inputs().isEmpty()
                            && !term.readsTables()
                            && !declared.containsAll(term.inputs()))
                .forEach(
                    term ->
                        all.add(
                            new Sent(
                                layout,
                                term.inputs().get(0),
                                destination,
                                field,
                                term.isLate() ? null : term.inSql())));
          }
        });
    return all;
  }

  private Optional<Candidate> candidate(Sent sent) {
    boolean isOwnKey = sent.field() == null && sent.layout().key.equals(List.of(sent.column()));
    ReferenceName name = new ReferenceName(sent.destination());
    ReferenceName.Match best = ReferenceName.Match.NONE;
    List<Parent> named = List.of();
    for (String spelling :
        sent.field() == null
            ? List.of(sent.column(), sent.destination())
            : List.of(sent.destination())) {
      ReferenceName each = new ReferenceName(spelling);
      TreeMap<ReferenceName.Match, List<Parent>> byMatch = new TreeMap<>();
      targets
          .near(each, spelling, sent.layout().spec.name())
          .forEach(
              parent ->
                  byMatch
                      .computeIfAbsent(
                          match(sent, each, spelling, parent, isOwnKey), key -> new ArrayList<>())
                      .add(parent));
      if (byMatch.firstKey().compareTo(best) < 0
          || (best == ReferenceName.Match.NONE
              && each.mayMeanAny()
              && !(name.mayMeanAny() && name.isForeign()))) {
        name = each;
        best = byMatch.firstKey();
        named = best == ReferenceName.Match.NONE ? List.of() : byMatch.firstEntry().getValue();
      }
    }
    boolean exact = best == ReferenceName.Match.EXACT;
    // A column that is named for its own table is that table's own number.
    if ((isOwnKey && !exact) || (exact && named.stream().anyMatch(parent -> isOwn(sent, parent)))) {
      return Optional.empty();
    }
    List<Parent> fitting = named;
    named = named.stream().filter(parent -> matters(sent, parent)).toList();
    boolean anyTable =
        !exact
            && (best != ReferenceName.Match.PART || named.equals(fitting))
            && (name.mayMeanAny()
                || (!name.isForeign()
                    && "uuid".equals(sent.layout().staged.columns().get(sent.column()))))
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
        values.sample(sent.layout().spec.name(), sent.column(), sent.expression()).stream()
            .filter(value -> !KeyValues.plain(value).isEmpty())
            .toList();
    return sample.isEmpty()
        ? Optional.empty()
        : Optional.of(new Candidate(sent, name, best, named, others, sample));
  }

  private boolean matters(Sent sent, Parent parent) {
    return targets.matters(parent, sent.layout(), sent.column(), sent.destination());
  }

  /**
   * It is the row's own key under another name, or the destination says that it refers to a table
   * which the project does not fill.
   */
  private boolean isPlainlyNoReference(Sent sent, ReferenceName name) {
    Layout layout = sent.layout();
    return layout.table.key().equals(List.of(sent.destination()))
        || layout.key.equals(List.of(sent.column()))
        || targets.refersOutside(layout, sent.destination())
        || (name.isForeign() && layout.key.size() == 1 && repeatsKey(sent, layout.key.get(0)));
  }

  private boolean repeatsKey(Sent sent, String key) {
    return values.areEqual(sent.layout().spec.name(), sent.column(), key);
  }

  private static ReferenceName.Match match(
      Sent sent, ReferenceName name, String spelling, Parent parent, boolean isOwnKey) {
    boolean hasNameOfKey =
        name.saysKey && spelling.equals(parent.key()) && !isOwnKey && !isOwn(sent, parent);
    return hasNameOfKey ? ReferenceName.Match.EXACT : name.fit(parent.names(), isOwn(sent, parent));
  }

  private static boolean isOwn(Sent sent, Parent parent) {
    return parent.name().equals(sent.layout().spec.name());
  }

  private Optional<Finding> judge(Candidate candidate, Map<String, Set<String>> keys) {
    Sent sent = candidate.sent();
    ReferenceName name = candidate.name();
    Set<String> sample =
        candidate.sample().stream().map(KeyValues::plain).collect(Collectors.toSet());
    ToLongFunction<Parent> found =
        parent ->
            sample.stream().filter(keys.getOrDefault(parent.name(), Set.of())::contains).count();
    boolean exact = candidate.match() == ReferenceName.Match.EXACT;
    boolean numbers = sample.stream().allMatch(value -> value.matches("\\d+"));
    boolean hasType =
        sent.layout().staged.columns().keySet().stream()
            .anyMatch(
                column -> column.matches(Pattern.quote(name.stem()) + "_?(type|kind|table|class)"));
    // Even an orphan's number would name someone else's record.
    double least =
        exact && name.saysId && numbers ? 0 : exact && !name.saysKey ? sample.size() / 2.0 : 1;
    List<Parent> likely =
        candidate.named().stream().filter(parent -> found.applyAsLong(parent) >= least).toList();
    boolean byName = !likely.isEmpty();
    boolean runsFromOne =
        LongStream.rangeClosed(1, sample.size()).allMatch(n -> sample.contains(Long.toString(n)));
    // Small numbers may be keys by chance, but only the user can tell.
    if (!byName) {
      likely =
          candidate.others().stream()
              .filter(
                  parent -> found.applyAsLong(parent) >= (hasType ? 1 : NEARLY_ALL * sample.size()))
              .toList();
    }
    if (likely.isEmpty()) {
      return Optional.empty();
    }
    long most = likely.stream().mapToLong(found).max().orElseThrow();
    likely =
        likely.stream()
            .filter(parent -> found.applyAsLong(parent) >= most / 2.0)
            .sorted(
                Comparator.comparingLong(found)
                    .reversed()
                    .thenComparing(parent -> !byName && isOwn(sent, parent)))
            .toList();
    Parent first = likely.get(0);
    long held = found.applyAsLong(first);
    // A rank or a rating runs 1, 2, 3 as keys do.
    boolean mayBeCount = exact && !name.saysKey && runsFromOne;
    boolean isClear =
        byName
            && likely.size() == 1
            && !hasType
            && !mayBeCount
            && !name.isForeign()
            && candidate.match() != ReferenceName.Match.SHORTENED
            && held >= (exact && name.saysKey ? 0.5 : NEARLY_ALL) * sample.size()
            && targets.goesOnlyToKey(first, sent.layout(), sent.column());
    return Optional.of(
        new Finding(
            sent.layout().spec.name(),
            sent.field() == null ? sent.column() : sent.destination(),
            sent.field() != null,
            likely.stream().limit(3).map(Parent::name).toList(),
            held == 0
                ? "its name says so"
                : held
                    + " of "
                    + Words.count(sample.size(), "value")
                    + " sampled "
                    + (held == 1 ? "is a key" : "are keys")
                    + " of "
                    + first.name(),
            isClear,
            first.known().key().isEmpty() ? first.key() : null));
  }
}
