package dev.layover.suggest;

import static java.util.Objects.requireNonNullElse;

import dev.layover.mapping.column.ReferenceName;
import dev.layover.profile.ColumnProfile;
import dev.layover.profile.Content;
import dev.layover.text.Names;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Scores how well a staged column suits a target column, from 0 to a little over 1. */
final class ColumnScorer {
  /** The most values for which a map is proposed. */
  private static final int MOST_MAPPED = 40;

  /**
   * The evidence for one pair of columns.
   *
   * @param parent the staged table that the column would refer to; null unless the target is a
   *     reference
   * @param values what each value would become; empty if there is no list to map to
   */
  record Score(
      double value, String reason, @Nullable SourceTable parent, List<Suggestion.Value> values) {
    static final Score NONE = new Score(0, "", null, List.of());
  }

  private final SourceLinks links;
  private final ValueMatcher values;
  private final Map<String, String> looseNames = new HashMap<>();

  ColumnScorer(SourceLinks links, ValueMatcher values) {
    this.links = links;
    this.values = values;
  }

  /** {@code parents} gives the staged tables that are taken to fill a target table. */
  Score score(
      SourceTable table,
      SourceTable.Source column,
      TargetTable.Target target,
      Function<String, List<SourceTable>> parents) {
    List<SourceTable> filling =
        target.parent() == null ? List.of() : parents.apply(target.parent());
    if (!filling.isEmpty()) {
      return filling.stream()
          .map(parent -> asReference(table, column, target, parent))
          .max(Comparator.comparingDouble(Score::value))
          .orElseThrow();
    }
    Optional<SourceTable> parent =
        links
            .of(table, column)
            .filter(link -> link.confidence().isAtLeast(Confidence.SURE))
            .map(links::parentOf);
    double name =
        Math.max(
            nameLikeness(column, target),
            parent.map(other -> 0.9 * other.phrase().likenessTo(target.phrase())).orElse(0.0));
    if (parent.filter(other -> other.label().isEmpty()).isPresent()) {
      return new Score(0.2 * name, "names alike", null, List.of());
    }
    if (target.allowed() != null) {
      return asChoice(table, column, target, target.allowed(), name);
    }
    if (target.parent() != null) {
      return Score.NONE;
    }
    return column.isKey()
        ? asKey(column, target, name)
        : asValue(column, parent.isPresent() ? Content.TEXT : column.content(), target, name);
  }

  private Score asReference(
      SourceTable table, SourceTable.Source column, TargetTable.Target target, SourceTable parent) {
    Optional<SourceLinks.Link> link =
        links.of(table, column).filter(known -> known.parent().equals(parent.name()));
    double name =
        Math.max(
            column.whole().likenessTo(target.phrase()),
            column.phrase().likenessTo(target.phrase()));
    String reason = "both refer to " + parent.name();
    if (link.filter(known -> known.confidence().isAtLeast(Confidence.SURE)).isPresent()) {
      return new Score(0.8 + 0.45 * name, reason, parent, List.of());
    }
    boolean areRoles =
        column.whole().mentions("by", "owner", "author", "user", "supervisor", "requester", "who")
            && parent.columns().stream().anyMatch(own -> own.phrase().mentions("name"));
    double named =
        Math.max(Math.max(name, 0.9 * SourceLinks.namesParent(column, parent)), areRoles ? 0.4 : 0);
    boolean isDistinctive = SourceLinks.isDistinctive(column);
    if (!links.isOpen(table, column)
        || (named < 0.25 && !isDistinctive && !new ReferenceName(column.name()).saysKey())
        || !links.fits(table, column, parent)) {
      return Score.NONE;
    }
    return new Score(
        (isDistinctive ? 0.55 : 0.3) + 0.55 * named + 0.1 * name,
        "its values are keys of " + parent.name() + (named >= 0.5 ? ", and names alike" : ""),
        parent,
        List.of());
  }

  private Score asChoice(
      SourceTable table,
      SourceTable.Source column,
      TargetTable.Target target,
      AllowedValues allowed,
      double name) {
    ColumnProfile profile = column.profile();
    boolean isFlag =
        column.content() == Content.FLAG
            || (profile.distinct() == 1 && "1".equals(profile.least()));
    boolean isList =
        profile.listsAllValues()
            && profile.distinct() <= MOST_MAPPED
            && !column.isKey()
            && Set.of(
                    Content.FLAG,
                    Content.PICK_LIST,
                    Content.TEXT,
                    Content.WHOLE_NUMBER,
                    Content.EMPTY)
                .contains(column.content());
    if (!isList) {
      return new Score(0.3 * name, "names alike", null, List.of());
    }
    List<Suggestion.Value> map =
        values.match(
            profile.commonest(),
            links.labelsOf(table, column),
            allowed,
            column.whole().isNegative() != target.phrase().isNegative());
    if (allowed.isFlag()) {
      return new Score(
          isFlag ? 0.15 + 0.85 * name : 0.4 * name,
          reasonOf(name, isFlag ? "both are yes or no" : ""),
          null,
          map);
    }
    double quality = ValueMatcher.quality(map) * (profile.distinct() == 1 ? 0.6 : 1);
    double fit =
        isFlag ? 0.5 : requireNonNullElse(profile.longest(), 0L) > 30 && quality == 0 ? 0.4 : 1;
    return new Score(
        fit * (0.08 + 0.7 * name + 0.6 * quality),
        reasonOf(name, quality >= 0.4 ? "its values are like the allowed ones" : ""),
        null,
        map);
  }

