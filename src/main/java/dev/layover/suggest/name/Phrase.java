package dev.layover.suggest.name;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A name as a list of words, each with the stems that it may mean and its weight in a comparison.
 */
public record Phrase(List<Word> words) {
  /**
   * One word.
   *
   * @param senses how well it matches each stem, from 0 to 1
   */
  public record Word(String stem, double weight, Map<String, Double> senses) {
    double likenessTo(Word other) {
      return Math.max(senses.getOrDefault(other.stem, 0.0), other.senses.getOrDefault(stem, 0.0));
    }
  }

  /** The stems of the few words that the code asks about. */
  private static final Map<String, String> STEMS = new ConcurrentHashMap<>();

  /** The weight that is left to a word which only repeats its table's name. */
  private static final double REPEATED = 0.12;

  /**
   * Returns how alike two names are, from 0 to 1: the share of their words that the other has too.
   */
  public double likenessTo(Phrase other) {
    double total = weight() + other.weight();
    return total == 0 ? 0 : (foundIn(other) + other.foundIn(this)) / total;
  }

  /** Returns a column's name in which the words of its table's name count for little. */
  public Phrase within(Phrase table) {
    return new Phrase(
        words.stream()
            .map(
                word ->
                    words.size() > 1
                            && table.words.stream().anyMatch(own -> own.likenessTo(word) >= 0.75)
                        ? new Word(word.stem(), Math.min(word.weight(), REPEATED), word.senses())
                        : word)
            .toList());
  }

  /** Returns whether a word of the name means one of these words, or nearly. */
  public boolean mentions(String... wanted) {
    return Stream.of(wanted)
        .map(word -> STEMS.computeIfAbsent(word, Vocabulary::stemOf))
        .anyMatch(
            stem -> words.stream().anyMatch(word -> word.senses().getOrDefault(stem, 0.0) >= 0.8));
  }

  /**
   * Returns whether a yes under this name is a no under its plain counterpart, as with "inactive"
   * and "no mail".
   */
  public boolean isNegative() {
    return IntStream.range(0, words.size())
        .anyMatch(
            i -> {
              String stem = words.get(i).stem();
              return Vocabulary.SHIPPED.meansInactive(stem)
                  || stem.matches("not|non|dont|never")
                  || (stem.equals("number") && i == 0 && words.size() > 1)
                  || (stem.equals("out") && i > 0 && words.get(i - 1).stem().equals("opt"));
            });
  }

  /**
   * Returns whether two names rule each other out, as "minutes" and "hours" or "net" and "gross"
   * do.
   */
  public boolean excludes(Phrase other) {
    return Vocabulary.SHIPPED.exclude(stems(), other.stems());
  }

  private Set<String> stems() {
    return words.stream().map(Word::stem).collect(Collectors.toSet());
  }

  private double weight() {
    double sum = 0;
    for (Word word : words) {
      sum += word.weight();
    }
    return sum;
  }

  private double foundIn(Phrase other) {
    double sum = 0;
    for (Word word : words) {
      double best = 0;
      for (Word candidate : other.words) {
        best = Math.max(best, word.likenessTo(candidate));
      }
      sum += word.weight() * best;
    }
    return sum;
  }
}
