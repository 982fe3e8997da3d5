package dev.layover.backup.read;

import static java.util.Objects.requireNonNull;

import dev.layover.project.Project;
import dev.layover.run.Progress;
import dev.layover.run.StopSignal;
import dev.layover.run.StoppedException;
import dev.layover.spi.UnavailableException;
import dev.layover.sql.Sql;
import dev.layover.staging.Staging;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fills landing tables on several threads, starting with the largest. The first failure stops all
 * threads.
 */
final class ParallelLoader {
  private final Project project;
  private final Staging staging;
  private final StopSignal stop;
  private final Queue<LandingTable> waiting;
  private final Predicate<LandingTable> becomesOriginal;
  private final AtomicReference<Throwable> failure = new AtomicReference<>();

  /**
   * Small tables whose preparation is deferred. Preparing the largest table keeps one core busy, so
   * up to the same number of other rows are prepared at that time.
   */
  private final Queue<LandingTable> deferred = new ConcurrentLinkedQueue<>();

  private final @Nullable LandingTable largest;
  private final AtomicLong rowsLeftToDefer;
  private final CompletableFuture<Boolean> largestRead = new CompletableFuture<>();

  private ParallelLoader(
      Project project,
      Staging staging,
      StopSignal stop,
      List<LandingTable> landingTables,
      Predicate<LandingTable> becomesOriginal) {
    this.becomesOriginal = becomesOriginal;
    this.project = project;
    this.staging = staging;
    this.stop = stop;
    waiting =
        new ConcurrentLinkedQueue<>(
            landingTables.stream()
                .sorted(Comparator.comparingLong(landing -> -estimate(landing)))
                .toList());
    largest = waiting.peek();
    rowsLeftToDefer = new AtomicLong(largest == null ? 0 : estimate(largest));
  }

  static void loadAll(
      Project project,
      Staging staging,
      Progress progress,
      StopSignal stop,
      List<LandingTable> landingTables,
      Predicate<LandingTable> becomesOriginal,
      int threads) {
    ParallelLoader loader =
        new ParallelLoader(project, staging, stop, landingTables, becomesOriginal);
    try (Progress.Meter meter =
        progress.meter(
            "Reading", landingTables.stream().mapToLong(ParallelLoader::estimate).sum())) {
      Stream.generate(
              () ->
                  CompletableFuture.runAsync(
                      () -> loader.work(meter), task -> new Thread(task, "backup").start()))
          .limit(Math.min(threads, landingTables.size()))
          .toList()
          .forEach(CompletableFuture::join);
    }
    if (loader.failure.get() instanceof Error error) {
      throw error;
    }
    if (loader.failure.get() instanceof RuntimeException exception) {
      if (isLostSource(exception)) {
        stop.check();
      }
      throw exception;
    }
  }

  /**
   * Chooses the failure to report. A thread that fails closes its connection to the source, and
   * another thread that shares it may be the first to say so.
   */
  private static Throwable cause(@Nullable Throwable first, Throwable next) {
    if (first == null) {
      return next;
    }
    boolean givesNoReason =
        isLostSource(first) && requireNonNull(first.getCause()).getCause() == null;
    return givesNoReason && (!(next instanceof StoppedException) || next.getCause() != null)
        ? next
        : first;
  }

  private static boolean isLostSource(Throwable failure) {
    return failure instanceof StoppedException
        && failure.getCause() instanceof UnavailableException;
  }

  private static long estimate(LandingTable landing) {
    return landing.resumedFrom().isPresent()
        ? 0
        : Math.min(landing.job().extract().estimatedRows(), landing.job().spec().extract().limit());
  }

  private void work(Progress.Meter meter) {
    try (Sql sql = staging.connect()) {
      // If a crash loses a chunk, it is read again. The commit that stages the rows is synchronous.
      sql.execute("set synchronous_commit = off");
      for (LandingTable next = waiting.poll();
          next != null && failure.get() == null;
          next = waiting.poll()) {
        next.fill(sql, project, meter, this::check);
        if (next.equals(largest)) {
          largestRead.complete(true);
        }
        if (!becomesOriginal.test(next)) {
          continue;
        }
        if (!largestRead.isDone() && rowsLeftToDefer.addAndGet(-estimate(next)) > 0) {
          deferred.add(next);
        } else {
          check();
          next.prepare(sql, staging);
        }
      }
      largestRead.join();
      for (LandingTable next = deferred.poll(); next != null; next = deferred.poll()) {
        check();
        next.prepare(sql, staging);
      }
    } catch (RuntimeException | Error e) {
      failure.accumulateAndGet(e, ParallelLoader::cause);
      largestRead.complete(false);
    }
  }

  private void check() {
    stop.check();
    if (failure.get() != null) {
      throw new StoppedException("Another table failed.");
    }
  }
}
