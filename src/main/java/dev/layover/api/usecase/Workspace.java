package dev.layover.api.usecase;

import dev.layover.api.callback.FrontEnd;
import dev.layover.api.result.ResultRows;
import dev.layover.backup.BackupPipeline;
import dev.layover.procedure.CommandVariables;
import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.project.ProjectSecrets;
import dev.layover.project.TableSpec;
import dev.layover.project.Variables;
import dev.layover.restore.RowChoice;
import dev.layover.run.RecordedProgress;
import dev.layover.run.RefusedException;
import dev.layover.spi.Connectors;
import dev.layover.sql.Sql;
import dev.layover.sql.UserCondition;
import dev.layover.staging.ProgressPublisher;
import dev.layover.staging.Staging;
import dev.layover.staging.WriteLock;
import dev.layover.staging.ledger.HandoverStore;
import dev.layover.staging.table.StagedTable;
import java.nio.file.Path;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A project with its staging open, for the length of one call. All writing goes through it, under
 * the write lock.
 */
public final class Workspace implements AutoCloseable {
  private final Project project;
  private final Staging staging;
  private final Connectors connectors;
  private final FrontEnd frontEnd;
  private final RecordedProgress progress;

  private Workspace(Project project, Staging staging, Connectors connectors, FrontEnd frontEnd) {
    this.project = project;
    this.staging = staging;
    this.connectors = connectors;
    this.frontEnd = frontEnd;
    progress = new RecordedProgress(frontEnd.progress());
  }

  /** Reads the project in a folder, for a call that goes on to use its staging. */
  public static Project project(Path folder, Connectors connectors, FrontEnd frontEnd) {
    Project project = readProject(folder, frontEnd);
    Staging.settleOwner(project, connectors, frontEnd.progress());
    return project;
  }

  /** Refuses an unknown name among {@code tables} before it starts staging. */
  public static Workspace open(
      Path folder, List<String> tables, Connectors connectors, FrontEnd frontEnd) {
    Project project = project(folder, connectors, frontEnd);
    project.select(tables);
    return new Workspace(project, Staging.open(project, frontEnd.progress()), connectors, frontEnd);
  }

  public static Project readProject(Path folder, FrontEnd frontEnd) {
    Project project = ProjectFile.read(folder);
    ProjectSecrets.maskOf(project).install();
    frontEnd.projectRead(project);
    return project;
  }

  Project project() {
    return project;
  }

  Staging staging() {
    return staging;
  }

  Sql sql() {
    return staging.sql();
  }

  Connectors connectors() {
    return connectors;
  }

  void note(String line) {
    frontEnd.progress().note(line);
  }

  /** The project's names for these tables, or for all if there are none. */
  List<String> namesOf(List<String> tables) {
    return project.select(tables).stream().map(TableSpec::name).toList();
  }

  /**
   * Returns the tables that a {@code --where} condition is for. Naming a table also selects its
   * attachments, but they have other columns, so they are left out unless they are named too.
   */
  List<String> namesForCondition(List<String> tables) {
    List<TableSpec> named = tables.stream().flatMap(name -> project.table(name).stream()).toList();
    return project.select(tables).stream()
        .filter(table -> !table.isAttachmentTable() || named.contains(table))
        .map(TableSpec::name)
        .toList();
  }

  BackupPipeline backup() {
    return new BackupPipeline(project, connectors, staging, progress, frontEnd.stop());
  }

  CommandVariables variables(Map<String, String> given) {
    return new CommandVariables(sql(), project, given, this::note);
  }

  /**
   * Does work under the write lock, once the journal of any interrupted run is settled. A dry run
   * settles only what reading the destination can.
   *
   * @param variables those of the project's filters and fields. They may depend on earlier runs, so
   *     they are worked out under the lock
   */
  <T> T writing(boolean dryRun, Supplier<Variables> variables, Function<Engine, T> work) {
    return writingWithoutRecovery(
        engine -> {
          if (dryRun) {
            engine.recovery.settleByReading();
          } else {
            engine.recovery.settleAll();
          }
          engine.context.use(variables.get());
          return work.apply(engine);
        });
  }

