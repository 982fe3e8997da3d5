package dev.layover.restore.engine;

import dev.layover.restore.plan.OutgoingRow;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.run.InFlight;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The chunks that threads are writing. It looks at their rows only when it is asked. Thread-safe.
 */
final class ChunksInFlight {
  private static final int NAMED_PARENTS = 6;

  private final Map<Thread, List<? extends OutgoingRow>> byThread = new ConcurrentHashMap<>();

  /** Counts a chunk as in flight while this thread writes it. */
  void during(List<? extends OutgoingRow> chunk, Runnable write) {
    byThread.put(Thread.currentThread(), List.copyOf(chunk));
    try {
      write.run();
    } finally {
      byThread.remove(Thread.currentThread());
    }
  }

  /** Returns null between chunks. */
  @Nullable InFlight describe() {
    List<OutgoingRow> all = byThread.values().stream().<OutgoingRow>flatMap(List::stream).toList();
    List<PlannedRow> rows =
        all.stream().filter(PlannedRow.class::isInstance).map(PlannedRow.class::cast).toList();
    if (rows.isEmpty()) {
      return all.isEmpty() ? null : new InFlight(all.size(), null, null, 0, List.of());
    }
    Map<String, PlannedRow> byParent = new LinkedHashMap<>();
    rows.stream()
        .filter(row -> row.parent() != null && !row.mapping().parent().isEmpty())
        .forEach(row -> byParent.putIfAbsent(row.parent(), row));
    return new InFlight(
        rows.size(),
        rows.get(0).batch(),
        rows.get(0).batchGroup(),
        byParent.size(),
        byParent.values().stream()
            .flatMap(ChunksInFlight::parentName)
            .limit(NAMED_PARENTS)
            .toList());
  }

  /** A parent that is only a column's value has no name, as the value may be sensitive. */
  private static Stream<String> parentName(PlannedRow row) {
    int reference = row.mapping().parentReference();
    return reference < 0 || row.target(reference) <= 0
        ? Stream.empty()
        : Stream.of(
            row.mapping().references().get(reference).table().name()
                + " #"
                + row.target(reference));
  }
}
