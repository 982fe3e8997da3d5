package dev.layover.web.job;

import static java.util.Objects.requireNonNullElse;

import dev.layover.review.WriteTargets;
import dev.layover.run.RefusedException;
import dev.layover.text.Names;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A command that was asked for in the console. One that asks first goes from its trial, if it has
 * one, to the user's agreement, and only then runs. Thread-safe.
 */
public final class Job {
  /** The exit statuses up to this one mean that a command finished. */
  private static final int FINISHED = 1;

  /** How far a job is. */
  public enum Stage {
    TRYING,
    ASKING,
    RUNNING,
    ENDED,
    /** Its trial failed, or the user did not agree. */
    DROPPED
  }

  private final int id;
  private final CommandCatalog.Call call;
  private final Supplier<WriteTargets> project;
  private final WriteTargets targets;

  /** The count of edits that the user's answer rests on. A trial of the playbook adds to it. */
  private final CompletableFuture<Long> edits;

  private final Function<List<String>, CommandProcess> starter;
  private final @Nullable CommandProcess trial;
  private @Nullable CommandProcess run;
  private boolean isDeclined;
  private boolean isTrialSkipped;

  /** Starts the trial or, if the command does not ask first, the command. */
  Job(
      int id,
      CommandCatalog.Call call,
      Supplier<WriteTargets> project,
      Function<List<String>, CommandProcess> starter) {
    this.id = id;
    this.call = call;
    this.project = project;
    targets = project.get();
    this.starter = starter;
    trial = call.trial().isEmpty() ? null : starter.apply(call.trial());
    edits =
        trial == null
            ? CompletableFuture.completedFuture(targets.edits())
            : trial
                .end()
                .thenApplyAsync(
                    status -> (call.replaysPlaybook() ? project.get() : targets).edits());
    run = call.asksFirst() ? null : starter.apply(call.agreed());
  }

  public int id() {
    return id;
  }

  public CommandCatalog.Call call() {
    return call;
  }

  /** Returns null if it has no trial, or that was skipped. */
  public synchronized @Nullable CommandProcess trial() {
    return isTrialSkipped ? null : trial;
  }

  public synchronized @Nullable CommandProcess run() {
    return run;
  }

  public synchronized Stage stage() {
    if (run != null) {
      return run.status() == null ? Stage.RUNNING : Stage.ENDED;
    }
    Integer tried = trial == null ? Integer.valueOf(0) : trial.status();
    if (tried == null || !edits.isDone()) {
      return Stage.TRYING;
    }
    return isDeclined || edits.isCompletedExceptionally() || (tried > FINISHED && !isTrialSkipped)
        ? Stage.DROPPED
        : Stage.ASKING;
  }

  /** Returns the procedure that it runs, as it was when the job was asked for. */
  public WriteTargets.@Nullable Procedure procedure() {
    String name = call.procedure();
    return name == null
        ? null
        : Names.find(name, targets.procedures(), WriteTargets.Procedure::name).orElse(null);
  }

  /** Returns the connections that it backs up. */
  public List<WriteTargets.Target> sources() {
    return call.readsSource() ? targets.sources() : List.of();
  }

  /**
   * Returns the connections that it may write to. Any command that takes the lock finishes the
   * writes of a killed run.
   */
  public List<WriteTargets.Target> destinations() {
    return Stream.concat(
            (call.writesToDestination() || targets.hasUnsettledWrites())
                ? targets.destinations().stream()
                : Stream.empty(),
            Stream.ofNullable(procedure())
                .flatMap(procedure -> procedure.sqlConnections().stream()))
        .distinct()
        .toList();
  }

  /** Returns the file that it has written for the user, if it has finished. */
  public synchronized @Nullable Path file() {
    Path output = call.output();
    return run != null
            && output != null
            && requireNonNullElse(run.status(), Integer.MAX_VALUE) <= FINISHED
            && Files.isRegularFile(output)
        ? output
        : null;
  }

  /**
   * Runs the command once, and only if the project is still as it was when the user was shown it.
   */
  public synchronized void agree() {
    if (stage() != Stage.ASKING) {
      throw new RefusedException("This command is not waiting for an answer. Load the page again.");
    }
    WriteTargets now = project.get();
    if (!now.version().equals(targets.version()) || now.edits() != edits.join()) {
      throw new RefusedException(
          "The project, its rows or its runs have changed since this was shown, so nothing was started.\nPress \"Look again\" to see what the command would do now.");
    }
    run = starter.apply(call.agreed());
  }

  /** Stops a trial that takes too long, and goes on to ask. */
  public synchronized void skipTrial() {
    if (trial != null && stage() == Stage.TRYING) {
      isTrialSkipped = true;
      trial.stop();
    }
  }

  /** Stops the command or its trial, or says no to it. */
  public synchronized void stop() {
    isDeclined = true;
    Stream.of(trial, run).filter(Objects::nonNull).forEach(CommandProcess::stop);
  }
}
