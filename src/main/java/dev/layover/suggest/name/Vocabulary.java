package dev.layover.suggest.name;

import dev.layover.text.Resources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/**
 * The abbreviations and synonyms of {@code suggest/vocabulary.txt}. Its words are kept as stems.
 */
final class Vocabulary {
  static final Vocabulary SHIPPED = new Vocabulary(Resources.read("suggest/vocabulary.txt"));

  private static final String NO_WORD = "-";
  private static final double SYNONYM = 0.85;
  private static final double RELATED = 0.55;

  private final Map<String, List<String>> abbreviations = new HashMap<>();
  private final Map<String, Map<String, Double>> likeness = new HashMap<>();
  private final Set<String> opposites = new HashSet<>();
  private final List<Set<String>> alternatives = new ArrayList<>();
  private final Set<String> words = new HashSet<>();

  private Vocabulary(String text) {
    for (String line :
        text.lines().filter(line -> !line.isBlank() && !line.startsWith("#")).toList()) {
      List<String> all = List.of(StringUtils.split(StringUtils.stripStart(line, "~!|")));
      int equals = all.indexOf("=");
      List<String> meant = all.subList(equals + 1, all.size());
      meant.stream().filter(word -> !word.equals(NO_WORD)).forEach(words::add);
      List<String> stems = meant.stream().map(Vocabulary::stemOf).toList();
      if (equals >= 0) {
        all.subList(0, equals).forEach(word -> abbreviations.put(word, stems));
      } else if (line.startsWith("|")) {
        alternatives.add(Set.copyOf(stems));
      } else if (line.startsWith("!")) {
        opposites.addAll(stems);
      } else {
        stems.forEach(
            one ->
                stems.forEach(
                    other ->
                        likeness
                            .computeIfAbsent(one, same -> new HashMap<>())
                            .merge(other, line.startsWith("~") ? RELATED : SYNONYM, Math::max)));
      }
    }
  }

  /**
   * Returns a word without the endings of plurals and verbs, so that "closed" and "closing" are
   * equal.
   */
  static String stemOf(String word) {
    String singular =
        word.length() <= 3
            ? word
            : word.replaceFirst("ies$", "y").replaceFirst("(?<=ss|x|ch|sh|tus)es$|(?<![su])s$", "");
    return singular.length() <= 4
        ? singular
        : singular.replaceFirst("(?<=...)(ed|ing|e)$", "").replaceFirst("(?<=^...)$", "e");
  }

  /** Returns the stems that an abbreviation stands for, or empty for any other word. */
  Optional<List<String>> expansionOf(String word) {
    return Optional.ofNullable(abbreviations.get(word));
  }

  /** Returns the stems that are like one, each with how much, from 0 to 1. */
  Map<String, Double> likenessOf(String stem) {
    return likeness.getOrDefault(stem, Map.of());
  }

  /**
   * Returns whether two names, as stems, take different ones of some alternatives, such as units.
   */
  boolean exclude(Set<String> one, Set<String> other) {
    return alternatives.stream()
        .anyMatch(
            set -> {
              List<String> first = one.stream().filter(set::contains).toList();
              List<String> second = other.stream().filter(set::contains).toList();
              return Collections.disjoint(first, second)
                  && (set.contains(NO_WORD)
                      ? !first.isEmpty() || !second.isEmpty()
                      : !first.isEmpty() && !second.isEmpty());
            });
  }

  boolean meansInactive(String stem) {
    return opposites.contains(stem);
  }

  /** Returns the whole words, as they are spelt. */
  Set<String> words() {
    return words;
  }
}
