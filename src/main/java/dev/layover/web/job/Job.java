package dev.layover.web.job;

import dev.layover.text.Names;
import java.nio.file.Path;
import dev.layover.run.RefusedException;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;
import dev.layover.procedure.Procedure;
import dev.layover.review.WriteTargets;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.function.Function;
import static java.util.Objects.requireNonNullElse;
/**
 * A command that was asked for in the console. One that asks first goes from its trial, if it has
 * one, to the user's agreement, and only then runs. Thread-safe.
 */
public final class Job {
  /** The exit statuses up to this one mean that a command finished. */
  private static final int FINISHED = 1;

  /** How far a job is. */
  public enum Stage {
    TRYING, ASKING, RUNNING, ENDED,
    /** Its trial failed, or the user did not agree. */
    DROPPED
  }

  private final int id;
  private final CommandCatalog.Call call;
  private final WriteTargets targets;
  private final Function<List<String>, CommandProcess> starter;
  private final @Nullable CommandProcess trial;
  private @Nullable CommandProcess run;
  private boolean isDeclined;

  /** Starts the trial or, if the command does not ask first, the command. */
  Job(int id, CommandCatalog.Call call, WriteTargets targets, Function<List<String>, CommandProcess> starter) {
    this.id = id;
    this.call = call;
    this.targets = targets;
    this.starter = starter;
    trial = call.trial().isEmpty() ? null : starter.apply(call.trial());
    run = call.asksFirst() ? null : starter.apply(call.agreed());
  }

  public int id() {
    return id;
  }

  public CommandCatalog.Call call() {
    return call;
  }

  public @Nullable CommandProcess trial() {
    return trial;
  }

  public synchronized @Nullable CommandProcess run() {
    return run;
  }

  public synchronized Stage stage() {
    if (run != null) {
      return run.status() == null ? Stage.RUNNING : Stage.ENDED;
    }
    Integer tried = trial == null ? Integer.valueOf(0) : trial.status();
    if (tried == null) {
      return Stage.TRYING;
    }
    return isDeclined || tried > FINISHED ? Stage.DROPPED : Stage.ASKING;
  }

  /** Returns the procedure that it runs, as it was when the job was asked for. */
  public WriteTargets.@Nullable Procedure procedure() {
    String name = call.procedure();
    return name == null ? null : Names.find(name, targets.procedures(), WriteTargets.Procedure::name).orElse(null);
  }

  /** Returns the connections that it may write to. */
  public List<WriteTargets.Target> destinations() {
    return Stream.concat(
            call.writesToDestination() ? targets.destinations().stream() : Stream.empty(),
            Stream.ofNullable(procedure()).flatMap(procedure -> procedure.sqlConnections().stream()))
        .distinct()
        .toList();
  }

  /** Returns the file that it has written for the user, if it has finished. */
  public synchronized @Nullable Path file() {
    Path output = call.output();
    return run != null && output != null && requireNonNullElse(run.status(), Integer.MAX_VALUE) <= FINISHED && Files.isRegularFile(output) ? output : null;
  }

  /** Runs the command once, and only if the project is still as it was when the user was shown it. */
  public synchronized void agree(WriteTargets now) {
    if (stage() != Stage.ASKING) {
      throw new RefusedException("This command is not waiting for an answer. Load the page again.");
    }
    if (!now.version().equals(targets.version())) {
      throw new RefusedException("The project, its rows or its runs have changed since this was shown, so nothing was started.\nPress \"Look again\" to see what the command would do now.");
    }
    run = starter.apply(call.agreed());
  }

  /** Stops the command or its trial, or says no to it. */
  public synchronized void stop() {
    isDeclined = true;
    Stream.of(trial, run).filter(Objects::nonNull).forEach(CommandProcess::stop);
  }
}
