package dev.layover.backup;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.Connectors;
import dev.layover.connector.Extract;
import dev.layover.connector.Source;
import dev.layover.connector.Table;
import dev.layover.connector.UnavailableException;
import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.run.Progress;
import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.run.StoppedException;
import dev.layover.staging.Conflicts;
import dev.layover.staging.Shape;
import dev.layover.staging.StagedTable;
import dev.layover.staging.Staging;
import dev.layover.staging.TableMaker;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads tables into staging and replays the playbook, in the caller's transaction: all of it
 * happens, or none.
 */
public final class Backup {
  /** A query with any of these may leave out rows that the source still has. */
  private static final Pattern FILTERED =
      Pattern.compile("(?i)\\b(where|having|limit|fetch|except|intersect|tablesample)\\b");

  private final Project project;
  private final Connectors connectors;
  private final Staging staging;
  private final Sql sql;
  private final Progress progress;
  private final StopSignal stop;

  private record Job(TableSpec spec, Shape shape, List<String> key, Extract extract) {}

  public Backup(
      Project project, Connectors connectors, Staging staging, Progress progress, StopSignal stop) {
    this.project = project;
    this.connectors = connectors;
    this.staging = staging;
    this.progress = progress;
    this.stop = stop;
    sql = staging.sql();
  }

  /** Replays the playbook alone. */
  public List<Playbook.Ran> replay() {
    Playbook playbook = Playbook.read(project);
    if (StagedTable.all(sql).isEmpty()) {
      throw new RefusedException("Nothing is staged yet. Run: layover backup");
    }
    if (playbook.steps().isEmpty() && !Replay.hasRunBefore(sql)) {
      return List.of();
    }
    lock(StagedTable.all(sql).values());
    return replay(playbook, Map.of());
  }

  /**
   * Stages new tables and merges into the others.
   *
   * @param withPlaybook whether to replay it even if it has never run; one that has is always
   *     replayed
   */
  public List<Changes> run(List<TableSpec> tables, boolean withPlaybook) {
    Playbook playbook =
        withPlaybook || Replay.hasRunBefore(sql) ? Playbook.read(project) : new Playbook(List.of());
    Map<String, StagedTable> staged = StagedTable.all(sql);
    Map<String, Source> sources = new HashMap<>();
    try {
      List<Job> jobs =
          tables.stream()
              .filter(spec -> !spec.isMadeByPlaybook())
              .map(spec -> prepare(spec, staged.get(spec.name()), sources))
              .toList();
      Map<String, SourceMerge> merges = new LinkedHashMap<>();
      jobs.stream()
          .filter(job -> staged.containsKey(job.spec().name()))
          .forEach(
              job ->
                  merges.put(
                      job.spec().name(),
                      new SourceMerge(
                          sql,
                          requireNonNull(staged.get(job.spec().name())),
                          job.shape(),
                          progress)));
      // With no playbook and no new types, only the rows that changed need to be carried into
      // stage.
      boolean replays =
          !playbook.steps().isEmpty()
              || Replay.hasRunBefore(sql)
              || merges.values().stream().anyMatch(SourceMerge::widens);
      if (replays) {
        new Replay(project, staging, progress).keepLayers();
      }
      List<Changes> changes =
          jobs.stream()
              .map(job -> read(job, staged.get(job.spec().name()), merges.get(job.spec().name())))
              .toList();
      lock(replays ? staged.values() : List.of());
      if (replays) {
        replay(
            playbook,
            merges.entrySet().stream()
                .collect(
                    Collectors.toMap(
                        Map.Entry::getKey, merge -> merge.getValue().before().relation())));
      } else {
        merges.forEach(
            (name, merge) -> {
              StagedTable table = requireNonNull(staged.get(name));
              merging(
                  table,
                  () ->
                      new LayerMerge(sql, table, merge.before(), merge.after(), progress)
                          .run(merge.before().relation()));
            });
        Conflicts.refreshAll(sql);
      }
      return changes;
    } finally {
      sources.values().forEach(Source::close);
    }
  }

  /**
   * What the DBA has built on a staged table, such as a view, a constraint or another type, may not
   * take the new rows.
   */
  static void merging(StagedTable table, Runnable work) {
    try {
      work.run();
    } catch (SqlFailure e) {
      if (ServerErrors.isPassing(e.reason())) {
        throw inUse(table, e);
      }
      throw new RefusedException(
          "Cannot merge into stage."
              + table.name()
              + ": "
              + ServerErrors.inFull(e.reason())
              + "\nIf a view, constraint or column type that was added by hand stands in the way, move it into the playbook.",
          e);
    }
  }