  /** A key is sent only to a column that keeps old keys, or if it is a code that people know. */
  private static Score asKey(SourceTable.Source column, TargetTable.Target target, double name) {
    boolean takesCodes =
        target.phrase().mentions("number", "code", "reference", "id", "sku")
            && fitness(column.content(), target.content()) > 0.5;
    if (takesCodes && target.phrase().mentions("legacy")) {
      return new Score(0.85, "it keeps the old key", null, List.of());
    }
    boolean isCode = column.content() != Content.WHOLE_NUMBER && column.content() != Content.UUID;
    boolean mayBeCode =
        isCode || (!column.whole().mentions("id", "key") && SourceLinks.isDistinctive(column));
    double score =
        (isCode ? 0.8 : mayBeCode ? 0.55 : 0.2) * name * fitness(column.content(), target.content())
            + (takesCodes && target.isUnique() && mayBeCode ? 0.3 : 0)
            + 0.6 * overlap(column, target);
    return new Score(
        score,
        reasonOf(name, takesCodes && target.isUnique() ? "both identify the record" : ""),
        null,
        List.of());
  }

  private static Score asValue(
      SourceTable.Source column, Content content, TargetTable.Target target, double name) {
    double overlap = overlap(column, target);
    boolean isSame =
        content == target.content() || (content.isNumber() && target.content().isNumber());
    double kind =
        !isSame
            ? 0
            : content == Content.EMAIL
                ? 0.5
                : content == Content.PHONE
                    ? 0.3
                    : content == Content.DATE ? 0.15 : content == Content.TEXT ? 0 : 0.08;
    boolean areCodes =
        target.isUnique()
            && content == Content.TEXT
            && column.profile().distinct() == column.profile().filled()
            && name > 0.3;
    boolean isTooLong =
        requireNonNullElse(column.profile().longest(), 0L) > 2L * target.column().type().length();
    double score =
        (kind + (1 - kind / 2) * name * fitness(content, target.content()) + (areCodes ? 0.12 : 0))
                * (isTooLong ? 0.6 : 1)
            + 0.6 * overlap;
    return new Score(
        score,
        reasonOf(
            name,
            overlap >= 0.3
                ? "the destination's records have its values"
                : kind > 0 ? "both hold " + content.words() : ""),
        null,
        List.of());
  }

  private double nameLikeness(SourceTable.Source column, TargetTable.Target target) {
    return looseNames
            .computeIfAbsent(column.name(), Names::loose)
            .equals(looseNames.computeIfAbsent(target.name(), Names::loose))
        ? 1.05
        : column.phrase().likenessTo(target.phrase());
  }

  /** Returns how well values of one kind go into a column of another, from 0 to 1. */
  private static double fitness(Content from, Content to) {
    if (from == to
        || (from == Content.WHOLE_NUMBER && to == Content.NUMBER)
        || (from == Content.PICK_LIST && to == Content.TEXT)) {
      return 1;
    }
    if (from == Content.EMPTY
        || to == Content.OTHER
        || (from == Content.NUMBER && to == Content.WHOLE_NUMBER)) {
      return 0.85;
    }
    return switch (to) {
      case TEXT ->
          from == Content.DATE
                  || from == Content.FLAG
                  || from == Content.NUMBER
                  || from == Content.BYTES
              ? 0.4
              : from == Content.EMAIL || from == Content.PHONE ? 0.7 : 0.9;
      case PHONE -> from == Content.TEXT || from == Content.WHOLE_NUMBER ? 0.9 : 0.2;
      case EMAIL -> from == Content.TEXT ? 0.6 : 0.1;
      case NUMBER, WHOLE_NUMBER -> from == Content.FLAG ? 0.8 : 0.15;
      case DATE -> from == Content.TIME ? 0.5 : 0.2;
      default -> 0.3;
    };
  }

  /**
   * Returns the share of a column's values that the target's records have too, of as many as could
   * be.
   */
  static double overlap(SourceTable.Source column, TargetTable.Target target) {
    List<ColumnProfile.Value> values = column.profile().commonest();
    if (target.held().size() < 2
        || values.size() < 2
        || !Set.of(Content.TEXT, Content.EMAIL, Content.PHONE, Content.PICK_LIST)
            .contains(column.content())) {
      return 0;
    }
    long shared =
        values.stream()
            .filter(value -> target.held().contains(value.value().strip().toLowerCase(Locale.ROOT)))
            .count();
    return Math.min(1, (double) shared / Math.min(values.size(), target.held().size()));
  }

  private static String reasonOf(double name, String other) {
    String byName =
        name >= 1
            ? "the same name"
            : name >= 0.7 ? "names alike" : name >= 0.3 ? "names partly alike" : "";
    return byName.isEmpty() || other.isEmpty() ? byName + other : byName + ", and " + other;
  }
}
