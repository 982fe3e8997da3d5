package dev.layover.restore.plan;

import static java.util.stream.Collectors.joining;

import dev.layover.mapping.Mapping;
import dev.layover.mapping.Reference;
import dev.layover.restore.order.Tier;
import dev.layover.staging.Staging;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Looks up the results of rows that were created after the plan was made. */
public final class LateReferences {
  private LateReferences() {}

  /**
   * Fills in the rows' references to their own tier. {@code writeBack} must bring staging up to
   * date.
   */
  public static void resolve(
      Staging staging, Runnable writeBack, Tier tier, List<PlannedRow> rows) {
    for (Mapping mapping : tier.tables()) {
      for (int i = 0; i < mapping.references().size(); i++) {
        int index = i;
        Reference reference = mapping.references().get(i);
        List<PlannedRow> waiting =
            tier.positionOf(reference) < 0
                ? List.of()
                : rows.stream()
                    .filter(
                        row ->
                            row.mapping().name().equals(mapping.name())
                                && row.waitsFor(index)
                                && !row.defers(index))
                    .toList();
        if (!waiting.isEmpty()) {
          writeBack.run();
          Map<Long, String[]> found =
              lookUp(
                  staging,
                  reference,
                  waiting.stream().mapToLong(row -> row.target(index)).toArray());
          for (PlannedRow row : waiting) {
            String[] values = found.getOrDefault(row.target(index), new String[0]);
            IntStream.range(0, values.length)
                .forEach(slot -> row.translate(index, slot, values[slot]));
          }
        }
      }
    }
  }

  private static Map<Long, String[]> lookUp(Staging staging, Reference reference, long[] rowIds) {
    String values =
        reference.slots().stream()
            .map(slot -> ReferenceKeys.value(slot, "result_id", "result_raw_content"))
            .collect(joining(", "));

    String ids =
        Arrays.stream(rowIds).distinct().mapToObj(Long::toString).collect(joining(",", "'{", "}'"));
    Map<Long, String[]> found = new HashMap<>();
    staging
        .borrow(
            sql ->
                sql.list(
                    "select row_id, array["
                        + values
                        + "] from "
                        + reference.table().stage()
                        + " where row_id = any ("
                        + ids
                        + ")",
                    row -> Map.entry(row.getLong(1), (String[]) row.getArray(2).getArray())))
        .forEach(entry -> found.put(entry.getKey(), entry.getValue()));
    return found;
  }
}
