package dev.layover.restore;

import dev.layover.postgres.CopyText;
import dev.layover.postgres.Sql;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.Translation;
import dev.layover.staging.StagedTable;
import dev.layover.text.Digest;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a row's fields were when it was last sent: each one's value, and for a reference or SQL
 * field what that was made from. Edits are found by comparing with it. A long value is kept as its
 * digest.
 */
final class Baseline {
  private static final int LONGEST = 1_024;

  private final int size;
  private final @Nullable String[] line;
  private final BitSet known = new BitSet();

  private Baseline(int size) {
    this.size = size;
    line = new String[2 * size];
  }

  /** The row as it is now. */
  static Baseline now(PlannedRow row, Translation translation) {
    Baseline baseline = new Baseline(row.mapping().fields().size());
    for (int field = 0; field < baseline.size; field++) {
      baseline.take(row, translation, field);
    }
    return baseline;
  }

  /** Reads a row's baseline, which may have been written under a mapping with other fields. */
  static Baseline of(PlannedRow row, Map<String, List<String>> fieldsByMapping) {
    List<String> names = row.plan().heading().fields();
    Baseline baseline = new Baseline(names.size());
    List<String> then = fieldsByMapping.get(row.baselineMapping());
    String text = row.baselineLine();
    if (then != null && text != null) {
      @Nullable String[] stored = CopyText.decode(text, 2 * then.size());
      boolean same = then.equals(names);
      for (int field = 0; field < names.size(); field++) {
        int at = same ? field : then.indexOf(names.get(field));
        if (at >= 0) {
          baseline.line[field] = stored[at];
          baseline.line[names.size() + field] = stored[then.size() + at];
          baseline.known.set(field);
        }
      }
    }
    return baseline;
  }

  /** The fields of every mapping that a table's rows were written under. */
  static Map<String, List<String>> mappingsOf(Sql sql, StagedTable table) {
    Map<String, List<String>> fields = new HashMap<>();
    sql.list(
            "select distinct mapping, fields from layover.journal where table_id = ?",
            row -> Map.entry(row.getString("mapping"), Sql.strings(row, "fields")),
            table.id())
        .forEach(entry -> fields.put(entry.getKey(), entry.getValue()));
    return fields;
  }

  /**
   * Takes a field as sent. A deferred reference counts as null, so that it shows as still to be
   * sent.
   */
  void take(PlannedRow row, Translation translation, int field) {
    line[field] = brief(translation.value(field));
    line[size + field] = translation.isDeferred(field) ? null : brief(row.input(field));
    known.set(field);
  }

  /** Whether the field was a reference that went as null. */
  boolean wasUnset(int field) {
    return line[field] == null && line[size + field] == null;
  }

  /**
   * Whether the field is now to be sent. One whose inputs are the same is not, though it may use
   * the clock.
   */
  boolean differs(PlannedRow row, Translation translation, int field) {
    boolean unresolved = translation.problem(field) != null;
    boolean newValue = !Objects.equals(line[field], brief(translation.value(field)));
    String input = brief(row.input(field));
    if (!known.get(field) || !Objects.equals(line[size + field], input)) {
      return newValue
          || unresolved
          || (line[field] == null && line[size + field] != null && input == null);
    }
    if (row.mapping().isReference(field)) {
      // The other row has been given another record.
      return newValue && line[field] != null && !unresolved;
    }
    return newValue && (input == null || row.mapping().fields().get(field).readsTables());
  }

  String encode() {
    return CopyText.encode(line);
  }

  private static @Nullable String brief(@Nullable String value) {
    return value == null || value.length() <= LONGEST ? value : "sha256:" + Digest.of(value);
  }
}
