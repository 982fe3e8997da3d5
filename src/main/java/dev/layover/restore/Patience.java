package dev.layover.restore;

import dev.layover.connector.UnavailableException;
import dev.layover.run.Progress;
import dev.layover.run.StopSignal;
import dev.layover.run.StoppedException;
import java.time.Duration;
import java.util.function.IntFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tries work again through a short outage, deadlock or timeout of a destination. */
final class Patience {
  private static final Logger LOG = LoggerFactory.getLogger(Patience.class);
  private static final long[] PAUSES_MILLIS = {20, 200, 1_000, 2_000, 4_000, 8_000};

  private final Progress progress;
  private final StopSignal stop;

  Patience(Progress progress, StopSignal stop) {
    this.progress = progress;
    this.stop = stop;
  }

  /**
   * The work is told how often it has failed. Past the last try, this throws a {@link
   * StoppedException}.
   */
  <T> T attempt(String destination, IntFunction<T> work) {
    for (int failures = 0; ; failures++) {
      try {
        return work.apply(failures);
      } catch (UnavailableException e) {
        LOG.warn("{} is unavailable", destination, e);
        if (failures == PAUSES_MILLIS.length) {
          throw new StoppedException(
              "\""
                  + destination
                  + "\" is unavailable: "
                  + e.getMessage()
                  + "\nNo row is at fault, and none was failed for it.",
              e);
        }
        if (failures == 2) {
          progress.note(
              "\"" + destination + "\" is unavailable: " + e.getMessage() + " Trying again.");
        }
        stop.pause(Duration.ofMillis(PAUSES_MILLIS[failures]));
      }
    }
  }
}
