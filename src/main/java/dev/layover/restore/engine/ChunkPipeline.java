package dev.layover.restore.engine;

import dev.layover.restore.MappedTables;
import dev.layover.restore.destination.Destinations;
import dev.layover.restore.plan.OutgoingRow;
import dev.layover.run.Progress;
import dev.layover.run.StoppedException;
import dev.layover.script.RunContext;
import dev.layover.spi.Destination;
import dev.layover.spi.schema.Table;
import dev.layover.staging.journal.JournalEntry;
import dev.layover.staging.journal.WriteBack;
import dev.layover.staging.ledger.Run;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes chunks through the scheduler and the write path, and writes their results back to staging.
 * Restore, retry, tweak and undo all write through it.
 */
public final class ChunkPipeline {
  private static final Logger LOG = LoggerFactory.getLogger(ChunkPipeline.class);

  private static final Duration WRITE_BACK_INTERVAL = Duration.ofSeconds(2);

  /**
   * Each write-back visits most pages of the table, so the interval grows by a second for every
   * this many rows.
   */
  private static final int ROWS_PER_EXTRA_SECOND = 50_000;

  /**
   * Chunks for one thread to write, one after another.
   *
   * @param wave work with equal waves may run at the same time
   * @param memory about how many bytes of heap the largest chunk takes
   * @param chunks each reads its rows only when its turn comes
   */
  public record Work<R>(Object wave, long memory, List<Supplier<List<R>>> chunks) {
    Scheduler.Task task(BiConsumer<List<R>, Scheduler.Turn> send) {
      return new Scheduler.Task(
          wave,
          memory,
          chunks.stream()
              .<Consumer<Scheduler.Turn>>map(reader -> turn -> send.accept(reader.get(), turn))
              .toList());
    }
  }

  /** Writes one chunk through the given path. */
  interface Sender<R extends OutgoingRow> {
    void send(WritePath<R> path, List<R> chunk, Scheduler.Turn turn);
  }

  /** Starts the pipeline of a run. */
  public record Factory(
      Destinations destinations,
      WriteBack writeBack,
      RunContext context,
      WritePaths.Factory paths) {
    public ChunkPipeline start(MappedTables tables, Run run, int threads) {
      context.start(run);
      return new ChunkPipeline(
          destinations, writeBack, context, paths.of(run, tables.mappings()), threads);
    }
  }

  private final Destinations destinations;
  private final WriteBack writeBack;
  private final RunContext context;
  private final WritePaths paths;
  private final int threads;

  private ChunkPipeline(
      Destinations destinations,
      WriteBack writeBack,
      RunContext context,
      WritePaths paths,
      int threads) {
    this.destinations = destinations;
    this.writeBack = writeBack;
    this.context = context;
    this.paths = paths;
    this.threads = threads;
  }

  boolean sharesTransactions(JournalEntry.Header header) {
    return paths.sharesTransactions(header);
  }

  /** Writes the work that {@code source} submits, and returns when its results are in staging. */
  public <R extends OutgoingRow> void run(
      String name,
      long rows,
      JournalEntry.Header header,
      Operation<R> operation,
      Consumer<Consumer<Work<R>>> source) {
    run(
        name,
        rows,
        header,
        operation,
        false,
        (path, chunk, turn) -> path.write(chunk, turn),
        source);
  }

  /**
   * Like the public form, but writes through {@code sender}. With {@code scripted}, chunks are sent
   * whole and one at a time.
   */
  <R extends OutgoingRow> void run(
      String name,
      long rows,
      JournalEntry.Header header,
      Operation<R> operation,
      boolean scripted,
      Sender<R> sender,
      Consumer<Consumer<Work<R>>> source) {
    context.stop().check();
    Destination destination = destinations.get(header.destination());
    Table table = destinations.tableOf(header);

    int perCall = operation.sharesCalls() ? destination.writeLimits().rowsPerCall(table) : 1;
    WritePath<R> path = paths.open(header.destination(), operation, perCall);
    boolean byCalls = path.protocol() == CommitProtocol.CALLS;
    int concurrency =
        scripted || (!byCalls && operation.isSerial(path.protocol()))
            ? 1
            : Math.min(threads, destinations.maxThreads(header.destination(), table));
    destination.writeLimits().limitCalls(concurrency);

    try (Progress.Meter meter = context.progress().meter(name, rows);
        Scheduler scheduler =
            new Scheduler(byCalls ? threadsForCalls(concurrency) : concurrency, context.stop())) {
      ChunksInFlight inFlight = new ChunksInFlight();
      meter.describeBy(inFlight::describe);
      BiConsumer<List<R>, Scheduler.Turn> send =
          (chunk, turn) -> {
            if (!chunk.isEmpty()) {
              inFlight.during(chunk, () -> sender.send(path, chunk, turn));
              meter.advance(chunk.size());
            }
          };
      ParentPartitioner<R> partitioner =
          new ParentPartitioner<>(operation, perCall, scheduler, context.stop(), send);
      source.accept(
          work ->
              scheduler.submit(byCalls && !scripted ? partitioner.task(work) : work.task(send)));
      writeBackUntilDone(scheduler, rows);
      path.finish();
    } catch (StoppedException e) {
      try {
        writeBack.flush();
      } catch (RuntimeException writeBackFailure) {
        LOG.warn("Results stay in the journal for the next command", writeBackFailure);
      }
      throw e;
    }
    writeBack.flush();
    path.report(name);
  }

  /**
   * Writes results back to staging at intervals until all chunks are done. When only one task is
   * left a core is free, so the shortest interval is used.
   */
  private void writeBackUntilDone(Scheduler scheduler, long rows) {
    Duration interval = WRITE_BACK_INTERVAL.plusSeconds(rows / ROWS_PER_EXTRA_SECOND);
    long lastWriteBack = System.nanoTime();
    while (!scheduler.awaitDone(WRITE_BACK_INTERVAL)) {
      if (scheduler.isOnLastTask() || System.nanoTime() - lastWriteBack >= interval.toNanos()) {
        writeBack.flush();
        lastWriteBack = System.nanoTime();
      }
    }
  }

  /**
   * Returns how many threads it takes to keep this many calls in flight. Some threads are always
   * busy with the journal.
   */
  private static int threadsForCalls(int concurrency) {
    return concurrency + concurrency / 4;
  }
}
