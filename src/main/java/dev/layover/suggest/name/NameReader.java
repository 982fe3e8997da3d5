package dev.layover.suggest.name;

import dev.layover.text.Names;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Turns names into {@link Phrase}s. It drops the prefixes that a schema puts on all its names,
 * splits words that are run together, and expands abbreviations. The words that it knows are those
 * of the vocabulary and of the destination's names.
 */
public final class NameReader {
  private static final Pattern BETWEEN_WORDS =
      Pattern.compile("[\\W_&&[^\\p{L}]]+|(?<=\\d)(?=\\p{L})|(?<=\\p{L})(?=\\d)");
  private static final Pattern TABLE_AFFIX =
      Pattern.compile(
          "^_?(tbl_?|tlkp_?|(t|tb|tab|lk|lkp|lu|ref|dim|mst|dbo)_)|_(tbl|table|master|mst|hdr|header|list|lookup|lkp|lu)$|(?<=...)(mast|mstr|mst|hdr|file)$");
  private static final Pattern TYPE_PREFIX =
      Pattern.compile(
          "[a-z]|str|sz|txt|mem|chr|vch|int|lng|byt|num|dbl|sng|dec|cur|mny|flt|bln|bit|bol|ysn|dt|dte|dtm|dat|fld|fk|pk");

  /** Words that say what kind of value a column has, or only join other words. */
  private static final Map<String, Double> LIGHT_WORDS =
      Stream.of(
              Stream.of(
                      "is", "has", "at", "on", "of", "the", "flag", "id", "fk", "key", "for", "in")
                  .map(word -> Map.entry(word, 0.1)),
              Stream.of("date", "time", "by", "to", "1", "default", "text", "line")
                  .map(word -> Map.entry(word, 0.3)),
              Stream.of("number", "code", "amount", "name", "user")
                  .map(word -> Map.entry(word, 0.6)))
          .flatMap(part -> part)
          .collect(Collectors.toMap(each -> Vocabulary.stemOf(each.getKey()), Map.Entry::getValue));

  private static final double PREFIX = 0.85;
  private static final double CONSONANTS = 0.8;
  private static final double TWO_LETTERS = 0.5;

  /**
   * The share of a table's columns, or of a schema's tables, that must have a prefix for it to be
   * dropped.
   */
  private static final double MOST = 0.7;

  private final Vocabulary vocabulary = Vocabulary.SHIPPED;
  private final NavigableSet<String> known = new TreeSet<>(vocabulary.words());
  private final Set<String> knownStems = new HashSet<>();
  private final Map<String, List<Phrase.Word>> wordsByToken = new HashMap<>();

  /** Learns the words of the destination's names, which are taken to be spelt out. */
  public NameReader(Collection<String> destinationNames) {
    destinationNames.stream()
        .flatMap(NameReader::tokens)
        .filter(token -> token.length() > 2 && vocabulary.expansionOf(token).isEmpty())
        .forEach(known::add);
    known.addAll(LIGHT_WORDS.keySet());
    known.forEach(word -> knownStems.add(Vocabulary.stemOf(word)));
  }

  public Phrase read(String name) {
    return new Phrase(
        tokens(name)
            .flatMap(token -> wordsByToken.computeIfAbsent(token, this::wordsOf).stream())
            .toList());
  }

  /** Reads the names of one schema's tables. */
  public Map<String, Phrase> tables(Collection<String> names) {
    Map<String, String> plain = new LinkedHashMap<>();
    withoutCommonPrefix(names, false)
        .forEach(
            (name, rest) -> {
              String bare = known.contains(rest) ? rest : TABLE_AFFIX.matcher(rest).replaceAll("");
              plain.put(name, bare.isEmpty() ? rest : bare);
            });
    return phrases(plain);
  }

  /** Reads the names of one table's columns. */
  public Map<String, Phrase> columns(Collection<String> names) {
    return phrases(withoutCommonPrefix(names, true));
  }

  private Map<String, Phrase> phrases(Map<String, String> plainNames) {
    Map<String, Phrase> phrases = new LinkedHashMap<>();
    plainNames.forEach((name, plain) -> phrases.put(name, read(plain)));
    return phrases;
  }

  private Map<String, String> withoutCommonPrefix(Collection<String> names, boolean mayGiveTypes) {
    Map<String, String> rests = new LinkedHashMap<>();
    names.forEach(name -> rests.put(name, Names.snake(name)));
    Function<String, String> head =
        name -> name.contains("_") ? StringUtils.substringBefore(name, "_") : "";
    List<Function<String, String>> prefixes =
        List.of(
            name -> mayGiveTypes && TYPE_PREFIX.matcher(head.apply(name)).matches() ? "*" : "",
            head,
            name ->
                name.length() > 4
                        && !name.contains("_")
                        && !knownStems.contains(Vocabulary.stemOf(name))
                    ? name.substring(0, 3)
                    : "",
            name ->
                name.length() > 3
                        && !name.contains("_")
                        && !knownStems.contains(Vocabulary.stemOf(name))
                    ? name.substring(0, 2)
                    : "");
    for (Function<String, String> prefixOf : prefixes) {
      Map<String, Long> uses =
          rests.values().stream()
              .map(prefixOf)
              .collect(Collectors.groupingBy(prefix -> prefix, Collectors.counting()));
      rests.replaceAll(
          (name, rest) -> {
            String prefix = prefixOf.apply(rest);
            boolean isCommon =
                !prefix.isEmpty()
                    && uses.getOrDefault(prefix, 0L) >= Math.max(2, MOST * names.size());
            return !isCommon
                ? rest
                : rest.contains("_")
                    ? StringUtils.substringAfter(rest, "_")
                    : rest.substring(prefix.length());
          });
    }
    return rests;
  }

