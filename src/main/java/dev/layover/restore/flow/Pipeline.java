package dev.layover.restore.flow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.Codes;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Rejection;
import dev.layover.connector.Target;
import dev.layover.mapping.Mapping;
import dev.layover.mapping.Program;
import dev.layover.mapping.Term;
import dev.layover.project.Logic;
import dev.layover.project.TableSpec;
import dev.layover.restore.plan.Translation;
import dev.layover.staging.Result;
import dev.layover.staging.Verb;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * Takes one table's rows through its program: the fields that it is matched by, {@code on_before},
 * the rules, the other fields and {@code on_row}.
 */
final class Pipeline {
  final Hooks hooks;
  final ChunkScripts scripts;
  final ErrorBudget budget;

  private final Surroundings around;
  private final Mapping mapping;
  private final Program program;
  private final Evaluator evaluator;
  private final Map<String, Long> counts = new ConcurrentHashMap<>();
  private final Map<String, Long> broken = new ConcurrentHashMap<>();
  private final AtomicLong warned = new AtomicLong();

  Pipeline(Surroundings around, Mapping mapping) {
    this.around = around;
    this.mapping = mapping;
    program = mapping.program();
    evaluator = new Evaluator(around, mapping);
    hooks = new Hooks(mapping);
    scripts = new ChunkScripts(around, mapping);
    budget = new ErrorBudget(mapping.spec().logic().mostErrors(), " of " + mapping.name());
  }

  /** Whether the rows need anything but to be written. */
  boolean hasWork() {
    return !program.planned().isEmpty()
        || !program.rules().isEmpty()
        || scripts.exist()
        || hooks.seeRows()
        || mapping.fields().stream().anyMatch(Mapping.Field::isLate);
  }

  /**
   * Gives the rows their values or their verdicts. {@code keys} has those of the chunk's earlier
   * rows.
   */
  void prepare(List<Passage> chunk, Set<List<String>> keys, boolean tellsMatches) {
    program.columns().values().forEach(column -> evaluator.evaluate(column, chunk));
    boolean probes = !mapping.matchBy().isEmpty() && tellsMatches;
    List<List<String>> sought = new ArrayList<>();
    if (probes) {
      mapping.matchBy().forEach(field -> fill(field, chunk));
      chunk.forEach(
          passage ->
              sought.add(
                  passage.action.equals("insert") && passage.isLive()
                      ? probe(passage, keys)
                      : List.of()));
    }
    chunk.forEach(hooks::before);
    program.rules().forEach(rule -> check(rule, chunk));
    // What creates records comes last, so that a row that fails leaves none behind.
    for (boolean creating : new boolean[] {false, true}) {
      IntStream.range(0, mapping.fields().size())
          .filter(field -> mapping.fields().get(field).term().creates() == creating)
          .forEach(field -> fill(field, chunk));
      program.variables().values().stream()
          .filter(variable -> variable.creates() == creating)
          .forEach(variable -> evaluator.evaluate(variable, chunk));
      chunk.forEach(passage -> Optional.ofNullable(passage.row.fault()).ifPresent(passage::stop));
    }
    for (int i = 0; i < chunk.size(); i++) {
      Passage passage = chunk.get(i);
      if (passage.isLive()) {
        passage.row.setComputed();
        if (!passage.preset.isEmpty()) {
          hooks.take("on_before", passage, passage.preset);
        }
        // on_before may have changed what the row is matched by.
        if (probes
            && passage.row.resultId() == null
            && !(passage.changed.isEmpty() && passage.preset.isEmpty())) {
          passage.action = "insert";
          sought.set(i, probe(passage, keys));
        }
        hooks.row(passage);
      }
    }
    IntStream.range(0, sought.size())
        .filter(i -> chunk.get(i).isLive())
        .forEach(i -> keys.add(sought.get(i)));
  }

  void count(Result result) {
    if (program.python() != null) {
      counts.merge(
          (result.verb() == Verb.UNLINKED ? Verb.CREATED : result.verb()).word(), 1L, Long::sum);
    }
  }

  /** Logs what the rules have found since the last time. */
  void report() {
    new TreeMap<>(broken)
        .forEach(
            (what, rows) ->
                around.scope().log(mapping.name() + ", " + Words.count(rows, "row") + " " + what));
    broken.clear();
    long rows = warned.getAndSet(0);
    around
        .scope()
        .run()
        .filter(run -> rows > 0)
        .ifPresent(run -> run.record(around.staging().sql(), "warned", rows));
  }

  void complete() {
    hooks.complete(counts);
  }

  private void check(Program.Rule rule, List<Passage> chunk) {
    evaluator.evaluate(rule.test(), chunk);
    Logic.Rule spec = rule.spec();
    for (Passage passage : chunk) {
      if (passage.isLive() && !"t".equals(passage.get(rule.test()).text())) {
        switch (spec.otherwise()) {
          case SKIP -> passage.stop(new Rejection(Codes.SKIPPED, spec.message()));
          case ERROR -> passage.stop(new Rejection(Codes.RULE_FAILED, spec.message()));
          case WARN -> {
            warned.addAndGet(passage.row.warnings().isEmpty() ? 1 : 0);
            passage.row.warn(spec.message());
          }
        }
        broken.merge(
            (spec.otherwise() == Logic.Otherwise.WARN
                    ? "warned of: "
                    : spec.otherwise() == Logic.Otherwise.SKIP ? "skipped: " : "failed: ")
                + spec.message(),
            1L,
            Long::sum);
      }
    }
  }

  private void fill(int position, List<Passage> chunk) {
    Mapping.Field field = mapping.fields().get(position);
    evaluator.evaluate(field.term(), chunk);
    if (field.isLate() && field.role() != Mapping.Field.Role.OPTIONAL) {
      chunk.stream()
          .filter(Passage::isLive)
          .forEach(
              passage -> {
                if (field.term().how() instanceof Term.Formula) {
                  passage.give(position, passage.get(field.term()));
                } else {
                  passage.set(
                      position,
                      passage.has(field.term())
                          ? passage.get(field.term())
                          : passage.row.typed(position));
                }
              });
    }
  }

  /** Finds out whether a row will turn into an update, and gives its key. */
  private List<String> probe(Passage passage, Set<List<String>> earlier) {
    TableSpec.Match match = requireNonNull(mapping.spec().match());
    Translation translation = new Translation(passage.row, reference -> Translation.Waiting.BLOCK);
    List<String> key = new ArrayList<>();
    try {
      mapping
          .matchBy()
          .forEach(
              field -> key.add(requireNonNullElse(translation.outgoing(passage.row, field), "")));
    } catch (RejectedException failsLaterAnyway) {
      return List.of();
    }
    List<String> alike =
        key.stream()
            .map(part -> match.ignoreCase() ? part.toLowerCase(Locale.ROOT) : part)
            .toList();
    List<Target.Field> fields =
        mapping.matchBy().stream().map(mapping.target().fields()::get).toList();
    try {
      if (key.stream().noneMatch(String::isBlank)
          && (earlier.contains(alike)
              || !around
                  .destinations()
                  .ask(
                      mapping.destination(),
                      session ->
                          session.find(
                              mapping.target().table(), fields, match.ignoreCase(), List.of(key)))
                  .get(0)
                  .isEmpty())) {
        passage.action = match.then() == TableSpec.Then.UPDATE ? "update" : "match";
      }
    } catch (RejectedException cannotSearch) {
      passage.stop(cannotSearch.rejection());
    }
    return alike;
  }
}
