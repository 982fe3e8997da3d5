package dev.layover.suggest;

import static java.util.stream.Collectors.joining;

import dev.layover.mapping.column.ColumnPairing;
import dev.layover.profile.Content;
import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.project.yaml.YamlText;
import dev.layover.spi.schema.Column;
import dev.layover.text.Names;
import dev.layover.value.ValueKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Proposes the fields of one staged table for its target. It leaves alone what the project has
 * decided.
 */
final class FieldMatcher {
  private static final double SURE = 0.72;
  private static final double SURE_MARGIN = 0.14;
  private static final double LIKELY = 0.5;
  private static final double POSSIBLE = 0.22;

  private final SourceTable table;
  private final TableMatcher.Match match;
  private final TablePairing pairing;
  private final SourceLinks links;
  private final List<String> filled;
  private final List<SourceTable.Source> columns;
  private final List<TargetTable.Target> targets;
  private final List<Suggestion.Field> fields = new ArrayList<>();
  private final Map<String, SourceLinks.Link> shownLinks = new HashMap<>();
  private final List<String> matchBy = new ArrayList<>();

  FieldMatcher(
      SourceTable table,
      TableChoices choices,
      TableMatcher.Match match,
      TablePairing pairing,
      SourceLinks links) {
    this.table = table;
    this.match = match;
    this.pairing = pairing;
    this.links = links;
    filled = choices.filledColumns();
    columns =
        new ArrayList<>(
            table.columns().stream()
                .filter(column -> !choices.placedColumns().contains(column.name()))
                .toList());
    targets =
        new ArrayList<>(
            match.target().columns().stream()
                .filter(target -> Names.find(target.name(), choices.filledColumns()).isEmpty())
                .toList());
  }

  Suggestion suggest(ColumnScorer scorer) {
    List<TargetTable.Target> open = List.copyOf(targets);
    joinNames();
    List<List<ColumnScorer.Score>> scores =
        columns.stream()
            .map(
                column ->
                    targets.stream()
                        .map(target -> scorer.score(table, column, target, pairing::sourcesOf))
                        .toList())
            .toList();
    List<Assignment.Pair> candidates =
        IntStream.range(0, columns.size())
            .boxed()
            .flatMap(
                i ->
                    IntStream.range(0, targets.size())
                        .mapToObj(j -> new Assignment.Pair(i, j, scores.get(i).get(j).value(), 0)))
            .toList();
    for (Assignment.Pair pair : Assignment.of(candidates, POSSIBLE)) {
      Confidence confidence =
          pair.score() >= SURE && pair.margin() >= SURE_MARGIN
              ? Confidence.SURE
              : pair.score() >= LIKELY ? Confidence.LIKELY : Confidence.POSSIBLE;
      add(
          columns.get(pair.row()),
          targets.get(pair.column()),
          scores.get(pair.row()).get(pair.column()),
          confidence);
    }
    pairLastOfTheirKind(TargetTable.Target::isRequired);
    pairLastOfTheirKind(target -> target.content() == Content.DATE);
    table.spec().fields().stream()
        .filter(field -> filled.contains(field.name()))
        .forEach(field -> completeMap(field, scorer));
    List<String> order = match.target().table().columnNames();
    fields.sort(Comparator.comparing(field -> order.indexOf(field.field())));
    List<Suggestion.Required> unfilled =
        open.stream()
            .filter(
                target ->
                    target.isRequired()
                        && fields.stream()
                            .noneMatch(
                                field ->
                                    field.field().equals(target.name())
                                        && field.confidence() == Confidence.SURE))
            .map(FieldMatcher::required)
            .toList();
    return new Suggestion(
        table.name(),
        match.target().name(),
        match.confidence(),
        match.reason(),
        links.proposals(table, shownLinks),
        fields,
        matchBy.stream().limit(1).toList(),
        unfilled,
        columns.stream()
            .filter(column -> isFree(column) && !isReplacedKey(column))
            .map(SourceTable.Source::name)
            .toList());
  }

