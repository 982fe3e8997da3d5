package dev.layover.restore;

import dev.layover.restore.plan.Spool;
import dev.layover.restore.plan.Unit;
import dev.layover.run.StopSignal;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Hands units to threads in the order that they come. A unit stays on one thread, and none starts
 * while one of another wave is in flight. After a failure or a stop, only the chunks in flight
 * finish.
 */
final class Scheduler implements AutoCloseable {
  /** Writes one chunk. */
  interface Writer {
    void write(List<Spool.Slice> chunk, Turn turn);
  }

  /** Makes chunks start in order, though their threads prepare them side by side. */
  record Turn(CompletableFuture<Void> previous, CompletableFuture<Void> own) {
    void await() {
      previous.join();
    }

    /** Lets the next one start. */
    void pass() {
      own.complete(null);
    }
  }

  private record Taken(Unit unit, Turn turn) {}

  private final Writer writer;
  private final StopSignal stop;
  private final int mostThreads;
  private final List<Thread> threads = new ArrayList<>();
  private final Queue<Unit> waiting = new ArrayDeque<>();
  private final long mostMemory = Runtime.getRuntime().maxMemory() / 2;
  private CompletableFuture<Void> lastTurn = CompletableFuture.completedFuture(null);
  private Unit.@Nullable Wave wave;
  private int inFlight;
  private long memory;
  private boolean closed;
  private @Nullable Throwable failure;

  Scheduler(int mostThreads, StopSignal stop, Writer writer) {
    this.mostThreads = mostThreads;
    this.stop = stop;
    this.writer = writer;
  }

  synchronized void submit(Unit unit) {
    waiting.add(unit);
    if (threads.size() < mostThreads) {
      Thread thread = new Thread(this::work, "restore-" + (threads.size() + 1));
      threads.add(thread);
      thread.start();
    }
    notifyAll();
  }

  /**
   * Waits up to the given time, and returns whether all is done. Throws what a thread failed on.
   */
  synchronized boolean awaitDone(Duration most) {
    long end = System.nanoTime() + most.toNanos();
    while (inFlight > 0 || (failure == null && !waiting.isEmpty())) {
      long left = end - System.nanoTime();
      if (left <= 0) {
        return false;
      }
      pause(TimeUnit.NANOSECONDS.toMillis(left) + 1);
    }
    if (failure instanceof Error error) {
      throw error;
    }
    if (failure instanceof RuntimeException exception) {
      throw exception;
    }
    return true;
  }

  /** Drops what has not started, and waits for the chunks in flight. */
  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
    while (inFlight > 0) {
      pause(0);
    }
  }

  private void work() {
    for (Taken taken = take(); taken != null; taken = take()) {
      try {
        for (List<Spool.Slice> chunk : taken.unit().chunks()) {
          stop.check();
          if (!isEnding()) {
            writer.write(chunk, taken.turn());
          }
        }
      } catch (RuntimeException | Error e) {
        fail(e);
      } finally {
        taken.turn().pass();
        release(taken.unit());
      }
    }
  }

  private synchronized @Nullable Taken take() {
    while (!isEnding()) {
      Unit next = waiting.peek();
      if (next != null
          && (inFlight == 0
              || (next.wave().equals(wave) && memory + memoryFor(next) <= mostMemory))) {
        waiting.remove();
        wave = next.wave();
        inFlight++;
        memory += memoryFor(next);
        Turn turn = new Turn(lastTurn, new CompletableFuture<>());
        lastTurn = turn.own();
        return new Taken(next, turn);
      }
      pause(0);
    }
    return null;
  }

  /** A chunk is held several times over: as read, as sent, as read back and as journalled. */
  private static long memoryFor(Unit unit) {
    return unit.chunks().stream()
        .mapToLong(
            chunk ->
                chunk.stream()
                    .mapToLong(
                        slice ->
                            10L * slice.bytes()
                                + slice.rows()
                                    * (600L + 100L * slice.plan().mapping().fields().size()))
                    .sum())
        .max()
        .orElse(0);
  }

  private synchronized boolean isEnding() {
    return closed || failure != null;
  }

  private synchronized void fail(Throwable cause) {
    failure = failure == null ? cause : failure;
  }

  private synchronized void release(Unit unit) {
    inFlight--;
    memory -= memoryFor(unit);
    notifyAll();
  }

  @SuppressWarnings("WaitNotInLoop") // Every caller loops.
  private void pause(long millis) {
    try {
      wait(millis);
    } catch (InterruptedException e) {
      stop.raise();
    }
  }
}
