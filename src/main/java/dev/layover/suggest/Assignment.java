package dev.layover.suggest;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Pairs the rows of a table of scores with its columns, the best score first, each at most once.
 */
final class Assignment {
  /**
   * One pair.
   *
   * @param margin how far its score is above that of any rival for either side, other than rivals
   *     that have a better pair of their own
   */
  record Pair(int row, int column, double score, double margin) {}

  private Assignment() {}

  /**
   * Returns the pairs among these candidates, whose margins are ignored, that score at least so
   * much.
   */
  static List<Pair> of(List<Pair> candidates, double least) {
    List<Pair> ranked =
        candidates.stream()
            .filter(pair -> pair.score() > 0)
            .sorted(Comparator.comparingDouble(Pair::score).reversed())
            .toList();
    Map<Integer, Pair> byRow = new LinkedHashMap<>();
    Map<Integer, Pair> byColumn = new HashMap<>();
    Map<Pair, Double> rivals = new HashMap<>();
    for (Pair pair : ranked) {
      Pair ofRow = byRow.get(pair.row());
      Pair ofColumn = byColumn.get(pair.column());
      if (ofRow == null && ofColumn == null && pair.score() >= least) {
        byRow.put(pair.row(), pair);
        byColumn.put(pair.column(), pair);
      }
    }
    for (Pair pair : ranked) {
      Pair ofRow = byRow.get(pair.row());
      Pair ofColumn = byColumn.get(pair.column());
      if (!pair.equals(ofRow)) {
        addRival(rivals, ofRow, pair, ofColumn);
        addRival(rivals, ofColumn, pair, ofRow);
      }
    }
    return byRow.values().stream()
        .map(
            pair ->
                new Pair(
                    pair.row(),
                    pair.column(),
                    pair.score(),
                    pair.score() - rivals.getOrDefault(pair, 0.0)))
        .toList();
  }

  /** {@code alternative} is the pair that the rival's other side has got instead, if any. */
  private static void addRival(
      Map<Pair, Double> rivals, @Nullable Pair chosen, Pair rival, @Nullable Pair alternative) {
    if (chosen != null && (alternative == null || alternative.score() < rival.score() + 0.1)) {
      rivals.merge(chosen, rival.score(), Math::max);
    }
  }
}
