package dev.layover.run;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reports progress to the user. Implementations are thread-safe. */
public interface Progress {
  /** Shows a one-line message. */
  void note(String line);

  /** Starts counting rows. {@code total} may be an estimate, or 0 if it is unknown. */
  Meter meter(String name, long total);

  /** Counts the rows of one task. */
  interface Meter extends AutoCloseable {
    void advance(long rows);

    /** Says how to learn which rows are being sent. It may be asked at any time, on any thread. */
    default void describeBy(Supplier<@Nullable InFlight> rows) {}

    @Override
    void close();
  }
}
