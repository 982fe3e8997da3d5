package dev.layover.restore.flow;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.Codes;
import dev.layover.connector.Rejection;
import dev.layover.mapping.Mapping;
import dev.layover.mapping.Program;
import dev.layover.project.Value;
import dev.layover.run.StoppedException;
import dev.layover.script.Interpreter;
import dev.layover.script.ScriptFailure;
import dev.layover.staging.Result;
import dev.layover.staging.Verb;
import dev.layover.text.Words;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The hooks of one table's script. After a row's error, or a hook's own, none is called again. One
 * thread at a time.
 */
final class Hooks {
  private final Mapping mapping;
  private final Program program;
  private final boolean seesWritten;
  private boolean started;
  private @Nullable String halt;

  Hooks(Mapping mapping) {
    this.mapping = mapping;
    program = mapping.program();
    seesWritten = program.hasHook("on_after");
  }

  boolean seeRows() {
    return Stream.of("on_before", "on_row", "on_after").anyMatch(program::hasHook);
  }

  /** Why the run has to stop, once the row at fault has its result. */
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

  void before(Passage passage) {
    react("on_before", passage, Map.of(), null)
        .ifPresent(
            reaction -> {
              passage.change(reaction.source());
              mapping.references().stream()
                  .flatMap(reference -> reference.slots().stream())
                  .map(slot -> mapping.fields().get(slot.field()))
                  .filter(field -> passage.hasChanged(field.inputs()))
                  .findFirst()
                  .ifPresent(
                      field ->
                          fail(
                              passage,
                              "on_before changes what the reference "
                                  + field.name()
                                  + " is made from, which is translated already. Change it in staging, or set the destination's key in row.target"));
              passage.preset = reaction.target();
            });
  }

  void row(Passage passage) {
    if (program.hasHook("on_row")) {
      react("on_row", passage, passage.target(), null)
          .ifPresent(reaction -> take("on_row", passage, reaction.target()));
    }
  }

  /** Gives the error that the hook found in a row which is written already. */
  Optional<Rejection> after(Passage passage, Result result) {
    boolean wasHalted = halt != null;
    if (seesWritten) {
      react("on_after", passage, passage.row.isComputed() ? passage.target() : Map.of(), result);
    }
    return wasHalted || halt == null
        ? Optional.empty()
        : Optional.ofNullable(passage.row.verdict());
  }

  void take(String hook, Passage passage, Map<String, Value> changes) {
    passage
        .take(changes)
        .ifPresent(name -> fail(passage, hook + " " + unknownColumn(mapping, name)));
  }

  static String unknownColumn(Mapping mapping, String name) {
    return "sets \""
        + name
        + "\", which is no column of "
        + mapping.target().table().fullName()
        + " that can be sent. "
        + Words.suggest(name, mapping.target().fieldNames()).replaceFirst("\\.$", "");
  }

  private Optional<Interpreter.Reaction> react(
      String hook, Passage passage, Map<String, Value> target, @Nullable Result result) {
    if (!program.hasHook(hook) || halt != null || (result == null && !passage.isLive())) {
      return Optional.empty();
    }
    Optional<Result> done = Optional.ofNullable(result);
    Interpreter.RowView view =
        new Interpreter.RowView(
            passage.fresh,
            passage.row.rowId(),
            passage.action,
            passage.all(program.columns()),
            target,
            passage.all(program.variables()),
            done.map(each -> each.verb() == Verb.UNLINKED ? Verb.CREATED : each.verb())
                .map(Verb::word)
                .orElse(null),
            done.map(Result::status).map(Rejection::subject).orElse(null),
            done.map(Result::resultId).orElse(null));
    passage.fresh = false;
    try {
      Interpreter.Reaction reaction = requireNonNull(program.python()).call(hook, view);
      String because = reaction.message() == null ? "" : ": \"" + reaction.message() + "\"";
      if (reaction.error()) {
        fail(passage, hook + " set row.error" + because);
      } else if (reaction.ignore() && result == null) {
        passage.stop(new Rejection(Codes.SKIPPED, hook + " set row.ignore" + because));
      }
      return Optional.of(reaction).filter(taken -> passage.isLive());
    } catch (ScriptFailure e) {
      fail(passage, hook + " " + e.getMessage());
      return Optional.empty();
    }
  }

  private void fail(Passage passage, String why) {
    passage.row.setVerdict(new Rejection(Codes.SCRIPT_ERROR, why));
    halt =
        "In "
            + mapping.spec().logic().script()
            + ", at row_id "
            + passage.row.rowId()
            + " of "
            + mapping.name()
            + ", "
            + why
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
