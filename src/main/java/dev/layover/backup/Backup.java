package dev.layover.backup;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.Connectors;
import dev.layover.connector.Extract;
import dev.layover.connector.Source;
import dev.layover.connector.Table;
import dev.layover.connector.UnavailableException;
import dev.layover.postgres.Sql;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.run.Progress;
import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.run.StoppedException;
import dev.layover.staging.Run;
import dev.layover.staging.Shape;
import dev.layover.staging.StagedTable;
import dev.layover.staging.Staging;
import dev.layover.staging.TableMaker;
import dev.layover.text.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Reads tables into staging: all of them or, if anything goes wrong, none. */
public final class Backup {
  private final Project project;
  private final Connectors connectors;
  private final Staging staging;
  private final Progress progress;
  private final StopSignal stop;

  /** How many rows of a table were read. */
  public record Read(String table, long rows) {}

  private record Job(TableSpec spec, Shape shape, Extract extract) {}

  public Backup(
      Project project, Connectors connectors, Staging staging, Progress progress, StopSignal stop) {
    this.project = project;
    this.connectors = connectors;
    this.staging = staging;
    this.progress = progress;
    this.stop = stop;
  }

  public List<Read> run(Run run, List<TableSpec> tables) {
    Sql sql = staging.sql();
    Set<String> staged = StagedTable.all(sql).keySet();
    List<String> again = tables.stream().map(TableSpec::name).filter(staged::contains).toList();
    if (!again.isEmpty()) {
      throw new RefusedException(
          "Already staged: "
              + Words.list(again)
              + ". Another backup would overwrite the edits and results there.\nName the tables that are not staged yet: layover backup TABLE...");
    }
    Map<String, Source> sources = new HashMap<>();
    try {
      List<Job> jobs = tables.stream().map(spec -> prepare(spec, sources)).toList();
      return sql.inTransaction(
          () -> {
            List<Read> reads =
                jobs.stream()
                    .map(
                        job ->
                            new Read(
                                job.spec().name(),
                                TableMaker.create(
                                    sql,
                                    job.spec().name(),
                                    job.shape(),
                                    receiver -> read(job, receiver))))
                    .toList();
            run.record(sql, "read", reads.stream().mapToLong(Read::rows).sum());
            return reads;
          });
    } finally {
      sources.values().forEach(Source::close);
    }
  }

  private Job prepare(TableSpec spec, Map<String, Source> sources) {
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
    Shape shape = Shape.of(name, table, extract.columns(), List.of());
    shape.resolve(spec.key(), shape.names(), message -> spec.refuse("key", message));
    return new Job(spec, shape, extract);
  }

  private void read(Job job, Consumer<byte[]> receiver) {
    try (Progress.Meter meter = progress.meter(job.spec().name(), job.extract().estimatedRows())) {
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
