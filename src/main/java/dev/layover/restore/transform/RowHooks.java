package dev.layover.restore.transform;

import static java.util.Objects.requireNonNull;

import dev.layover.mapping.model.Mapping;
import dev.layover.mapping.model.RowProgram;
import dev.layover.python.ScriptFailure;
import dev.layover.run.StoppedException;
import dev.layover.script.Interpreter;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.staging.journal.RowOutcome;
import dev.layover.staging.journal.RowResult;
import dev.layover.text.Messages;
import dev.layover.value.TypedValue;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Calls the hooks of one table's script. After a hook fails or sets {@code row.error}, no hook is
 * called again. Not thread-safe.
 */
final class RowHooks {
  private static final int ROWS_PER_REQUEST = 250;

  private final Mapping mapping;
  private final RowProgram program;
  private final boolean hasAfterHook;
  private boolean started;
  private @Nullable String halt;
  private @Nullable RowEvaluation haltedAt;

  /** The names that a hook is known to be allowed to set. Python waits after any other. */
  private final Set<String> knownColumns = new HashSet<>();

  RowHooks(Mapping mapping) {
    this.mapping = mapping;
    program = mapping.program();
    hasAfterHook = program.hasHook("on_after");
  }

  boolean seeRows() {
    return Stream.of("on_before", "on_row", "on_after").anyMatch(program::hasHook);
  }

  /**
   * Returns why the run has to stop once the failing row has its result, or empty if it may go on.
   */
  Optional<String> halt() {
    return Optional.ofNullable(halt);
  }

  void start() {
    if (!started) {
      started = true;
      call("on_start", Map.of());
    }
  }

  void complete(Map<String, Long> counts) {
    if (started && halt == null) {
      started = false;
      call("on_complete", counts);
    }
  }

  void before(RowEvaluation evaluation) {
    react(
        "on_before",
        evaluation.isLive() ? List.of(evaluation) : List.of(),
        same -> view(evaluation, Map.of()),
        (same, hookResult) -> {
          evaluation.change(hookResult.source());
          mapping.references().stream()
              .flatMap(reference -> reference.slots().stream())
              .map(slot -> mapping.fields().get(slot.field()))
              .filter(field -> evaluation.hasChanged(field.inputs()))
              .findFirst()
              .ifPresent(
                  field ->
                      fail(
                          evaluation,
                          "on_before changes what the reference "
                              + field.name()
                              + " is made from, which is translated already. Change it in staging, or set the destination's key in row.target"));
          evaluation.preset = hookResult.target();
        });
  }

  /** Calls {@code on_row} for the rows that are still to be sent. */
  void rows(List<RowEvaluation> chunk) {
    react(
        "on_row",
        chunk.stream().filter(RowEvaluation::isLive).toList(),
        evaluation -> view(evaluation, evaluation.target()),
        (evaluation, hookResult) -> take("on_row", evaluation, hookResult.target()));
  }

  /** Returns how many of the rows are left if those after one that halted the run are left out. */
  int countUntilHalt(List<RowEvaluation> chunk) {
    return halt == null ? chunk.size() : chunk.indexOf(haltedAt) + 1;
  }

  /** Calls {@code on_after}, and returns the error that it raised for the written row, if any. */
  Optional<Rejection> after(RowEvaluation evaluation) {
    boolean wasHalted = halt != null;
    if (hasAfterHook) {
      react(
          "on_after",
          List.of(evaluation),
          same -> view(evaluation, evaluation.row.isComputed() ? evaluation.target() : Map.of()),
          (same, ignored) -> {});
    }
    return wasHalted || halt == null
        ? Optional.empty()
        : Optional.ofNullable(evaluation.row.verdict());
  }

  void take(String hook, RowEvaluation evaluation, Map<String, TypedValue> changes) {
    evaluation
        .apply(changes)
        .ifPresentOrElse(
            name -> fail(evaluation, hook + " " + unknownColumn(mapping, name)),
            () -> knownColumns.addAll(changes.keySet()));
  }

  static String unknownColumn(Mapping mapping, String name) {
    return "sets \""
        + name
        + "\", which is no column of "
        + mapping.target().table().fullName()
        + " that can be sent. "
        + Messages.suggest(name, mapping.target().fieldNames()).replaceFirst("\\.$", "");
  }

  /**
   * Calls a hook for each row in turn, until one halts the run. {@code then} takes the result of
   * each row that is still to be sent.
   */
  private void react(
      String hook,
      List<RowEvaluation> rows,
      Function<RowEvaluation, Interpreter.RowView> viewOf,
      BiConsumer<RowEvaluation, Interpreter.HookResult> then) {
    Deque<RowEvaluation> waiting = new ArrayDeque<>(program.hasHook(hook) ? rows : List.of());
    while (!waiting.isEmpty() && halt == null) {
      List<Interpreter.RowView> views =
          waiting.stream().limit(ROWS_PER_REQUEST).map(viewOf).toList();
      try {
        requireNonNull(program.python())
            .call(
                hook,
                views,
                knownColumns,
                hookResult -> {
                  RowEvaluation evaluation = waiting.remove();
                  evaluation.fresh = false;
                  judge(hook, evaluation, hookResult);
                  if (evaluation.isLive()) {
                    then.accept(evaluation, hookResult);
                  }
                });
      } catch (ScriptFailure e) {
        fail(waiting.remove(), hook + " " + e.getMessage());
      }
    }
  }

  private void judge(String hook, RowEvaluation evaluation, Interpreter.HookResult hookResult) {
    String because = hookResult.message() == null ? "" : ": \"" + hookResult.message() + "\"";
    if (hookResult.error()) {
      fail(evaluation, hook + " set row.error" + because);
    } else if (hookResult.ignore() && evaluation.result == null) {
      evaluation.stop(new Rejection(StatusCodes.SKIPPED, hook + " set row.ignore" + because));
    }
  }

  private Interpreter.RowView view(RowEvaluation evaluation, Map<String, TypedValue> target) {
    Optional<RowResult> done = Optional.ofNullable(evaluation.result);
    return new Interpreter.RowView(
        evaluation.fresh,
        evaluation.row.rowId(),
        evaluation.action.word(),
        evaluation.all(program.columns()),
        target,
        evaluation.all(program.variables()),
        done.map(
                written ->
                    written.verb() == RowOutcome.UNLINKED ? RowOutcome.CREATED : written.verb())
            .map(RowOutcome::word)
            .orElse(null),
        done.map(RowResult::status).map(Rejection::subject).orElse(null),
        done.map(RowResult::resultId).orElse(null));
  }

  private void fail(RowEvaluation evaluation, String reason) {
    evaluation.row.setRejection(new Rejection(StatusCodes.SCRIPT_ERROR, reason));
    haltedAt = evaluation;
    halt =
        "In "
            + mapping.spec().logic().script()
            + ", at row_id "
            + evaluation.row.rowId()
            + " of "
            + mapping.name()
            + ", "
            + reason
            + ".\nThat row has failed, and the rows after it were not tried.";
  }

  private void call(String hook, Map<String, Long> counts) {
    try {
      if (program.hasHook(hook)) {
        requireNonNull(program.python()).call(hook, mapping.name(), counts);
      }
    } catch (ScriptFailure e) {
      throw new StoppedException(
          "In " + mapping.spec().logic().script() + ", " + hook + " " + e.getMessage() + ".", e);
    }
  }
}