  /** The same for work that takes no variables from the user. */
  <T> T writing(boolean dryRun, Function<Engine, T> work) {
    return writing(dryRun, () -> variables(Map.of()).forChecking(), work);
  }

  /**
   * Does work under the write lock and settles nothing, since the destination may no longer exist.
   */
  <T> T writingWithoutRecovery(Function<Engine, T> work) {
    frontEnd.writingStarts();
    return locked(
        () -> {
          new HandoverStore(sql()).requireNone();
          try (Engine engine = engine(true)) {
            return work.apply(engine);
          }
        });
  }

  /** Does work under the write lock, even if the project is handed over. */
  <T> T locked(Supplier<T> work) {
    try (WriteLock lock = new WriteLock(staging)) {
      ProgressPublisher publisher = new ProgressPublisher(lock, progress, frontEnd.stop());
      try (publisher) {
        return work.get();
      }
    }
  }

  private Engine engine(boolean holdsLock) {
    return new Engine(project, staging, connectors, backup(), progress, frontEnd.stop(), holdsLock);
  }

  /** Returns this staging with a project that is not saved. Only this workspace is to be closed. */
  Workspace with(Project draft) {
    return new Workspace(draft, staging, connectors, frontEnd);
  }

  FrontEnd frontEnd() {
    return frontEnd;
  }

  /** Returns those of these tables, or of all, that are staged. Refuses a named one that is not. */
  List<TableSpec> stagedSpecs(List<String> tables) {
    Map<String, StagedTable> staged = staged();
    tables.forEach(name -> new RowChoice(name, UserCondition.ALL_ROWS).staged(project, staged));
    return project.select(tables).stream().filter(spec -> staged.containsKey(spec.name())).toList();
  }

  /**
   * Like {@link #stagedSpecs}, without attachments. {@code --by} needs exactly one table to be
   * named.
   */
  List<TableSpec> specsForColumns(List<String> tables, List<String> by) {
    if (!by.isEmpty() && tables.size() != 1) {
      throw new RefusedException("--by names columns of one table. Name that table too.");
    }
    return stagedSpecs(tables).stream().filter(spec -> !spec.isAttachmentTable()).toList();
  }

  /** Returns one staged table, and refuses a name that the project or staging lacks. */
  StagedTable staged(String table) {
    return new RowChoice(table, UserCondition.ALL_ROWS).staged(project, staged());
  }

  /** Returns the staged tables, and refuses if there are none. */
  Map<String, StagedTable> staged() {
    return Optional.of(StagedTable.all(sql()))
        .filter(tables -> !tables.isEmpty())
        .orElseThrow(RefusedException::nothingStaged);
  }

  /**
   * Does work that writes nothing to a destination. It takes no lock, so it can go on beside a run.
   */
  <T> T reading(Map<String, String> given, Function<Engine, T> work) {
    return withDestinations(
        engine -> {
          engine.context.use(variables(given).forSending());
          return work.apply(engine);
        });
  }

  /** The same for work that evaluates no field, and so needs no variables. */
  <T> T withDestinations(Function<Engine, T> work) {
    try (Engine engine = engine(false)) {
      return work.apply(engine);
    }
  }

  /** Does work in a transaction of staging that is always rolled back. */
  <T> T rolledBack(Supplier<T> work) {
    return sql().inTransaction(true, work);
  }

  /** Streams a query's rows to the receiver. */
  void stream(String query, Consumer<ResultRows> receiver) {
    sql()
        .inTransaction(
            () ->
                sql()
                    .with(
                        connection -> {
                          try (Statement statement = connection.createStatement()) {
                            statement.setFetchSize(1_000);
                            receiver.accept(new ResultRows(statement.executeQuery(query)));
                            return true;
                          }
                        }));
  }

  @Override
  public void close() {
    staging.close();
  }
}
