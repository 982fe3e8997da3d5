package dev.layover.restore;

import static java.util.stream.Collectors.joining;

import dev.layover.connector.Destination;
import dev.layover.connector.Table;
import dev.layover.mapping.Mapping;
import dev.layover.restore.flow.Flow;
import dev.layover.restore.order.Tier;
import dev.layover.restore.plan.Outgoing;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.Spool;
import dev.layover.restore.plan.Unit;
import dev.layover.run.Progress;
import dev.layover.run.StoppedException;
import dev.layover.staging.Entry;
import dev.layover.staging.Run;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes rows through the scheduler and the write path, and their results back into staging. */
final class Pass {
  private static final Logger LOG = LoggerFactory.getLogger(Pass.class);

  private static final Duration BETWEEN_SWEEPS = Duration.ofSeconds(2);

  /**
   * Each sweep visits most pages of the table, so for so many rows they are a further second apart.
   */
  private static final int ROWS_FOR_A_SECOND = 50_000;

  private static final long FRESH_NANOS = 20_000_000;
  private static final String HAND_EDITS = "select last_value from layover.hand_edits";

  /**
   * Chunks for one thread to write, one after another.
   *
   * @param chunks each is read only when its turn comes
   */
  record Work<R>(Object wave, long memory, List<Supplier<List<R>>> chunks) {
    Scheduler.Task task(BiConsumer<List<R>, Scheduler.Turn> send) {
      return new Scheduler.Task(
          wave,
          memory,
          chunks.stream()
              .<Consumer<Scheduler.Turn>>map(reader -> turn -> send.accept(reader.get(), turn))
              .toList());
    }
  }

  /** Gets one chunk written. */
  private interface Sender<R extends Outgoing> {
    void send(WritePath<R> path, List<R> chunk, Scheduler.Turn turn);
  }

  private final Migration migration;
  private final Flow flow;
  private final List<Mapping> mappings;
  private final Map<String, SideEffects> sideEffects = new HashMap<>();
  private final Run run;
  private final int threads;
  private final long handEdits;
  private boolean keysReserved;
  private volatile long uneditedAt = System.nanoTime() - FRESH_NANOS;

  Pass(Tables tables, Run run, int threads) {
    migration = tables.migration;
    flow = tables.flow;
    mappings = tables.mappings;
    migration.scope().start(run);
    this.run = run;
    this.threads = threads;
    handEdits = migration.sql().number(HAND_EDITS);
  }

  void create(Tier tier, List<Plan> plans) {
    if (!keysReserved) {
      mappings.forEach(mapping -> KeptKeys.reserve(migration, mapping));
      keysReserved = true;
    }
    planned(
        plans,
        "",
        "insert",
        Match.orCreate(migration, tier, plans),
        (spool, receiver) -> migration.planner().creations(tier, plans, spool, receiver));
    tier.tables().forEach(mapping -> KeptKeys.catchUp(migration, mapping));
  }

  void update(Plan plan, Amend amend) {
    planned(
        List.of(plan),
        " (edits)",
        "update",
        amend,
        (spool, receiver) -> migration.planner().updates(plan, spool, receiver));
  }

  /** Sets references that were put off. That is part of a creation, so no rule or hook sees it. */
  void link(Plan plan) {
    planned(
        List.of(plan),
        " (links)",
        null,
        new Amend(migration, plan.mapping(), true),
        (spool, receiver) -> migration.planner().updates(plan, spool, receiver));
  }

  /** Writes the work that {@code source} passes on, and returns when its results are in staging. */
  <R extends Outgoing> void run(
      String name,
      long rows,
      Entry.Heading heading,
      Operation<R> operation,
      Consumer<Consumer<Work<R>>> source) {
    run(
        name,
        rows,
        heading,
        operation,
        false,
        (path, chunk, turn) -> path.write(chunk, turn),
        source);
  }

  /** Chunks that are {@code scripted} go whole, and one at a time. */
  private <R extends Outgoing> void run(
      String name,
      long rows,
      Entry.Heading heading,
      Operation<R> operation,
      boolean scripted,
      Sender<R> sender,
      Consumer<Consumer<Work<R>>> source) {
    migration.stop.check();
    Destination destination = migration.destinations.get(heading.destination());
    Table table = migration.destinations.tableOf(heading);
    boolean byCalls = !destination.hasTransactions();
    int perCall = operation.sharesCalls() ? destination.rowsPerCall(table) : 1;
    int atOnce =
        scripted || (operation.isSerial() && !byCalls)
            ? 1
            : Math.min(threads, destination.mostThreads(table));
    destination.limitCalls(atOnce);
    WritePath<R> path =
        byCalls
            ? new CallPath<>(migration, run, operation, perCall)
            : new TransactionPath<>(
                migration,
                run,
                operation,
                sideEffects.computeIfAbsent(
                    heading.destination(), key -> new SideEffects(migration, mappings, key)));
    try (Progress.Meter meter = migration.progress.meter(name, rows);
        Scheduler scheduler =
            new Scheduler(byCalls ? CallPath.threadsFor(atOnce) : atOnce, migration.stop)) {
      BiConsumer<List<R>, Scheduler.Turn> send =
          (chunk, turn) -> {
            if (!chunk.isEmpty()) {
              sender.send(path, chunk, turn);
              meter.advance(chunk.size());
            }
          };
      Lanes<R> lanes = new Lanes<>(operation, perCall, scheduler, migration.stop, send);
      source.accept(
          work -> scheduler.submit(byCalls && !scripted ? lanes.task(work) : work.task(send)));
      sweepUntilDone(scheduler, rows);
    } catch (StoppedException e) {
      try {
        migration.writeBack.flush();
      } catch (RuntimeException again) {
        LOG.warn("Results stay in the journal for the next command", again);
      }
      throw e;
    }
    migration.writeBack.flush();
    path.report(name);
  }

