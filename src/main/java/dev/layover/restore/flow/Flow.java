package dev.layover.restore.flow;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.Codes;
import dev.layover.connector.Rejection;
import dev.layover.mapping.Mapping;
import dev.layover.restore.plan.PlannedRow;
import dev.layover.run.StoppedException;
import dev.layover.staging.Result;
import dev.layover.staging.Verb;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes the chunks of one run through their tables' programs and scripts, round each write. */
public final class Flow {
  private final Surroundings around;
  private final Map<String, Pipeline> pipelines = new LinkedHashMap<>();
  private final ErrorBudget budget;
  private boolean caughtUp;

  /** What a pass does with rows that are ready. */
  public interface Writer {
    /** One result for each row, in order. */
    List<Result> write(List<PlannedRow> rows);

    /** Gives a row that has its result an error as well. */
    void failAfterwards(PlannedRow row, Result result, Rejection why);
  }

  public Flow(Surroundings around, List<Mapping> mappings) {
    this.around = around;
    mappings.forEach(mapping -> pipelines.put(mapping.name(), new Pipeline(around, mapping)));
    budget = new ErrorBudget(around.project().mostErrors(), "");
  }

  /**
   * Scripts see their rows in order, and a run that is to stop at an error writes nothing beside
   * it.
   */
  public boolean isSerial(Mapping mapping) {
    Pipeline pipeline = of(mapping);
    return pipeline.hooks.seeRows()
        || pipeline.scripts.exist()
        || pipeline.budget.stopsAtOnce()
        || budget.stopsAtOnce();
  }

  /**
   * Before a pass over a table that has so many rows in so many chunks; null if that is not known.
   */
  public void start(Mapping mapping, long rows, @Nullable Integer chunks) {
    catchUp();
    of(mapping)
        .scripts
        .expect(
            mapping.program().hasHook("on_after")
                ? Integer.valueOf(Math.toIntExact(rows))
                : chunks);
    of(mapping).hooks.start();
  }

  /** After a pass, however it ended. */
  public void report(Mapping mapping) {
    of(mapping).report();
  }

  /** After the last of the run's passes over a table. */
  public void complete(Mapping mapping) {
    catchUp();
    of(mapping).complete();
  }

  /**
   * The action is "insert" or "update". Throws a {@code StoppedException}, once what went before is
   * written, if the run is to stop.
   */
  public void send(List<PlannedRow> chunk, String action, Writer writer) {
    boolean rowByRow =
        chunk.stream()
            .map(PlannedRow::mapping)
            .anyMatch(mapping -> mapping.program().hasHook("on_after"));
    for (int from = 0, to = 0; from < chunk.size(); from = to) {
      if (rowByRow) {
        around.scope().checkStop();
      }
      int knot = chunk.get(from).knot();
      do {
        to++;
      } while (to < chunk.size() && (!rowByRow || (knot != 0 && chunk.get(to).knot() == knot)));
      sendTogether(chunk.subList(from, to), action, writer);
    }
  }

  /**
   * All that comes before a write. Gives what hooks were told of each row, which ends where one
   * stopped the run.
   */
  public Map<PlannedRow, String> preview(List<PlannedRow> rows) {
    List<Passage> passages =
        rows.stream()
            .map(row -> new Passage(row, row.resultId() == null ? "insert" : "update"))
            .toList();
    Map<PlannedRow, String> actions = new LinkedHashMap<>();
    byPipeline(passages)
        .forEach(
            (pipeline, own) ->
                prepare(pipeline, own, "insert", Long.MAX_VALUE)
                    .forEach(passage -> actions.put(passage.row, passage.action)));
    return actions;
  }

  /** Whether its rows need anything but to be written. */
  public boolean hasWork(Mapping mapping) {
    return of(mapping).hasWork();
  }

  /**
   * Like {@link #preview}, for many rows of one table: unless it has hooks, they go together and
   * are not looked for in the destination.
   */
  public void tryOut(List<PlannedRow> rows) {
    Pipeline pipeline = of(rows.get(0).mapping());
    if (pipeline.hooks.seeRows() || pipeline.scripts.exist()) {
      preview(rows);
    } else {
      pipeline.prepare(
          rows.stream().map(row -> new Passage(row, "insert")).toList(), new HashSet<>(), false);
    }
  }

  private void catchUp() {
    if (!caughtUp && !around.isPreview()) {
      caughtUp = true;
      pipelines.values().forEach(pipeline -> pipeline.scripts.catchUp());
    }
  }

  private void sendTogether(List<PlannedRow> rows, String action, Writer writer) {
    List<Passage> passages = rows.stream().map(row -> new Passage(row, action)).toList();
    Map<Pipeline, List<Passage>> tables = byPipeline(passages);
    tables.replaceAll(
        (pipeline, own) ->
            pipeline.hasWork()
                ? prepare(pipeline, own, action, Math.min(budget.left(), pipeline.budget.left()))
                : own);
    List<Passage> taken = tables.values().stream().flatMap(List::stream).toList();
    if (tables.size() > 1) {
      taken = passages.stream().filter(Set.copyOf(taken)::contains).toList();
    }
    tables.forEach((pipeline, own) -> pipeline.scripts.save(own, action));
    Iterator<Result> results =
        writer.write(taken.stream().map(passage -> passage.row).toList()).iterator();
    taken.forEach(passage -> passage.result = results.next());
    tables.forEach(
        (pipeline, own) -> {
          for (Passage passage : own) {
            Result result = requireNonNull(passage.result);
            pipeline.count(result);
            if (result.verb() == Verb.FAILED) {
              budget.spend();
              pipeline.budget.spend();
            }
            pipeline
                .hooks
                .after(passage, result)
                .ifPresent(why -> writer.failAfterwards(passage.row, result, why));
          }
          pipeline.scripts.after(own, action);
        });
    for (Pipeline pipeline : tables.keySet()) {
      pipeline
          .hooks
          .halt()
          .ifPresent(
              why -> {
                throw new StoppedException(why);
              });
      pipeline.budget.check();
    }
    budget.check();
  }

  /**
   * Gives the rows up to the one that stops the run. With hooks, each row goes all its way before
   * the next.
   */
  private List<Passage> prepare(
      Pipeline pipeline, List<Passage> chunk, String action, long errorsLeft) {
    Set<List<String>> keys = new HashSet<>();
    boolean oneByOne = pipeline.hooks.seeRows() || around.isPreview();
    if (!oneByOne) {
      pipeline.prepare(chunk, keys, false);
    }
    int end = 0;
    for (long errors = 0;
        end < chunk.size() && errors < Math.max(1, errorsLeft) && pipeline.hooks.halt().isEmpty();
        end++) {
      if (oneByOne) {
        pipeline.prepare(chunk.subList(end, end + 1), keys, true);
      }
      Rejection verdict = chunk.get(end).row.verdict();
      errors += verdict == null || verdict.code().equals(Codes.SKIPPED) ? 0 : 1;
    }
    pipeline.scripts.before(chunk.subList(0, end), action);
    return chunk.subList(0, end);
  }

  private Map<Pipeline, List<Passage>> byPipeline(List<Passage> passages) {
    return passages.stream()
        .collect(
            Collectors.groupingBy(
                passage -> of(passage.row.mapping()), LinkedHashMap::new, Collectors.toList()));
  }

  private Pipeline of(Mapping mapping) {
    return requireNonNull(pipelines.get(mapping.name()));
  }
}
