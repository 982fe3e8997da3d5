package dev.layover.connector;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/** Finds the bad items of a list by trying ever smaller pieces of it, in order. */
public final class Halving<T> {
  private final ToIntFunction<T> knot;
  private final Consumer<List<T>> attempt;
  private final BiConsumer<List<T>, Rejection> rejected;

  /**
   * Describes the work.
   *
   * @param knot neighbours that share a number other than 0 are never parted
   * @param attempt does a piece, or throws a {@link RejectedException} and leaves no trace of it
   * @param rejected is given each piece that failed and cannot be split
   */
  public Halving(
      ToIntFunction<T> knot, Consumer<List<T>> attempt, BiConsumer<List<T>, Rejection> rejected) {
    this.knot = knot;
    this.attempt = attempt;
    this.rejected = rejected;
  }

  public void run(List<T> items) {
    if (items.isEmpty()) {
      return;
    }
    try {
      attempt.accept(items);
    } catch (RejectedException e) {
      int suspect = e.suspect();
      if (suspect >= 0
          && suspect < items.size()
          && items.size() > 1
          && knot.applyAsInt(items.get(suspect)) == 0) {
        run(items.subList(0, suspect));
        run(items.subList(suspect, suspect + 1));
        List<T> rest = items.subList(suspect + 1, items.size());
        runSplit(rest, cut(rest));
      } else if (cut(items) > 0) {
        runSplit(items, cut(items));
      } else {
        rejected.accept(items, e.rejection());
      }
    }
  }

  private void runSplit(List<T> items, int cut) {
    run(items.subList(0, cut));
    run(items.subList(cut, items.size()));
  }

  /** The place nearest the middle that parts no knot; 0 if there is none. */
  private int cut(List<T> items) {
    int middle = items.size() / 2;
    for (int distance = 0; distance <= middle; distance++) {
      for (int cut : new int[] {middle - distance, middle + distance}) {
        if (cut > 0 && cut < items.size()) {
          int after = knot.applyAsInt(items.get(cut));
          if (after == 0 || after != knot.applyAsInt(items.get(cut - 1))) {
            return cut;
          }
        }
      }
    }
    return 0;
  }
}
