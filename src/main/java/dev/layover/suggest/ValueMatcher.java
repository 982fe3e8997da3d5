package dev.layover.suggest;

import static java.util.stream.Collectors.joining;

import dev.layover.profile.ColumnProfile;
import dev.layover.suggest.name.NameReader;
import dev.layover.suggest.name.Phrase;
import dev.layover.text.Names;
import dev.layover.value.Booleans;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Proposes what each of a column's values becomes among those that the destination allows. */
public final class ValueMatcher {
  private static final double SAME = 0.95;
  private static final double ALIKE = 0.8;
  private static final double INITIALS = 0.7;
  private static final double INITIAL = 0.6;
  private static final double FAINT = 0.4;
  private static final double MARGIN = 0.12;

  private static final Pattern SIGN = Pattern.compile("[+<>=#%*\\p{Sc}]|^-|-$|\\d+([.,]\\d+)*");

  private record Candidate(String to, double score, String reason) {}

  /** What is compared of a text. */
  private record Forms(String loose, String initials, List<String> signs, Phrase phrase) {}

  private final NameReader names;
  private final Map<String, Forms> forms = new HashMap<>();

  public ValueMatcher(NameReader names) {
    this.names = names;
  }

  /**
   * Returns a proposal for each value.
   *
   * @param labels what the source calls some of its codes
   * @param inverts whether a yes becomes a no
   */
  public List<Suggestion.Value> match(
      List<ColumnProfile.Value> values,
      Map<String, String> labels,
      AllowedValues allowed,
      boolean inverts) {
    if (allowed.isFlag()) {
      return values.stream().map(value -> flag(value, inverts)).toList();
    }
    List<List<Candidate>> ranked =
        values.stream()
            .map(
                value ->
                    allowed.labels().entrySet().stream()
                        .map(
                            choice ->
                                candidate(
                                    value.value(),
                                    labels.get(value.value()),
                                    choice.getKey(),
                                    choice.getValue()))
                        .filter(candidate -> candidate.score() >= FAINT)
                        .sorted(Comparator.comparingDouble(Candidate::score).reversed())
                        .limit(2)
                        .toList())
            .toList();
    // Initials say little one by one, and much when each value has a choice to itself.
    boolean fitsWhole =
        values.size() > 1
            && ranked.stream()
                .allMatch(
                    candidates -> standsOut(candidates) && candidates.get(0).score() >= INITIAL)
            && ranked.stream().map(candidates -> candidates.get(0).to()).distinct().count()
                == values.stream().map(value -> Names.loose(value.value())).distinct().count();
    return IntStream.range(0, values.size())
        .mapToObj(i -> proposal(values.get(i), ranked.get(i), fitsWhole))
        .toList();
  }

  /** Returns the share of the values that have a proposal, by how sure those are. */
  static double quality(List<Suggestion.Value> values) {
    return values.stream()
        .mapToDouble(
            value ->
                value.confidence() == Confidence.SURE
                    ? 1
                    : value.confidence() == Confidence.LIKELY ? 0.55 : 0)
        .average()
        .orElse(0);
  }

  private static Suggestion.Value proposal(
      ColumnProfile.Value value, List<Candidate> ranked, boolean fitsWhole) {
    if (ranked.isEmpty()) {
      return new Suggestion.Value(value.value(), value.rows(), null, null, "nothing is like it");
    }
    Candidate best = ranked.get(0);
    Confidence confidence =
        !standsOut(ranked) || best.score() < INITIAL
            ? Confidence.POSSIBLE
            : best.score() >= ALIKE || fitsWhole ? Confidence.SURE : Confidence.LIKELY;
    return new Suggestion.Value(value.value(), value.rows(), best.to(), confidence, best.reason());
  }

  private static boolean standsOut(List<Candidate> ranked) {
    return ranked.size() == 1
        || (ranked.size() > 1
            && (ranked.get(0).score() - ranked.get(1).score() >= MARGIN
                || (ranked.get(0).score() == 1 && ranked.get(1).score() < 1)));
  }

  private static Suggestion.Value flag(ColumnProfile.Value value, boolean inverts) {
    return Booleans.parse(value.value().replace("-1", "1"))
        .map(
            yes ->
                new Suggestion.Value(
                    value.value(),
                    value.rows(),
                    Boolean.toString(yes != inverts),
                    inverts ? Confidence.LIKELY : Confidence.SURE,
                    inverts ? "the names are opposites" : "yes or no"))
        .orElse(
            new Suggestion.Value(value.value(), value.rows(), null, null, "neither yes nor no"));
  }

  /** "O-" is not "O+", nor is "Not paid" "paid", however alike they are. */
  private Candidate candidate(String value, @Nullable String label, String to, String toLabel) {
    Candidate alike = likeness(value, label, to, toLabel);
    String text = label == null ? value : label;
    boolean isOpposite =
        alike.score() < SAME
            && alike.score() > 0
            && text.length() > 3
            && (phrase(text).isNegative() != phrase(toLabel).isNegative()
                || phrase(text).excludes(phrase(toLabel)));
    return isOpposite
        ? new Candidate(to, 0, "")
        : alike.score() == 1 || formsOf(text).signs().equals(formsOf(toLabel).signs())
            ? alike
            : new Candidate(to, Math.min(FAINT, alike.score()), "alike but for signs or numbers");
  }

  private Candidate likeness(String value, @Nullable String label, String to, String toLabel) {
    String text = label == null ? value : label;
    String loose = formsOf(text).loose();
    if (text.equals(toLabel) || (label == null && value.equals(to) && to.equals(toLabel))) {
      return new Candidate(to, 1, "the same");
    }
    if (!loose.isEmpty() && loose.equals(formsOf(toLabel).loose())) {
      return new Candidate(to, SAME, "the same but for case and punctuation");
    }
    String of = label == null ? "" : " as its label, " + label;
    String initials = formsOf(toLabel).initials();
    double byLetters =
        loose.isEmpty() || !StringUtils.isAlpha(loose)
            ? 0
            : loose.length() > 1 && loose.equals(initials)
                ? INITIALS
                : formsOf(toLabel).loose().startsWith(loose)
                    ? Math.min(INITIALS + 0.05, INITIAL + 0.05 * (loose.length() - 1))
                    : loose.length() == 1 && initials.contains(loose) ? FAINT : 0;
    double byWords =
        loose.length() < 2 ? 0 : Math.min(SAME - 0.05, phrase(text).likenessTo(phrase(toLabel)));
    return byWords > byLetters
        ? new Candidate(to, byWords, "much the same words" + of)
        : new Candidate(to, byLetters, "the same first letters" + of);
  }

  private Phrase phrase(String text) {
    return formsOf(text).phrase();
  }

  private Forms formsOf(String value) {
    return forms.computeIfAbsent(
        value,
        text ->
            new Forms(
                Names.loose(text),
                Stream.of(StringUtils.split(Names.snake(text), '_'))
                    .map(word -> word.substring(0, 1))
                    .collect(joining()),
                SIGN.matcher(text.strip()).results().map(MatchResult::group).toList(),
                names.read(text)));
  }
}
