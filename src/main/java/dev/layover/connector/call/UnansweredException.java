package dev.layover.connector.call;

import dev.layover.connector.Codes;
import dev.layover.connector.Loss;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Rejection;
import java.time.Instant;

/** A call may or may not have taken effect. */
public final class UnansweredException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient Loss loss;
  private final int status;

  /** The status is the server's, or 0 if there was no reply to use. */
  public UnansweredException(int status, String why) {
    super(why, null, false, false);
    this.status = status;
    loss =
        new Loss(
            Instant.now(), status == 500 || status == 503 ? Loss.Way.ERROR : Loss.Way.SILENCE, why);
  }

  /** Whether the server only said that it is busy, which is no fault of a row. */
  public boolean isBusy() {
    return status == 503;
  }

  public Loss loss() {
    return loss;
  }

  /** The row's error, once it is known that there was no effect. */
  public RejectedException asRejection() {
    return new RejectedException(
        new Rejection(status == 0 ? Codes.NO_REPLY : Integer.toString(status), loss.why()));
  }
}
