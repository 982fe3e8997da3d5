package dev.layover.history;

import java.util.Map;
import java.util.TreeMap;

/** Counts what the histories came to check, so that they cannot pass by checking nothing. */
final class Tally {
  private final Map<String, Integer> counts = new TreeMap<>();

  synchronized void add(String event) {
    counts.merge(event, 1, Integer::sum);
  }

  synchronized int of(String event) {
    return counts.getOrDefault(event, 0);
  }

  @Override
  public synchronized String toString() {
    return counts.toString();
  }
}
