package dev.layover.procedure;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.project.ProcedureSpec;
import dev.layover.project.Project;
import dev.layover.project.Variables;
import dev.layover.python.ScriptFailure;
import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.run.StoppedException;
import dev.layover.script.RunContext;
import dev.layover.script.Script;
import dev.layover.spi.Connectors;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.staging.Staging;
import dev.layover.staging.journal.RunLifecycle;
import dev.layover.staging.ledger.Run;
import dev.layover.staging.ledger.RunRequest;
import dev.layover.staging.ledger.RunStore;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import dev.layover.value.TypedValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs a procedure's steps in order, and then its {@code finally} steps. A resumed procedure stays
 * the same run, so it has one start time and one undo takes it all back.
 */
public final class Procedure {
  private final Project project;
  private final Staging staging;
  private final Connectors connectors;
  private final RunContext context;
  private final StopSignal stop;
  private final StepLog log;
  private final TableSteps tables;
  private final Run run;
  private final int threads;

  /**
   * The request to run a procedure.
   *
   * @param variables the values of {@code --var}
   */
  public record Call(
      String name,
      Map<String, String> variables,
      @Nullable String since,
      boolean resume,
      int threads) {}

  private Procedure(
      Staging staging,
      Connectors connectors,
      RunContext context,
      TableSteps tables,
      Run run,
      int threads) {
    this.staging = staging;
    this.connectors = connectors;
    this.context = context;
    this.tables = tables;
    this.run = run;
    this.threads = threads;
    project = context.project();
    stop = context.stop();
    log = new StepLog(staging, run);
    context.start(run);
  }

  /**
   * Validates the procedure, and then runs or resumes it. A {@link RefusedException} is thrown only
   * before any step has run.
   */
  public static Run run(
      Staging staging, Connectors connectors, RunContext context, TableSteps tables, Call call) {
    Project project = context.project();
    Sql sql = staging.sql();
    ProcedureSpec procedure =
        project.procedure(call.name(), problem -> new RefusedException("The command " + problem));
    Map<String, TypedValue> given = new HashMap<>();
    Assignments.named(
            call.variables(),
            procedure.variableNames(),
            "\"" + procedure.name() + "\" does not have")
        .forEach((name, text) -> given.put(name, new TypedValue("text", text)));
    Optional<Run> unfinished = new RunStore(sql).findUnfinished(procedure.name());
    Variables builtIn = RunTimestamps.ofProcedure(sql, project, procedure, call.since());
    new ProcedureValidator(project, context, builtIn, sql)
        .check(procedure, call.resume() ? Set.copyOf(procedure.variableNames()) : given.keySet());
    Function<Run, Procedure> runner =
        run -> new Procedure(staging, connectors, context, tables, run, call.threads());
    if (call.resume()) {
      Run run =
          unfinished.orElseThrow(
              () ->
                  new RefusedException(
                      "The last run of \""
                          + procedure.name()
                          + "\" did not stop early, so there is none to resume. Leave out --resume."));
      if (!given.isEmpty() || call.since() != null) {
        throw new RefusedException(
            "A resumed run keeps its variables. Leave out --var and --since, or else --resume.");
      }
      return new RunLifecycle(staging).resume(run, again -> runner.apply(again).resume(procedure));
    }
    unfinished.ifPresent(
        run ->
            context.log(
                "Run "
                    + run.id()
                    + " of this procedure stopped early. This one starts from the first step; --resume would have gone on with that one."));
    Assignments.start(context, procedure, builtIn, given);
    return new RunLifecycle(staging)
        .run(
            RunRequest.ofProcedure(procedure.name()),
            run -> runner.apply(run).start(procedure, builtIn.overridden()));
  }

  private void start(ProcedureSpec procedure, boolean overridden) {
    Sql sql = staging.sql();
    sql.transaction(
        () -> {
          log.start(StepLog.START, "start", overridden ? "since" : "start", context.variables());
          log.done(sql, StepLog.START, context.variables());
          RunTimestamps.record(sql, run, context.variables());
          new RunStore(sql).setProcedure(run, procedure.name());
        });
    finish(procedure);
  }

  private void resume(ProcedureSpec procedure) {
    StepLog.Earlier start = log.earlier(StepLog.START).orElseThrow();
    Assignments.start(
        context,
        procedure,
        new Variables(start.variables(), procedure.overlap(), start.action().equals("since"))
            .builtIn(),
        start.variables());
    finish(procedure);
  }

  private void finish(ProcedureSpec procedure) {
    try {
      runSteps(procedure, "", false);
    } catch (RefusedException | StoppedException | SqlFailure e) {
      String others =
          Arrays.stream(e.getSuppressed())
              .filter(RefusedException.class::isInstance)
              .map(other -> "\nAlso: " + other.getMessage())
              .collect(joining());
      throw new StoppedException(e.getMessage() + others, e)
          .resumedBy("layover run " + Json.write(procedure.name()) + " --resume");
    }
  }