  private static Stream<String> tokens(String name) {
    return BETWEEN_WORDS.splitAsStream(Names.snake(name)).filter(token -> !token.isEmpty());
  }

  private List<Phrase.Word> wordsOf(String token) {
    List<String> pieces =
        isKnown(token) || abbreviated(token).findAny().isPresent()
            ? List.of(token)
            : split(token, 3).orElse(List.of(token));
    return pieces.stream()
        .flatMap(
            piece ->
                vocabulary
                    .expansionOf(piece)
                    .map(
                        stems ->
                            stems.stream()
                                .map(stem -> word(stem, stems.size() == 1 ? piece : null)))
                    .orElseGet(
                        () ->
                            Stream.of(
                                word(Vocabulary.stemOf(piece), isKnown(piece) ? null : piece))))
        .toList();
  }

  /**
   * {@code shortened} is the word as it is spelt if it may abbreviate others, and otherwise null.
   */
  private Phrase.Word word(String stem, @Nullable String shortened) {
    Map<String, Double> meanings = new HashMap<>(Map.of(stem, 1.0));
    if (shortened != null) {
      // An abbreviation that the vocabulary has seldom means anything else.
      double trust = vocabulary.expansionOf(shortened).isPresent() ? 0.8 : 1;
      abbreviated(shortened)
          .forEach(
              whole ->
                  meanings.merge(
                      Vocabulary.stemOf(whole),
                      trust
                          * (shortened.length() == 2
                              ? TWO_LETTERS
                              : whole.startsWith(shortened) ? PREFIX : CONSONANTS),
                      Math::max));
    }
    Map<String, Double> senses = new HashMap<>(meanings);
    // A synonym of what a word may abbreviate is a guess upon a guess.
    meanings.forEach(
        (meaning, weight) ->
            vocabulary
                .likenessOf(meaning)
                .forEach(
                    (other, likeness) ->
                        senses.merge(other, weight * weight * likeness, Math::max)));
    if (vocabulary.meansInactive(stem)) {
      Stream.of("active", "enabled")
          .forEach(opposite -> senses.put(Vocabulary.stemOf(opposite), 0.7));
    }
    return new Phrase.Word(stem, LIGHT_WORDS.getOrDefault(stem, 1.0), senses);
  }

  /** Returns the known words that a token starts, or whose letters it keeps in their order. */
  private Stream<String> abbreviated(String token) {
    if (token.length() < 2 || !StringUtils.isAlpha(token)) {
      return Stream.empty();
    }
    boolean dropsVowels =
        token.substring(1).replaceAll("[^aeiou]", "").length() <= token.length() / 4;
    Pattern letters = Pattern.compile(String.join(".{0,3}", token.split("", 0)) + ".*");
    String first = token.substring(0, 1);
    return known.subSet(first, first + Character.MAX_VALUE).stream()
        .filter(
            word ->
                word.length() > token.length()
                    && (word.startsWith(token)
                        || (dropsVowels && letters.matcher(word).matches())));
  }

  /**
   * Splits a token into at most this many known or shortened words, as many known ones as can be.
   */
  private Optional<List<String>> split(String token, int most) {
    List<List<String>> splits = new ArrayList<>();
    for (int at = 2; most > 1 && at <= token.length() - 2; at++) {
      String head = token.substring(0, at);
      String rest = token.substring(at);
      if (costOf(head) < Double.POSITIVE_INFINITY) {
        splits.add(List.of(head, rest));
        split(rest, most - 1)
            .ifPresent(tail -> splits.add(Stream.concat(Stream.of(head), tail.stream()).toList()));
      }
    }
    ToDoubleFunction<List<String>> cost = pieces -> pieces.stream().mapToDouble(this::costOf).sum();
    return splits.stream()
        .filter(pieces -> cost.applyAsDouble(pieces) <= token.length() * 0.55)
        .min(Comparator.comparingDouble(cost));
  }

  private double costOf(String piece) {
    if (isKnown(piece)) {
      return piece.length() == 2 ? 1.2 : 1;
    }
    return piece.length() > 2 && abbreviated(piece).findAny().isPresent()
        ? 1.6
        : piece.length() == 2 ? 2.4 : piece.length() <= 6 ? 3 : Double.POSITIVE_INFINITY;
  }

  private boolean isKnown(String token) {
    return vocabulary.expansionOf(token).isPresent()
        || knownStems.contains(Vocabulary.stemOf(token));
  }
}
