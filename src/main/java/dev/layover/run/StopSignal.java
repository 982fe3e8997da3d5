package dev.layover.run;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A request to stop, as from Ctrl-C. Work looks at it between steps, never within one. */
public final class StopSignal {
  private volatile CountDownLatch raised = new CountDownLatch(1);

  public void raise() {
    raised.countDown();
  }

  /** Lets work go on that has to be done even after a stop. Returns whether one was asked for. */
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

  /** Throws if a stop was asked for. */
  public void check() {
    if (isRaised()) {
      throw new StoppedException("Interrupted.");
    }
  }

  /** Waits, but throws as soon as a stop is asked for. */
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
