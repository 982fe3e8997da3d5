package dev.layover.run;

import org.jspecify.annotations.Nullable;

/**
 * How far one task of a run is, such as the restore of one table.
 *
 * @param total may be an estimate, or 0 if it is unknown
 */
public record TaskProgress(
    String name, long done, long total, long millis, @Nullable InFlight sending) {
  /** Returns the rows done in a second. */
  public long rate() {
    return done * 1_000 / Math.max(1, millis);
  }

  /** Returns the seconds that the rest takes at this rate, or null if that cannot be told yet. */
  public @Nullable Long secondsLeft() {
    return done == 0 || total <= done
        ? null
        : (long) Math.ceil(millis / 1e3 / done * (total - done));
  }
}
