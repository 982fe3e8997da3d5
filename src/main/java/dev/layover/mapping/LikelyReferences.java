package dev.layover.mapping;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.ColumnType;
import dev.layover.connector.Kind;
import dev.layover.connector.Origin;
import dev.layover.connector.Table;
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
  private final Inference inference;
  private final KeyValues values;
  private final List<Parent> parents;
  private final Map<String, Boolean> linked = new HashMap<>();
  private final Map<String, Set<String>> declaredColumns = new HashMap<>();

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
              + (missingKey == null
                  ? ""
                  : " and under " + parent + " \"key: [" + missingKey + "]\"")
              + ". To send its values as they are, say none in place of "
              + parent
              + ".");
    }
  }

  /**
   * A table that may be referred to, with its names on both sides and the staged column that seems
   * to be its key.
   */
  private record Parent(Inference.Known known, Set<String> names, @Nullable String key) {
    String name() {
      return known.name();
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
    this.inference = inference;
    this.values = values;
    parents =
        tables.stream()
            .filter(
                table ->
                    !(layouts.containsKey(table.name())
                        && requireNonNull(layouts.get(table.name())).spec.isOfFiles()))
            .map(LikelyReferences::parent)
            .toList();
  }

  /** For these tables, each with its fields as far as they are known. */
  public List<Finding> find(Map<String, List<Mapping.Field>> tables) {
    List<Candidate> candidates =
        parents.stream()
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
    for (Parent parent : parents) {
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

  private static Parent parent(Inference.Known table) {
    Set<String> names = new HashSet<>(List.of(ReferenceName.plainTable(table.name())));
    if (table.shape().origin() == Origin.DATABASE && !table.shape().sourceTable().isEmpty()) {
      names.add(ReferenceName.plainTable(table.shape().sourceTable().replaceFirst(".*\\.", "")));
    }
    Optional.ofNullable(table.table())
        .ifPresent(there -> names.add(ReferenceName.plainTable(there.name())));
    Stream<String> keys =
        table.key().isEmpty()
            ? table.shape().names().stream()
                .filter(column -> column.equals("id") || isKeyOf(new ReferenceName(column), names))
            : table.key().stream().filter(column -> table.key().size() == 1);
    return new Parent(table, names, keys.findFirst().orElse(null));
  }

  private static boolean isKeyOf(ReferenceName column, Set<String> table) {
    return column.saysKey && column.fit(table, false) == ReferenceName.Match.EXACT;
  }

  private Set<String> declared(Layout layout) {
    return declaredColumns.computeIfAbsent(layout.spec.name(), name -> findDeclared(layout));
  }

  private Set<String> findDeclared(Layout layout) {
    Set<String> declared = new HashSet<>();
    layout
        .spec
        .references()
        .forEach(
            reference ->
                reference
                    .columns()
                    .forEach(name -> layout.staged.readable(name).ifPresent(declared::add)));
    inference.of(layout.known()).forEach(found -> declared.addAll(found.columns()));
    return declared;
  }

  private List<Sent> undeclared(Layout layout, List<Mapping.Field> fields) {
    Set<String> declared = declared(layout);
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
      parents.forEach(
          parent ->
              byMatch
                  .computeIfAbsent(
                      match(sent, each, spelling, parent, isOwnKey), key -> new ArrayList<>())
                  .add(parent));
      if (byMatch.firstKey().compareTo(best) < 0
          || (best == ReferenceName.Match.NONE && each.mayMeanAny() && !name.isForeign())) {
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
    boolean anyTable =
        !exact
            && best != ReferenceName.Match.PART
            && (name.mayMeanAny()
                || (!name.isForeign()
                    && "uuid".equals(sent.layout().staged.columns().get(sent.column()))));
    named = named.stream().filter(parent -> matters(sent, parent)).toList();
    List<Parent> others =
        anyTable
            ? parents.stream()
                .filter(parent -> parent.key() != null && matters(sent, parent))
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

  private static ReferenceName.Match match(
      Sent sent, ReferenceName name, String spelling, Parent parent, boolean isOwnKey) {
    boolean hasNameOfKey =
        name.saysKey && spelling.equals(parent.key()) && !isOwnKey && !isOwn(sent, parent);
    return hasNameOfKey ? ReferenceName.Match.EXACT : name.fit(parent.names(), isOwn(sent, parent));
  }

  private static boolean isOwn(Sent sent, Parent parent) {
    return parent.name().equals(sent.layout().spec.name());
  }

  /** Whether the value would name another record than it did, or none, if it went as it is. */
  private boolean matters(Sent sent, Parent parent) {
    Layout other = layouts.get(parent.name());
    Table table = parent.known().table();
    if (other == null) {
      return table == null ? hasLinks(parent) : !Pairing.generated(table).isEmpty();
    }
    // Both sides have this code in a column of its own.
    if (!isOwn(sent, parent)
        && other.sent.containsKey(sent.destination())
        && !other.table.key().contains(sent.destination())
        && (sent.column().equals(parent.key()) || !new ReferenceName(sent.destination()).saysId)) {
      return false;
    }
    return other.spec.match() != null
        || !other.generated.isEmpty()
        || other.table.key().stream().anyMatch(other.computed::containsKey)
        || (parent.key() != null && declared(other).contains(parent.key()))
        || hasLinks(parent);
  }

  private boolean hasLinks(Parent parent) {
    return linked.computeIfAbsent(parent.name(), values::hasLinks);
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
            .sorted(Comparator.comparingLong(found).reversed())
            .toList();
    Parent first = likely.get(0);
    long held = found.applyAsLong(first);
    // A rank or a rating runs 1, 2, 3 as keys do.
    boolean mayBeCount =
        exact
            && !name.saysKey
            && LongStream.rangeClosed(1, sample.size())
                .allMatch(n -> sample.contains(Long.toString(n)));
    boolean isClear =
        byName
            && likely.size() == 1
            && !hasType
            && !mayBeCount
            && !name.isForeign()
            && candidate.match() != ReferenceName.Match.SHORTENED
            && held >= (exact && name.saysKey ? 0.5 : NEARLY_ALL) * sample.size()
            && goesOnlyToKey(first, sent);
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

  /**
   * Where the other table also sends its key or a namesake of the column, the destination may refer
   * by that.
   */
  private boolean goesOnlyToKey(Parent parent, Sent sent) {
    Layout other = layouts.get(parent.name());
    return other != null
        && other.key.size() == 1
        && other.table.key().size() == 1
        && !other.sent.containsValue(parent.key())
        && (isOwn(sent, parent) || !other.sent.containsValue(sent.column()));
  }
}