  /** Proposes the values that a field's map lacks. */
  private void completeMap(TableSpec.Field field, ColumnScorer scorer) {
    ValueSpec.Lookup lookup = field.value() instanceof ValueSpec.Lookup given ? given : null;
    Optional<String> from = field.value().column().flatMap(table.staged()::resolveColumn);
    SourceTable.Source column =
        table.columns().stream()
            .filter(own -> from.equals(Optional.of(own.name())) && !own.isSensitive())
            .findFirst()
            .orElse(null);
    TargetTable.Target target =
        Names.find(field.name(), match.target().columns(), TargetTable.Target::name).orElse(null);
    if (column != null
        && target != null
        && target.allowed() != null
        && target.allowed().areGivenBy(lookup)
        && (lookup == null ? field.value() : lookup.from()) instanceof ValueSpec.Mapped mapped
        && mapped.otherwise() == null) {
      List<Suggestion.Value> lacking =
          scorer.score(table, column, target, name -> List.of()).values().stream()
              .filter(value -> !mapped.entries().containsKey(value.value()))
              .toList();
      if (!lacking.isEmpty()) {
        fields.add(
            new Suggestion.Field(
                field.name(),
                List.of(column.name()),
                Confidence.STATED,
                "its map lacks these values",
                lacking,
                Map.of()));
      }
    }
  }

  /** Joins a first and a last name, if the target has one column for the whole name. */
  private void joinNames() {
    Function<String, List<SourceTable.Source>> part =
        word ->
            columns.stream()
                .filter(column -> column.whole().mentions(word) && column.whole().mentions("name"))
                .toList();
    List<SourceTable.Source> parts =
        Stream.concat(part.apply("first").stream(), part.apply("last").stream()).toList();
    List<TargetTable.Target> wholes =
        targets.stream()
            .filter(target -> Names.snake(target.name()).matches("((full|display|contact)_?)?name"))
            .toList();
    boolean hasOtherName =
        columns.stream()
            .anyMatch(
                column ->
                    !parts.contains(column)
                        && column.whole().mentions("name", "company")
                        && !column.whole().mentions("user", "middle"));
    if (parts.size() == 2
        && part.apply("first").size() == 1
        && wholes.size() == 1
        && match.target().columns().stream()
            .noneMatch(
                target -> target.phrase().mentions("last") && target.phrase().mentions("name"))) {
      List<String> names = parts.stream().map(SourceTable.Source::name).toList();
      String sql =
          "nullif(concat_ws(' ', "
              + names.stream().map(name -> "nullif(btrim(" + name + "), '')").collect(joining(", "))
              + "), '')";
      fields.add(
          new Suggestion.Field(
              wholes.get(0).name(),
              names,
              (hasOtherName ? Confidence.LIKELY : Confidence.SURE).limitedBy(match.confidence()),
              "a first and a last name make a whole one",
              List.of(),
              Map.of("sql", YamlText.quoted(sql))));
      columns.removeAll(parts);
      targets.removeAll(wholes);
    }
  }

  /**
   * Pairs the one column of a kind that is left with the one column of that kind that is left among
   * some targets.
   */
  private void pairLastOfTheirKind(Predicate<TargetTable.Target> among) {
    for (TargetTable.Target target : targets) {
      Predicate<TargetTable.Target> isWanting =
          other ->
              among.test(other)
                  && other.content() == target.content()
                  && other.parent() == null
                  && other.allowed() == null
                  && fields.stream().noneMatch(field -> field.field().equals(other.name()));
      List<SourceTable.Source> left =
          columns.stream()
              .filter(
                  column ->
                      isFree(column)
                          && !column.isKey()
                          && links.of(table, column).isEmpty()
                          && (column.content() == target.content()
                              || (column.content().isNumber() && target.content().isNumber())))
              .toList();
      if (isWanting.test(target)
          && left.size() == 1
          && targets.stream().filter(isWanting).count() == 1) {
        add(
            left.get(0),
            target,
            new ColumnScorer.Score(
                0, "the only " + target.content().words() + " left on each side", null, List.of()),
            Confidence.POSSIBLE);
      }
    }
  }

