package dev.layover.restore.plan;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.Held;
import dev.layover.mapping.Reference;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.project.Project;
import dev.layover.restore.order.Tier;
import dev.layover.run.StopSignal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the selected rows of a tier into units, in the order of a restore. Works on one connection
 * and thread.
 */
public final class Planner {
  private static final String SCRATCH =
      """
      create temp table if not exists layover_waves (table_id int, row_id bigint, level int, pack int, knot int, deferred text);
      create temp table if not exists layover_faulty (table_id int, row_id bigint, message text, primary key (table_id, row_id));
      create temp table if not exists layover_linked (table_id int, row_id bigint, record json)""";

  private final Sql sql;
  private final Project project;
  private final StopSignal stop;
  private final Lookup lookup;

  /** Reads records from a destination. */
  public interface Lookup {
    List<@Nullable Held> read(Reference.Home home, List<Held> keys);
  }

  public Planner(Sql sql, Project project, StopSignal stop, Lookup lookup) {
    this.sql = sql;
    this.project = project;
    this.stop = stop;
    this.lookup = lookup;
    sql.execute(SCRATCH);
  }

  /** Whether some of the tier's rows need each other's keys. */
  public boolean hasKnots(Tier tier, List<Plan> plans) {
    return planning(
        plans,
        EnumSet.noneOf(Plan.Extra.class),
        extras -> new Waves(sql, tier, plans).fill(extras, project.chunkRows()));
  }

  /** Passes on the units of rows to create. */
  public void creations(Tier tier, List<Plan> plans, Spool spool, Consumer<Unit> receiver) {
    units(
        plans,
        EnumSet.noneOf(Plan.Extra.class),
        spool,
        receiver,
        extras -> {
          if (tier.refersToItself()) {
            extras.remove(Plan.Extra.WAVES);
            new Waves(sql, tier, plans).fill(extras, project.chunkRows());
            extras.add(Plan.Extra.WAVES);
          }
        });
  }

  /** Passes on the units of restored rows, with their baselines. */
  public void updates(Plan plan, Spool spool, Consumer<Unit> receiver) {
    units(List.of(plan), EnumSet.of(Plan.Extra.BASELINE), spool, receiver, extras -> {});
  }

  private void units(
      List<Plan> plans,
      Set<Plan.Extra> wanted,
      Spool spool,
      Consumer<Unit> receiver,
      Consumer<Set<Plan.Extra>> prepare) {
    // Units are held back where they have to be merged, or where the query may fail halfway and be
    // run again.
    boolean atOnce = plans.size() == 1 && !plans.get(0).hasSqlFields();
    List<Unit> held =
        planning(
            plans,
            wanted,
            extras -> {
              prepare.accept(extras);
              List<Unit> units = new ArrayList<>();
              for (Plan plan : plans) {
                Packer packer =
                    new Packer(
                        plan,
                        spool,
                        project.chunkRows(),
                        project.chunkBytes(),
                        atOnce ? receiver : units::add);
                sql.copyOut(
                    plan.ordered(extras),
                    line -> {
                      stop.check();
                      packer.add(line);
                    });
                packer.finish();
              }
              return units;
            });
    merge(held).forEach(receiver);
  }

  /** Puts several tables' units into waves, and the slices of one pack of knots into one chunk. */
  private static List<Unit> merge(List<Unit> units) {
    List<Unit> merged = new ArrayList<>();
    for (Unit unit :
        units.stream().sorted(Comparator.comparing(Unit::wave, Unit.Wave.ORDER)).toList()) {
      Unit last = merged.isEmpty() ? null : merged.get(merged.size() - 1);
      if (last != null && unit.wave().pack() > 0 && unit.wave().equals(last.wave())) {
        merged.set(
            merged.size() - 1,
            new Unit(
                unit.wave(),
                List.of(
                    Stream.concat(last.chunks().get(0).stream(), unit.chunks().get(0).stream())
                        .toList())));
      } else {
        merged.add(unit);
      }
    }
    return merged;
  }

  private <T> T planning(
      List<Plan> plans, Set<Plan.Extra> extras, Function<Set<Plan.Extra>, T> work) {
    readLinkedRecords(plans);
    try {
      return hashing(() -> work.apply(extras));
    } catch (SqlFailure e) {
      if (!FaultyRows.explains(e, plans)) {
        throw e;
      }
      plans.forEach(plan -> FaultyRows.find(sql, plan));
      extras.add(Plan.Extra.FAULTS);
      return hashing(() -> work.apply(extras));
    }
  }

  /**
   * Statistics go stale as a run changes every row, and one bad guess at a nested loop takes hours.
   */
  private <T> T hashing(Supplier<T> work) {
    return sql.inTransaction(
        () -> {
          sql.execute("set local enable_nestloop = off");
          T result = work.get();
          sql.execute("set local enable_nestloop = default");
          return result;
        });
  }

  /** A row that was linked by hand has only its key in staging; any other column has to be read. */
  private void readLinkedRecords(List<Plan> plans) {
    Map<Integer, Reference> needed = new HashMap<>();
    plans.forEach(
        plan ->
            plan.mapping().references().stream()
                .filter(ReferenceKeys::needsRecord)
                .forEach(reference -> needed.put(reference.table().id(), reference)));
    needed.forEach(
        (id, reference) -> {
          sql.execute("delete from pg_temp.layover_linked where table_id = " + id);
          long last = 0;
          while (true) {
            List<Map.Entry<Long, Held>> rows =
                sql.list(
                    "select row_id, result_id from "
                        + reference.table().stage()
                        + " where result_id <> '' and result_raw_content is null and row_id > "
                        + last
                        + " order by row_id limit "
                        + project.chunkRows(),
                    row -> Map.entry(row.getLong(1), new Held(row.getString(2), "")));
            if (rows.isEmpty()) {
              break;
            }
            List<@Nullable Held> found =
                lookup.read(
                    requireNonNull(reference.home()),
                    rows.stream().map(Map.Entry::getValue).toList());
            sql.execute(
                "insert into pg_temp.layover_linked select ?, * from unnest(?::bigint[], ?::json[])",
                id,
                rows.stream().mapToLong(Map.Entry::getKey).toArray(),
                found.stream().map(held -> held == null ? null : held.json()).toList());
            last = rows.get(rows.size() - 1).getKey();
          }
        });
  }
}
