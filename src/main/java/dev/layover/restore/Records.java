package dev.layover.restore;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.connector.Table;
import dev.layover.text.Json;
import java.util.List;
import java.util.Map;

/** Compares records as a destination gives them. */
final class Records {
  private Records() {}

  /**
   * The fields of the first that the second has with another value. A column that was dropped or
   * added is none.
   */
  static List<String> differences(String earlier, String later) {
    if (earlier.equals(later)) {
      return List.of();
    }
    JsonNode now = Json.read(later);
    return Json.read(earlier).properties().stream()
        .filter(
            field -> now.has(field.getKey()) && !field.getValue().equals(now.get(field.getKey())))
        .map(Map.Entry::getKey)
        .toList();
  }

  /**
   * Whether a record could be the one that was written: beside its key, some value of that is still
   * there.
   */
  static boolean resembles(Table table, String written, String now) {
    List<String> changed = differences(written, now);
    List<String> telling =
        Json.read(written).properties().stream()
            .filter(field -> !field.getValue().isNull() && !table.key().contains(field.getKey()))
            .map(Map.Entry::getKey)
            .toList();
    return telling.isEmpty() || !changed.containsAll(telling);
  }
}