  private void add(
      SourceTable.Source column,
      TargetTable.Target target,
      ColumnScorer.Score score,
      Confidence own) {
    boolean mayDiffer = score.parent() == null && column.whole().excludes(target.phrase());
    Confidence confidence = own.limitedBy(mayDiffer ? Confidence.POSSIBLE : match.confidence());
    Optional<SourceLinks.Link> link = links.of(table, column);
    Map<String, String> keys = new LinkedHashMap<>();
    List<Suggestion.Value> values =
        column.isSensitive() ? List.of() : needed(score.values(), column, target);
    SourceTable parent = score.parent();
    if (parent != null) {
      confidence = confidence.limitedBy(pairing.of(parent.name()).orElseThrow().confidence());
      if (link.filter(
              known -> known.parent().equals(parent.name()) && known.confidence().isAtLeast(own))
          .isEmpty()) {
        shownLinks.put(
            column.name(),
            new SourceLinks.Link(
                parent.name(),
                confidence,
                "its values are keys there, and its field refers to that table's"));
      }
    } else if (target.allowed() != null && target.allowed().lookup() != null) {
      keys.put("lookup", target.allowed().lookup());
    } else if (link.isPresent()) {
      SourceTable codes = links.parentOf(link.get());
      codes
          .label()
          .filter(
              label ->
                  target.allowed() == null && link.get().confidence().isAtLeast(Confidence.SURE))
          .ifPresent(
              label ->
                  keys.put(
                      "lookup",
                      "{staged: "
                          + codes.name()
                          + ", by: "
                          + codes.key().get(0)
                          + ", take: "
                          + label.name()
                          + "}"));
      keys.put("references", TableSpec.NONE);
    }
    if (!target.column().nullable()
        && target.column().filled() == Column.Filled.BY_DEFAULT
        && column.profile().filled() < table.rows()) {
      keys.put("on_null", "default");
    }
    // A flag's name can be alike and still mean the opposite.
    boolean isInverted =
        values.stream().anyMatch(value -> value.confidence() == Confidence.LIKELY)
            && target.content() == Content.FLAG;
    Confidence ofField = isInverted ? confidence.limitedBy(Confidence.LIKELY) : confidence;
    fields.add(
        new Suggestion.Field(
            target.name(),
            List.of(column.name()),
            ofField,
            score.reason() + (mayDiffer ? ", but they may differ in unit or sense" : ""),
            values.stream()
                .map(
                    value ->
                        value.confidence() == null
                            ? value
                            : new Suggestion.Value(
                                value.value(),
                                value.rows(),
                                value.to(),
                                value.confidence().limitedBy(ofField),
                                value.reason()))
                .toList(),
            keys));
    boolean identifies =
        target.isUnique()
            || target.content() == Content.EMAIL
            || table.label().filter(column::equals).isPresent();
    if (own == Confidence.SURE
        && identifies
        && ColumnScorer.overlap(column, target) > 0
        && column.profile().distinct() == column.profile().filled()) {
      matchBy.add(target.name());
    }
  }

  /** Returns the map, unless every value can go as it is. */
  private static List<Suggestion.Value> needed(
      List<Suggestion.Value> map, SourceTable.Source column, TargetTable.Target target) {
    boolean isPlainFlag =
        target.content() == Content.FLAG
            && target.column().type().intended() == ValueKind.BOOLEAN
            && ValueKind.ofStaged(column.profile().type()) != ValueKind.TEXT;
    return map.stream()
            .allMatch(
                value ->
                    value.confidence() == Confidence.SURE
                        && (value.value().equals(value.to())
                            || (isPlainFlag && !value.value().equals("-1"))))
        ? List.of()
        : map;
  }

  private boolean isFree(SourceTable.Source column) {
    return fields.stream().noneMatch(field -> field.from().contains(column.name()));
  }

  /** A number or a UUID that the destination replaces needs no place. */
  private boolean isReplacedKey(SourceTable.Source column) {
    return column.isKey()
        && !ColumnPairing.generated(match.target().table()).isEmpty()
        && ColumnPairing.isSurrogate(table.spec(), table.staged(), column.name());
  }

  private static Suggestion.Required required(TargetTable.Target target) {
    return new Suggestion.Required(
        target.name(),
        target.column().type().declared()
            + (target.parent() == null ? "" : ", refers to " + target.parent()),
        target.allowed() == null || target.allowed().isFlag()
            ? List.of()
            : List.copyOf(target.allowed().labels().keySet()));
  }
}