  /** While one large parent is all that is left, a core is free, and no sweep is put off. */
  private void sweepUntilDone(Scheduler scheduler, long rows) {
    Duration apart = BETWEEN_SWEEPS.plusSeconds(rows / ROWS_FOR_A_SECOND);
    long swept = System.nanoTime();
    while (!scheduler.awaitDone(BETWEEN_SWEEPS)) {
      if (scheduler.isOnLastTask() || System.nanoTime() - swept >= apart.toNanos()) {
        migration.writeBack.flush();
        swept = System.nanoTime();
      }
    }
  }

  /** The action is what rules and hooks are told; with none, they are passed by. */
  private void planned(
      List<Plan> plans,
      String suffix,
      @Nullable String action,
      Operation<PlannedRow> operation,
      BiConsumer<Spool, Consumer<Unit>> planning) {
    long rows = plans.stream().mapToLong(plan -> plan.selection().rows()).sum();
    if (rows == 0) {
      return;
    }
    List<Mapping> hooked = action == null ? List.of() : plans.stream().map(Plan::mapping).toList();
    String name =
        plans.stream().map(plan -> plan.mapping().name()).collect(joining(" + ")) + suffix;
    boolean serial = hooked.stream().anyMatch(flow::isSerial);
    Sender<PlannedRow> sender =
        (path, chunk, turn) -> {
          if (action == null) {
            path.write(chunk, turn);
          } else {
            flow.send(
                action.equals("insert") ? stillSelected(chunk) : chunk,
                action,
                new FlowWriter(migration, path, turn));
          }
        };
    try (Spool spool = new Spool(migration.project.workFolder())) {
      // Scripts are told how many chunks there are, so theirs are all planned first.
      List<Unit> units = new ArrayList<>();
      if (serial) {
        planning.accept(spool, units::add);
      }
      Integer chunks =
          serial && plans.size() == 1
              ? units.stream().mapToInt(unit -> unit.chunks().size()).sum()
              : null;
      hooked.forEach(mapping -> flow.start(mapping, rows, chunks));
      run(
          name,
          rows,
          plans.get(0).heading(),
          operation,
          serial,
          sender,
          receiver -> {
            Consumer<Unit> submit = unit -> receiver.accept(work(spool, unit));
            if (serial) {
              units.forEach(submit);
            } else {
              planning.accept(spool, submit);
            }
          });
    } finally {
      hooked.forEach(flow::report);
    }
  }

  private Work<PlannedRow> work(Spool spool, Unit unit) {
    return new Work<>(
        unit.wave(),
        unit.memory(),
        unit.chunks().stream()
            .<Supplier<List<PlannedRow>>>map(slices -> () -> read(spool, slices))
            .toList());
  }

  /**
   * Leaves out rows that someone has excluded, parked, linked or deleted since they were planned.
   */
  private List<PlannedRow> stillSelected(List<PlannedRow> rows) {
    // An API's threads ask hundreds of times a second, and can share one answer for a moment.
    if (!migration.destinations.get(rows.get(0).mapping().destination()).hasTransactions()
        && System.nanoTime() - uneditedAt < FRESH_NANOS) {
      return rows;
    }
    return migration.staging.borrow(
        sql -> {
          long now = System.nanoTime();
          if (sql.number(HAND_EDITS) == handEdits) {
            uneditedAt = now;
            return rows;
          }
          Map<Plan, Set<Long>> wanted = new HashMap<>();
          String ids = rows.stream().map(row -> Long.toString(row.rowId())).collect(joining(", "));
          Function<Plan, Set<Long>> lookUp =
              plan ->
                  Set.copyOf(
                      sql.list(
                          "select row_id from "
                              + plan.mapping().staged().stage()
                              + " where row_id in ("
                              + ids
                              + ") and "
                              + plan.selection().condition(),
                          row -> row.getLong(1)));
          return rows.stream()
              .filter(row -> wanted.computeIfAbsent(row.plan(), lookUp).contains(row.rowId()))
              .toList();
        });
  }

  private static List<PlannedRow> read(Spool spool, List<Spool.Slice> slices) {
    List<PlannedRow> chunk = new ArrayList<>();
    slices.forEach(slice -> chunk.addAll(spool.read(slice)));
    chunk.sort(Comparator.comparingInt(PlannedRow::knot));
    return chunk;
  }
}
