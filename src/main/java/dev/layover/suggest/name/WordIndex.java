package dev.layover.suggest.name;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Finds the items whose names share words with some others, so that not every pair need be
 * compared.
 */
public final class WordIndex<T> {
  private final List<T> items = new ArrayList<>();
  private final IdentityHashMap<T, Integer> positions = new IdentityHashMap<>();
  private final Map<String, Map<Integer, Double>> byStem = new HashMap<>();

  /** Adds one of an item's names, with how much it counts. */
  public void add(T item, Phrase name, double weight) {
    int position =
        positions.computeIfAbsent(
            item,
            same -> {
              items.add(item);
              return items.size() - 1;
            });
    name.words()
        .forEach(
            word ->
                byStem
                    .computeIfAbsent(word.stem(), stem -> new HashMap<>())
                    .merge(position, weight * word.weight(), Math::max));
  }

  /**
   * Returns the items that share most with these names, each given with its weight. A rare word
   * counts for more.
   */
  public List<T> nearest(Map<Phrase, Double> names, int most) {
    double[] scores = new double[items.size()];
    names.forEach(
        (name, weight) ->
            name.words()
                .forEach(
                    word ->
                        word.senses()
                            .forEach(
                                (stem, likeness) -> {
                                  Map<Integer, Double> having = byStem.getOrDefault(stem, Map.of());
                                  double worth =
                                      weight
                                          * word.weight()
                                          * likeness
                                          * Math.log(
                                              1
                                                  + (double) items.size()
                                                      / Math.max(1, having.size()));
                                  having.forEach(
                                      (position, own) -> scores[position] += worth * own);
                                })));
    return IntStream.range(0, scores.length)
        .filter(i -> scores[i] > 0)
        .boxed()
        .sorted(Comparator.comparingDouble(i -> -scores[i]))
        .limit(most)
        .map(items::get)
        .toList();
  }
}
