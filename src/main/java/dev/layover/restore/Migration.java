package dev.layover.restore;

import dev.layover.connector.Connectors;
import dev.layover.connector.Session;
import dev.layover.postgres.Sql;
import dev.layover.project.Project;
import dev.layover.restore.plan.Planner;
import dev.layover.run.Audience;
import dev.layover.run.Progress;
import dev.layover.run.StopSignal;
import dev.layover.script.Scope;
import dev.layover.staging.Calls;
import dev.layover.staging.Journal;
import dev.layover.staging.RunLog;
import dev.layover.staging.Staging;
import dev.layover.staging.WriteBack;
import dev.layover.staging.WriteLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A project that one command has to itself. Opening it takes the write lock and settles the
 * journal, so that the command starts from staging that tells the truth.
 */
public final class Migration implements AutoCloseable {
  final Project project;
  final Staging staging;
  final Progress progress;
  final StopSignal stop;
  final Destinations destinations;
  final Journal journal;
  final Calls calls;
  final WriteBack writeBack;
  final Patience patience;
  private final Scope scope;
  private final @Nullable WriteLock lock;

  private Migration(
      Project project,
      Connectors connectors,
      Staging staging,
      Progress progress,
      StopSignal stop,
      boolean writes) {
    this.project = project;
    this.staging = staging;
    this.progress = progress;
    this.stop = stop;
    destinations = new Destinations(project, connectors, new Audience(progress::note, stop));
    calls = new Calls(staging);
    journal = new Journal(staging);
    writeBack = new WriteBack(staging, progress, stop);
    patience = new Patience(progress, stop);
    scope = new Scope(project, new RunLog(staging, progress), stop);
    lock = writes ? new WriteLock(staging) : null;
  }

  public static Migration open(
      Project project, Connectors connectors, Staging staging, Progress progress, StopSignal stop) {
    return withoutSettling(project, connectors, staging, progress, stop)
        .settled(Recovery::settleAll);
  }

  /** Settles only what reading the destination can settle. */
  public static Migration forDryRun(
      Project project, Connectors connectors, Staging staging, Progress progress, StopSignal stop) {
    return withoutSettling(project, connectors, staging, progress, stop)
        .settled(Recovery::settleByReading);
  }

  private Migration settled(Consumer<Recovery> settling) {
    try {
      settling.accept(new Recovery(this));
      return this;
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** For a reset, whose destination may be no more. */
  public static Migration withoutSettling(
      Project project, Connectors connectors, Staging staging, Progress progress, StopSignal stop) {
    return new Migration(project, connectors, staging, progress, stop, true);
  }

  /** For a preview, which works beside a run. */
  public static Migration forReading(
      Project project, Connectors connectors, Staging staging, Progress progress, StopSignal stop) {
    return new Migration(project, connectors, staging, progress, stop, false);
  }

  /** Settles what an earlier step that failed has left open. */
  public void settle() {
    new Recovery(this).settleOpen();
  }

  public Project project() {
    return project;
  }

  public Staging staging() {
    return staging;
  }

  public Scope scope() {
    return scope;
  }

  boolean mayWrite() {
    return lock != null;
  }

  public Sql sql() {
    return staging.sql();
  }

  Planner planner() {
    return new Planner(sql(), project, stop);
  }

  /** Reads from a destination, through any short outage. */
  <T> T ask(String destination, Function<Session, T> question) {
    return patience.attempt(destination, failures -> destinations.with(destination, question));
  }

  @Override
  public void close() {
    try (lock;
        destinations) {
      scope.close();
    }
  }
}
