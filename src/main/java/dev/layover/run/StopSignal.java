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

  private boolean isLowered;

  public synchronized void raise() {
    if (!isLowered) {
      raised.countDown();
    }
  }

  /**
   * Does work that must follow a stop. If a stop has been requested, neither that request nor
   * another reaches the work, and the signal is raised again afterwards.
   */
  public void despiteStop(Runnable work) {
    boolean was = lower();
    try {
      work.run();
    } finally {
      if (was) {
        raiseAgain();
      }
    }
  }

  private synchronized boolean lower() {
    boolean was = isRaised();
    if (was) {
      isLowered = true;
      raised = new CountDownLatch(1);
    }
    return was;
  }

  private synchronized void raiseAgain() {
    isLowered = false;
    raise();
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