  /**
   * Runs all the steps of a procedure.
   *
   * @param afresh whether to run even the steps that an earlier attempt finished
   */
  private void runSteps(ProcedureSpec procedure, String prefix, boolean afresh) {
    List<RuntimeException> failures = new ArrayList<>();
    Set<String> renewed = new HashSet<>();
    try {
      for (int i = 0; i < procedure.steps().size(); i++) {
        stop.check();
        step(procedure, procedure.steps().get(i), prefix + (i + 1), afresh, renewed);
      }
    } catch (RuntimeException e) {
      failures.add(e);
    }
    stop.despiteStop(() -> runFinally(procedure, prefix, renewed, failures));
    if (!failures.isEmpty()) {
      failures.stream()
          .skip(1)
          .forEach(
              later ->
                  failures
                      .get(0)
                      .addSuppressed(
                          new RefusedException(String.valueOf(later.getMessage()), later)));
      throw failures.get(0);
    }
  }

  private void runFinally(
      ProcedureSpec procedure,
      String prefix,
      Set<String> renewed,
      List<RuntimeException> failures) {
    for (int i = 0; i < procedure.last().size(); i++) {
      try {
        step(procedure, procedure.last().get(i), prefix + "f" + (i + 1), true, renewed);
      } catch (RuntimeException e) {
        failures.add(e);
      }
    }
  }

  /**
   * Runs one step, or skips it if an earlier attempt finished it.
   *
   * @param renewed the variables that this attempt has set again, which a skipped step must not set
   *     back
   */
  private void step(
      ProcedureSpec procedure,
      ProcedureSpec.Step step,
      String number,
      boolean afresh,
      Set<String> renewed) {
    Optional<StepLog.Earlier> earlier = afresh ? Optional.empty() : log.earlier(number);
    Optional<StepLog.Earlier> done = earlier.filter(StepLog.Earlier::done);
    if (done.filter(
            was -> !was.label().equals(step.label()) || !was.action().equals(step.action().word()))
        .isPresent()) {
      throw step.refuse(
          "stands where this run did \""
              + done.get().label()
              + "\". Put the steps that were done back as they were, or run the procedure afresh.");
    }
    if (done.isPresent() && !step.always()) {
      step.sets().forEach(renewed::remove);
      done.get().variables().entrySet().stream()
          .filter(old -> !renewed.contains(old.getKey()))
          .forEach(old -> context.use(context.variables().with(old.getKey(), old.getValue())));
      return;
    }
    Variables own = context.variables();
    try {
      context.startStep(number);
      log.start(number, step.label(), step.action().word(), own);
      context.log("Step " + number + ": " + step.label());
      perform(
          procedure,
          step,
          number,
          earlier.isPresent() && done.isEmpty(),
          afresh || done.isPresent());
      staging.borrow(sql -> record(sql, number));
      context.variables().values().entrySet().stream()
          .filter(
              now ->
                  step.sets().contains(now.getKey())
                      || !now.getValue().equals(own.values().get(now.getKey())))
          .forEach(now -> renewed.add(now.getKey()));
    } catch (RuntimeException e) {
      context.use(own);
      log.failed(number, e);
      throw e;
    }
  }

  private void perform(
      ProcedureSpec procedure,
      ProcedureSpec.Step step,
      String number,
      boolean resumed,
      boolean afresh) {
    Consumer<Map<String, TypedValue>> outputs = values -> assignOutputs(procedure, step, values);
    switch (step.action()) {
      case ASSIGN ->
          step.values()
              .forEach(
                  each ->
                      Assignments.set(
                          context,
                          procedure,
                          step,
                          each.name(),
                          Assignments.evaluate(context, each.value(), step::refuse)));
      case SQL ->
          new SqlStep(project, staging, context, connectors, step)
              .run(outputs, sql -> record(sql, number));
      case SCRIPT -> script(procedure, step);
      case CALL -> outputs.accept(call(step, number, afresh));
      default -> outputs.accept(tables.run(step, run, threads, resumed));
    }
  }

  private void script(ProcedureSpec procedure, ProcedureSpec.Step step) {
    try {
      Map<String, TypedValue> set = new Script(context, step.subject(), step.timeout()).run();
      assignOutputs(procedure, step, set);
      set.keySet().removeAll(step.outputs().values());
      set.forEach((name, value) -> Assignments.set(context, procedure, step, name, value));
    } catch (ScriptFailure e) {
      throw step.refuse(e.getMessage() + ".");
    }
  }

  /** Runs a called procedure, and returns the variables that it ends with. */
  private Map<String, TypedValue> call(ProcedureSpec.Step step, String number, boolean afresh) {
    ProcedureSpec called = project.procedure(step.subject(), step::refuse);
    Variables own = context.variables();
    Map<String, TypedValue> inputs = new HashMap<>();
    step.values()
        .forEach(
            input ->
                inputs.put(
                    input.name(), Assignments.evaluate(context, input.value(), step::refuse)));
    Assignments.start(context, called, own.builtIn(), inputs);
    runSteps(called, number + ".", afresh);
    Map<String, TypedValue> ended = context.variables().values();
    context.use(own);
    return ended;
  }

  private void assignOutputs(
      ProcedureSpec procedure, ProcedureSpec.Step step, Map<String, TypedValue> values) {
    step.outputs()
        .forEach(
            (variable, output) -> {
              String name =
                  Names.find(output, values.keySet())
                      .orElseThrow(
                          () ->
                              step.refuse(
                                  "gave no output \""
                                      + output
                                      + "\". "
                                      + Messages.suggest(output, values.keySet())));
              Assignments.set(context, procedure, step, variable, requireNonNull(values.get(name)));
            });
  }

  private boolean record(Sql sql, String number) {
    log.done(sql, number, context.variables());
    return true;
  }
}
