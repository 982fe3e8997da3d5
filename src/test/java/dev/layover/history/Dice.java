package dev.layover.history;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/** Every choice of a history, from its seed. */
final class Dice {
  private final Random random;

  /** Numbers have one width, so that no tag is part of another: Layover takes that for an edit. */
  private int serial = 100;

  Dice(long seed) {
    // Random's first numbers are alike for seeds that are close.
    random = new Random(seed * 0x9E3779B97F4A7C15L);
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  boolean oneIn(int times) {
    return below(times) == 0;
  }

  <T> T of(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  <T> Optional<T> any(Stream<T> choices) {
    List<T> all = choices.toList();
    return all.isEmpty() ? Optional.empty() : Optional.of(of(all));
  }

  /** A number that the history has not used yet. */
  int next() {
    return ++serial;
  }

  /** A value for a text or an amount that nothing else in the history has. */
  String fresh(String author, String field) {
    return field.equals("amount")
        ? Integer.toString(100 * next() + below(100))
        : author + " " + next() + ".";
  }
}
