package dev.layover.staging;

import dev.layover.run.RecordedProgress;
import dev.layover.run.StopSignal;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shows other processes how far a command is, and stops it when one of them asks. It writes on the
 * idle connection of the {@link WriteLock}, so a command that has lost the lock shows nothing.
 */
public final class ProgressPublisher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ProgressPublisher.class);

  private final ProgressStore store;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          BasicThreadFactory.builder().namingPattern("progress").daemon(true).build());
  private final Future<?> publishing;
  private boolean isStopping;

  public ProgressPublisher(WriteLock lock, RecordedProgress progress, StopSignal stop) {
    store = new ProgressStore(lock.connection());
    store.clear();
    publishing =
        timer.scheduleWithFixedDelay(() -> publish(progress, stop), 1, 1, TimeUnit.SECONDS);
  }

  private synchronized void publish(RecordedProgress progress, StopSignal stop) {
    try {
      if (!timer.isShutdown() && store.publish(progress.tasks()) && !isStopping) {
        isStopping = true;
        progress.note("Asked to stop. Stopping once the chunks in flight are written...");
        stop.raise();
      }
    } catch (RuntimeException e) {
      LOG.debug("Progress cannot be published", e);
    }
  }

  @Override
  public synchronized void close() {
    publishing.cancel(false);
    timer.shutdown();
  }
}
