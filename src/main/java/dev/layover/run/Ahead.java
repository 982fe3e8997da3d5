package dev.layover.run;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Does slow pieces of work side by side, and passes their results on in the order given. */
public final class Ahead<T> implements AutoCloseable {
  private final ExecutorService threads;
  private final int most;
  private final Consumer<T> receiver;
  private final Queue<CompletableFuture<T>> pending = new ArrayDeque<>();

  /** The receiver is called on the thread that adds the work. */
  public Ahead(int threads, Consumer<T> receiver) {
    this.threads =
        Executors.newFixedThreadPool(
            threads,
            work -> {
              Thread thread = new Thread(work, "ahead");
              thread.setDaemon(true);
              return thread;
            });
    this.receiver = receiver;
    most = 2 * threads;
  }

  public void add(Supplier<T> work) {
    pending.add(CompletableFuture.supplyAsync(work, threads));
    while (pending.size() > most) {
      passOn();
    }
  }

  public void finish() {
    while (!pending.isEmpty()) {
      passOn();
    }
  }

  /** Gives up what has not been passed on. */
  @Override
  public void close() {
    threads.shutdownNow();
  }

  private void passOn() {
    receiver.accept(resultOf(pending.remove()));
  }

  /** Waits for work, and throws what it threw. */
  public static <R> R resultOf(CompletableFuture<R> work) {
    try {
      return work.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
