package dev.layover.restore;

import static java.util.stream.Collectors.joining;

import dev.layover.restore.order.Tier;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.restore.plan.Planner;
import dev.layover.restore.plan.Spool;
import dev.layover.restore.plan.Unit;
import dev.layover.run.Progress;
import dev.layover.run.StoppedException;
import dev.layover.staging.Run;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the selected rows of a tier through the planner, the scheduler and the write path. */
final class Pass {
  private static final Logger LOG = LoggerFactory.getLogger(Pass.class);
  private static final Duration BETWEEN_SWEEPS = Duration.ofSeconds(2);

  private final Migration migration;
  private final Planner planner;
  private final Run run;
  private final int threads;

  Pass(Migration migration, Planner planner, Run run, int threads) {
    this.migration = migration;
    this.planner = planner;
    this.run = run;
    this.threads = threads;
  }

  void create(Tier tier, List<Plan> plans) {
    run(
        plans,
        "",
        new Create(migration, tier),
        (spool, receiver) -> planner.creations(tier, plans, spool, receiver));
  }

  void update(Plan plan, String what, Operation operation) {
    run(
        List.of(plan),
        " (" + what + ")",
        operation,
        (spool, receiver) -> planner.updates(plan, spool, receiver));
  }

  private void run(
      List<Plan> plans,
      String suffix,
      Operation operation,
      BiConsumer<Spool, Consumer<Unit>> planning) {
    long rows = plans.stream().mapToLong(plan -> plan.selection().rows()).sum();
    if (rows == 0) {
      return;
    }
    migration.stop.check();
    WritePath path = new WritePath(migration, run, operation);
    int most =
        Math.min(
            threads,
            migration.destinations.get(plans.get(0).mapping().destination()).mostThreads());
    try (Progress.Meter meter =
            migration.progress.meter(
                plans.stream().map(plan -> plan.mapping().name()).collect(joining(" + ")) + suffix,
                rows);
        Spool spool = new Spool(migration.project.workFolder());
        Scheduler scheduler =
            new Scheduler(
                most,
                migration.stop,
                (slices, turn) -> {
                  List<PlannedRow> chunk = new ArrayList<>();
                  slices.forEach(slice -> chunk.addAll(spool.read(slice)));
                  chunk.sort(Comparator.comparingInt(PlannedRow::knot));
                  path.write(chunk, turn);
                  meter.advance(chunk.size());
                })) {
      planning.accept(spool, scheduler::submit);
      while (!scheduler.awaitDone(BETWEEN_SWEEPS)) {
        migration.writeBack.flush();
      }
    } catch (StoppedException e) {
      try {
        migration.writeBack.flush();
      } catch (RuntimeException again) {
        LOG.warn("Results stay in the journal for the next command", again);
      }
      throw e;
    }
    migration.writeBack.flush();
  }
}
