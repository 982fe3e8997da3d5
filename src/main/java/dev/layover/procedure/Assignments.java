package dev.layover.procedure;

import dev.layover.project.ProcedureSpec;
import dev.layover.project.RowLogicSpec;
import dev.layover.project.ValueSpec;
import dev.layover.project.VariableType;
import dev.layover.project.Variables;
import dev.layover.python.ScriptFailure;
import dev.layover.run.RefusedException;
import dev.layover.script.Interpreter;
import dev.layover.script.RunContext;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.value.TypedValue;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Evaluates and assigns the variables of a procedure. */
final class Assignments {
  private Assignments() {}

  /**
   * Returns the values of {@code --var}, keyed by the variables' declared spellings.
   *
   * @param lacks how the error for an unknown variable starts
   */
  static Map<String, String> named(
      Map<String, String> given, Collection<String> declared, String lacks) {
    Map<String, String> named = new HashMap<>();
    given.forEach(
        (name, value) ->
            named.put(
                Names.find(name, declared)
                    .orElseThrow(
                        () ->
                            new RefusedException(
                                lacks
                                    + " a variable \""
                                    + name
                                    + "\". "
                                    + Messages.suggest(name, declared))),
                value));
    return named;
  }

  /**
   * Sets the variables that a procedure starts with. A default may use the variables that are
   * declared above it.
   */
  static void start(
      RunContext context,
      ProcedureSpec procedure,
      Variables builtIn,
      Map<String, TypedValue> given) {
    context.use(builtIn);
    for (ProcedureSpec.Variable variable : procedure.variables()) {
      Function<String, RefusedException> refusal =
          problem -> variable.location().refuse("the variable " + variable.name() + " " + problem);
      TypedValue value = given.get(variable.name());
      if (value == null) {
        value =
            variable.initial() == null
                ? TypedValue.NULL
                : evaluate(context, variable.initial(), refusal);
      }
      context.use(
          context.variables().with(variable.name(), variable.type().convert(value, refusal)));
    }
  }

  static void set(
      RunContext context,
      ProcedureSpec procedure,
      ProcedureSpec.Step step,
      String name,
      TypedValue value) {
    VariableType type =
        procedure.variable(name).orElseThrow(() -> undeclared(procedure, step, name)).type();
    context.use(
        context
            .variables()
            .with(
                name,
                type.convert(
                    value, problem -> step.refuse("sets " + name + ", which " + problem))));
  }

  static RefusedException undeclared(
      ProcedureSpec procedure, ProcedureSpec.Step step, String name) {
    return step.refuse(
        "sets \""
            + name
            + "\", which is not among the variables of \""
            + procedure.name()
            + "\". "
            + Messages.suggest(name, procedure.variableNames()));
  }

  /**
   * Evaluates a constant, a variable or a formula.
   *
   * @param refusal makes the error from the end of a sentence, such as "raised KeyError"
   */
  static TypedValue evaluate(
      RunContext context, ValueSpec value, Function<String, RefusedException> refusal) {
    if (value instanceof ValueSpec.Formula formula) {
      Interpreter.Answer answer =
          withFormula(
              context,
              formula,
              refusal,
              (python, compiled) -> python.evaluate(compiled, List.of(List.of()), false).get(0));
      if (answer.error() != null) {
        throw refusal.apply("raised " + answer.error());
      }
      return answer.value();
    }
    return value instanceof ValueSpec.Variable variable
        ? context.variables().get(variable.name(), refusal)
        : new TypedValue("text", ((ValueSpec.Constant) value).text());
  }

  /** Refuses a value that names an unknown variable, without running its formula. */
  static void check(
      RunContext context, ValueSpec value, Function<String, RefusedException> refusal) {
    if (value instanceof ValueSpec.Formula formula) {
      withFormula(context, formula, refusal, (python, compiled) -> compiled);
    } else {
      evaluate(context, value, refusal);
    }
  }

  private static <T> T withFormula(
      RunContext context,
      ValueSpec.Formula formula,
      Function<String, RefusedException> refusal,
      BiFunction<Interpreter, Interpreter.Compiled, T> work) {
    try (Interpreter python =
        new Interpreter(context, null, RowLogicSpec.DEFAULT_TIMEOUT, "A procedure's formula")) {
      return work.apply(
          python,
          python.compile(formula.text(), name -> Optional.empty(), List.of(), List.of(), refusal));
    } catch (ScriptFailure e) {
      throw refusal.apply(e.getMessage() + ".");
    }
  }
}
