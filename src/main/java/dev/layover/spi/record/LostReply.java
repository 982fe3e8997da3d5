package dev.layover.spi.record;

import dev.layover.run.UserChannel;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Describes how the reply to a call was lost.
 *
 * @param at when Layover stopped waiting for the reply
 * @param why the cause, as the end of a sentence
 * @param isJournalled tells whether an id of the call's table is the result of an earlier process's
 *     call
 */
public record LostReply(Instant at, Way way, String why, Predicate<String> isJournalled) {
  /** Describes a loss in this process, whose connector has seen every other reply. */
  public LostReply(Instant at, Way way, String why) {
    this(at, way, why, id -> false);
  }

  /** What is known of the call. */
  public enum Way {
    /** The server may still be working on the call. */
    SILENCE,
    /** The server answered with an error such as 500, so it has finished with the call. */
    ERROR,
    /** The row has been in doubt since an earlier time, and other rows have been sent since. */
    LONG_AGO
  }

  public RejectedException doubt(String detail) {
    return new RejectedException(
        new Rejection(StatusCodes.IN_DOUBT, "it may have been stored: " + why, detail));
  }

  /** Polls for the call's record until it appears or {@code time} has passed since the loss. */
  public Optional<StoredRecord> await(
      Duration time, UserChannel user, Supplier<Optional<StoredRecord>> search) {
    for (long pause = 100; ; pause = Math.min(2 * pause, 5_000)) {
      long millisLeft =
          way == Way.LONG_AGO ? 0 : Duration.between(Instant.now(), at.plus(time)).toMillis();
      Optional<StoredRecord> record = search.get();
      if (record.isPresent() || millisLeft <= 0) {
        return record;
      }
      if (pause == 1_600 && millisLeft > 2_000) {
        user.notes()
            .accept(
                "A reply was lost. Waiting up to "
                    + millisLeft / 1_000
                    + " s more to see whether its record appears.");
      }
      user.stop().pause(Duration.ofMillis(Math.min(pause, millisLeft)));
    }
  }
}
