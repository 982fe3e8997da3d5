package dev.layover.connector.http.rest.table;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The ids of the records that this command has created in one table, up to a limit. Thread-safe.
 */
public final class NewIds {
  private static final int MAX_REMEMBERED = 200_000;

  /** For each id, the tables that have written under its record. */
  private final Map<String, List<String>> writers = new HashMap<>();

  public synchronized void add(String id) {
    if (writers.size() < MAX_REMEMBERED) {
      writers.put(id, List.of());
    }
  }

  /** Returns whether the record is new, and this is the first time that the child table asks. */
  public synchronized boolean isFirstUse(String id, String childTable) {
    List<String> earlier = writers.get(id);
    if (earlier == null || earlier.contains(childTable)) {
      return false;
    }
    writers.put(id, Stream.concat(earlier.stream(), Stream.of(childTable)).toList());
    return true;
  }
}
