package dev.layover.run;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Runs slow tasks in parallel and delivers their results in the order in which the tasks were
 * added. One thread must make all calls.
 */
public final class OrderedExecutor<T> implements AutoCloseable {
  private final ExecutorService threads;
  private final ExecutorService forLongTasks;
  private final int maxPending;
  private final Consumer<T> receiver;
  private final Queue<Pending<T>> pending = new ArrayDeque<>();

  private long pendingMemory;

  private record Pending<T>(CompletableFuture<T> result, long memory) {}

  /** Creates an executor whose receiver is called on the thread that adds tasks. */
  public OrderedExecutor(int threads, Consumer<T> receiver) {
    this(threads, 2 * threads, receiver);
  }

  /**
   * Returns an executor for tasks that hold little memory and differ much in length, so that many
   * may finish behind a long one.
   */
  public static <T> OrderedExecutor<T> forFiles(int threads, Consumer<T> receiver) {
    return new OrderedExecutor<>(threads, 20_000, receiver);
  }

  private OrderedExecutor(int threads, int maxPending, Consumer<T> receiver) {
    ThreadFactory daemons =
        work -> {
          Thread thread = new Thread(work, "ahead");
          thread.setDaemon(true);
          return thread;
        };
    this.threads = Executors.newFixedThreadPool(threads, daemons);
    forLongTasks = Executors.newFixedThreadPool(threads, daemons);
    this.receiver = receiver;
    this.maxPending = maxPending;
  }

  public void add(Supplier<T> work) {
    add(work, 0);
  }

  /** Adds a long task, which starts beside the short ones that are waiting and not after them. */
  public void addLong(Supplier<T> work) {
    add(work, 0, forLongTasks);
  }

  /**
   * Adds a task that occupies about {@code memory} bytes until its result is delivered. It first
   * delivers earlier results until the pending tasks fit in half of the heap.
   */
  public void add(Supplier<T> work, long memory) {
    add(work, memory, threads);
  }

  private void add(Supplier<T> work, long memory, ExecutorService pool) {
    while (!pending.isEmpty() && memory + pendingMemory > Runtime.getRuntime().maxMemory() / 2) {
      deliverNext();
    }
    pending.add(new Pending<>(CompletableFuture.supplyAsync(work, pool), memory));
    pendingMemory += memory;
    while (pending.size() > maxPending
        || (!pending.isEmpty() && pending.element().result().isDone())) {
      deliverNext();
    }
  }

  public void finish() {
    while (!pending.isEmpty()) {
      deliverNext();
    }
  }

  /** Cancels the tasks whose results have not been delivered. */
  @Override
  public void close() {
    threads.shutdownNow();
    forLongTasks.shutdownNow();
  }

  private void deliverNext() {
    pendingMemory -= pending.element().memory();
    receiver.accept(resultOf(pending.remove().result()));
  }

  /** Waits for a task's result, and rethrows the task's own exception if it failed. */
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