  private List<Playbook.Ran> replay(Playbook playbook, Map<String, String> fromSource) {
    try {
      List<Playbook.Ran> ran =
          new Replay(project, staging, progress).run(playbook, fromSource, stop);
      Conflicts.refreshAll(sql);
      return ran;
    } catch (SqlFailure e) {
      if (ServerErrors.isPassing(e.reason())) {
        throw e;
      }
      throw new RefusedException(
          "Cannot put what the playbook made into schema stage: "
              + ServerErrors.inFull(e.reason())
              + "\nRename or drop what stands in its way there.",
          e);
    }
  }

  /** Keeps edits by hand from falling between the steps of a merge. Reading goes on. */
  private void lock(Collection<StagedTable> tables) {
    sql.execute("set local lock_timeout = '20s'");
    for (StagedTable table : tables) {
      try {
        sql.execute("lock table " + table.stage() + " in exclusive mode");
      } catch (SqlFailure e) {
        throw inUse(table, e);
      }
    }
  }

  private static RuntimeException inUse(StagedTable table, SqlFailure failure) {
    return failure.is("55P03")
        ? new StoppedException(
            "Another session has a transaction open on stage."
                + table.name()
                + ". Commit it or roll it back.",
            failure)
        : failure;
  }

  private Job prepare(TableSpec spec, @Nullable StagedTable staged, Map<String, Source> sources) {
    String name = spec.source();
    if (name == null) {
      throw spec.refuse(
          "source", "has no source. Add \"source: CONNECTION\" to it or at the top of the file.");
    }
    Source source = sources.computeIfAbsent(name, key -> connectors.source(project.endpoint(key)));
    String query = spec.query();
    Table table =
        query != null
            ? null
            : source
                .catalog()
                .find(spec.from())
                .orElseThrow(
                    () ->
                        spec.refuse(
                            "from",
                            "comes from \""
                                + spec.from()
                                + "\", but \""
                                + name
                                + "\" has no such table. "
                                + Words.suggest(spec.from(), source.catalog().names())));
    Extract extract =
        reading(
            spec,
            () -> table != null ? source.extract(table) : source.extract(requireNonNull(query)));
    Shape shape =
        Shape.of(
            name,
            table,
            extract.columns(),
            staged == null ? List.of() : staged.shape().columns(),
            staged == null ? List.of() : staged.columns().keySet());
    // A key that the playbook or the DBA adds says nothing of which source row is which.
    List<String> present =
        Stream.concat(
                shape.names().stream(),
                staged == null ? Stream.of() : staged.columns().keySet().stream())
            .distinct()
            .toList();
    List<String> named = shape.resolve(spec.key(), present, message -> spec.refuse("key", message));
    return new Job(
        spec,
        shape,
        !named.isEmpty() && shape.names().containsAll(named) ? named : shape.key(),
        extract);
  }

  private Changes read(Job job, @Nullable StagedTable staged, @Nullable SourceMerge merge) {
    String name = job.spec().name();
    Extract.Rows rows =
        receiver -> {
          try (Progress.Meter meter = progress.meter(name, job.extract().estimatedRows())) {
            reading(
                job.spec(),
                () -> {
                  job.extract()
                      .rows()
                      .read(
                          line -> {
                            stop.check();
                            receiver.accept(line);
                            meter.advance(1);
                          });
                  return true;
                });
          }
        };
    if (staged == null || merge == null) {
      long read = TableMaker.create(sql, name, job.shape(), rows);
      return new Changes(name, read, read, 0, 0, 0);
    }
    String query = job.spec().query();
    List<Changes> changes = new ArrayList<>();
    merging(
        staged,
        () ->
            changes.add(
                merge.run(rows, job.key(), query == null || !FILTERED.matcher(query).find())));
    return changes.get(0);
  }

  private static <T> T reading(TableSpec spec, Supplier<T> work) {
    try {
      return work.get();
    } catch (RefusedException e) {
      throw spec.refuse(
          "from",
          "cannot be read from \""
              + spec.source()
              + "\": "
              + e.getMessage()
              + "\nCorrect its \"from:\", or the rights of the connection's user.");
    } catch (UnavailableException e) {
      throw new StoppedException(
          "Lost \""
              + spec.source()
              + "\" while reading "
              + spec.name()
              + ": "
              + e.getMessage()
              + "\nStaging is as it was before the backup.",
          e);
    }
  }
}
