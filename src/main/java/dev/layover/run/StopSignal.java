package dev.layover.run;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * A thread-safe request to stop, such as from Ctrl-C. Work checks it between steps, so no step is
 * cut short.
 */
public final class StopSignal {
  private volatile CountDownLatch raised = new CountDownLatch(1);

  public void raise() {
    raised.countDown();
  }

  /**
   * Clears the signal so that work which must follow a stop can run. Returns whether it was raised.
   */
  public boolean lower() {
    boolean was = isRaised();
    if (was) {
      raised = new CountDownLatch(1);
    }
    return was;
  }

  public boolean isRaised() {
    return raised.getCount() == 0;
  }

  /** Throws a {@link StoppedException} if a stop was requested. */
  public void check() {
    if (isRaised()) {
      throw new StoppedException("Interrupted.");
    }
  }

  /** Waits until a stop is requested. */
  public void await() {
    try {
      raised.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Sleeps, but throws a {@link StoppedException} as soon as a stop is requested. */
  public void pause(Duration time) {
    try {
      if (raised.await(time.toMillis(), TimeUnit.MILLISECONDS)) {
        check();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StoppedException("Interrupted.", e);
    }
  }
}
