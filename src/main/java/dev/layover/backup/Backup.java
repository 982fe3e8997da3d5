package dev.layover.backup;

import static dev.layover.postgres.Quoting.literal;
import static java.util.stream.Collectors.joining;

import dev.layover.connector.Connectors;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.run.Progress;
import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.staging.PlaybookState;
import dev.layover.staging.StagedTable;
import dev.layover.staging.Staging;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads tables into intakes, where an interrupted read can go on, and then stages them all and
 * replays the playbook in one transaction: all of that happens, or none.
 */
public final class Backup {
  private static final Logger LOG = LoggerFactory.getLogger(Backup.class);

  private final Project project;
  private final Connectors connectors;
  private final Staging staging;
  private final Progress progress;
  private final StopSignal stop;

  /**
   * How to back up.
   *
   * @param withPlaybook whether to replay it even if it has never run; one that has is always
   *     replayed
   * @param resuming whether to keep the rows that an interrupted backup read
   * @param dryRun whether to roll everything back
   */
  public record Manner(int threads, boolean withPlaybook, boolean resuming, boolean dryRun) {}

  public Backup(
      Project project, Connectors connectors, Staging staging, Progress progress, StopSignal stop) {
    this.project = project;
    this.connectors = connectors;
    this.staging = staging;
    this.progress = progress;
    this.stop = stop;
  }

  /** Replays the playbook alone, in the caller's transaction. */
  public List<Playbook.Ran> replay() {
    return new Merge(project, staging, progress, stop).replayAlone();
  }

  /** Drops what interrupted backups have read of these tables. */
  public void forget(List<TableSpec> tables) {
    Intake.discard(staging.sql(), among(tables));
  }

  /**
   * Stages new tables and merges into the others.
   *
   * @param then runs in the same transaction, and takes the backup with it if it throws
   */
  public <T> T run(List<TableSpec> tables, Manner manner, Function<List<Changes>, T> then) {
    Sql sql = staging.sql();
    Playbook playbook =
        manner.withPlaybook() || PlaybookState.hasRun(sql) ? Playbook.read(project) : Playbook.NONE;
    Map<String, StagedTable> staged = StagedTable.all(sql);
    boolean resumable = manner.resuming() && !manner.dryRun();
    String worthless = "fingerprint is null or not " + among(project.tables());
    List<List<Intake>> intakes = new ArrayList<>();
    try {
      new Harvest(project, staging, progress, stop, resumable, manner.threads())
          .read(connectors, tables, intakes);
      return sql.inTransaction(
          manner.dryRun(),
          () -> {
            List<Arrival> arrivals = new ArrayList<>();
            for (List<Intake> own : intakes) {
              TableSpec spec = own.get(0).job.spec();
              boolean lasting = !staged.containsKey(spec.name());
              arrivals.add(
                  spec.model() == null
                      ? Arrival.of(sql, own, lasting)
                      : Modelling.of(sql, own, lasting, progress::note));
            }
            project.tables().stream()
                .filter(
                    spec ->
                        spec.model() != null
                            && spec.model().isUnused()
                            && !staged.containsKey(spec.name()))
                .forEach(spec -> arrivals.add(Modelling.empty(sql, spec)));
            List<Changes> changes =
                new Merge(project, staging, progress, stop).run(arrivals, playbook);
            intakes.forEach(
                own ->
                    sql.execute(
                        "update layover.staged_table set source_addresses = ?::text[] where name = ?",
                        own.stream().map(intake -> intake.job.address()).toList(),
                        own.get(0).job.spec().name()));
            forget(tables);
            return then.apply(changes.subList(0, intakes.size()));
          });
    } catch (RefusedException e) {
      // The cure may be in the source, and may take days.
      worthless += resumable && !intakes.isEmpty() ? " or " + among(tables) : "";
      throw e;
    } finally {
      // The command's own connection may be what broke.
      try (Sql other = staging.connect()) {
        Intake.discard(other, worthless);
      } catch (SqlFailure e) {
        LOG.warn("Intakes stay for the next backup to drop", e);
      }
    }
  }

  private static String among(List<TableSpec> tables) {
    return "table_name = any (array["
        + tables.stream().map(table -> literal(table.name())).collect(joining(", "))
        + "]::text[])";
  }
}
