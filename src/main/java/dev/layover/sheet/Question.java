package dev.layover.sheet;

import static java.util.Objects.requireNonNull;

import dev.layover.staging.table.RowFingerprints;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * What one row of a workbook asks. It is stored in staging as JSON, and the row shows only its
 * {@link #ref}, so the row may be moved anywhere.
 *
 * @param kind the {@link SheetKind}'s name
 * @param label the row's cell under {@link Questionnaire#ABOUT}
 * @param row the key of the staged row, if it is about one
 * @param facts whatever else its kind needs to use the answer
 */
record Question(
    String kind, String table, String label, Map<String, String> row, Map<String, String> facts) {
  /** The fact of a question about a row that has its {@link RowFingerprints fingerprint}. */
  static final String FINGERPRINT = "fingerprint";

  /**
   * Returns a short text that is the same whenever the same is asked. The letter keeps it from
   * looking like a number.
   */
  String ref() {
    return "Q"
        + Digest.of(
                Json.write(List.of(kind, table, label, new TreeMap<>(row), new TreeMap<>(facts))))
            .substring(0, 12)
            .toUpperCase(Locale.ROOT);
  }

  /** Returns the facts whose names start with a prefix, by the rest of their names. */
  Map<String, String> factsUnder(String prefix) {
    Map<String, String> found = new TreeMap<>();
    facts.keySet().stream()
        .filter(name -> name.startsWith(prefix))
        .forEach(name -> found.put(name.substring(prefix.length()), fact(name)));
    return found;
  }

  String fact(String name) {
    return requireNonNull(facts.get(name), name);
  }
}
