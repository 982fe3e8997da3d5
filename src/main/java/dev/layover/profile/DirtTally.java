package dev.layover.profile;

import static java.util.Objects.requireNonNull;

import dev.layover.text.Messages;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Counts a column's dirty values by their problem, with a few examples of each. */
final class DirtTally {
  private static final int EXAMPLES = 3;

  private final Map<String, Long> rows = new LinkedHashMap<>();
  private final Map<String, NavigableSet<String>> examples = new HashMap<>();

  void add(String problem, String value, long count) {
    rows.merge(problem, count, Long::sum);
    NavigableSet<String> first = examples.computeIfAbsent(problem, same -> new TreeSet<>());
    if (first.size() < EXAMPLES || value.compareTo(first.last()) < 0) {
      first.add(value);
    }
    if (first.size() > EXAMPLES) {
      first.pollLast();
    }
  }

  /** Returns the problems, that with the most rows first. */
  List<ColumnProfile.Dirt> all() {
    return rows.entrySet().stream()
        .sorted(
            Map.Entry.<String, Long>comparingByValue()
                .reversed()
                .thenComparing(Map.Entry.comparingByKey()))
        .map(
            each ->
                new ColumnProfile.Dirt(
                    each.getKey(),
                    each.getValue(),
                    requireNonNull(examples.get(each.getKey())).stream()
                        .map(value -> Messages.brief(value, 80))
                        .distinct()
                        .toList()))
        .toList();
  }
}
