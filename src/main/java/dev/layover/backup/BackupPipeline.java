package dev.layover.backup;

import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;

import dev.layover.backup.merge.BackupMerge;
import dev.layover.backup.merge.IdentityAnswers;
import dev.layover.backup.merge.MissingRows;
import dev.layover.backup.merge.SuspendedChildren;
import dev.layover.backup.merge.TableChanges;
import dev.layover.backup.merge.TableReferences;
import dev.layover.backup.playbook.Playbook;
import dev.layover.backup.read.LandingTable;
import dev.layover.backup.read.LoadedTable;
import dev.layover.backup.read.ModelProjection;
import dev.layover.backup.read.ReadScope;
import dev.layover.backup.read.SourceReader;
import dev.layover.backup.read.TableRead;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.project.Variables;
import dev.layover.run.Progress;
import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.spi.Connectors;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.staging.Staging;
import dev.layover.staging.ledger.PlaybookState;
import dev.layover.staging.ledger.SourceCheck;
import dev.layover.staging.ledger.SourceCheckStore;
import dev.layover.staging.source.LandingTableStore;
import dev.layover.staging.table.StagedTable;
import dev.layover.staging.table.StagedTableStore;
import dev.layover.value.TypedValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a backup in two phases. The first reads the source into landing tables, and can be resumed
 * if it is interrupted. The second stages all those rows and replays the playbook in one
 * transaction, so either every table changes or none does.
 */
public final class BackupPipeline {
  private static final Logger LOG = LoggerFactory.getLogger(BackupPipeline.class);

  private final Project project;
  private final Connectors connectors;
  private final Staging staging;
  private final Progress progress;
  private final StopSignal stop;

  /**
   * The settings of one backup.
   *
   * @param withPlaybook whether to run a playbook that has never run; one that has run before is
   *     always replayed
   * @param resuming whether to keep the rows that an interrupted backup read
   * @param dryRun whether to roll everything back
   */
  public record Options(int threads, boolean withPlaybook, boolean resuming, boolean dryRun) {
    /**
     * A plain backup resumes an interrupted one, and runs the playbook only if it has run before.
     */
    public static Options forBackup(int threads) {
      return new Options(threads, false, true, false);
    }

    /**
     * A delta may be the last before a cutover, so it never resumes an interrupted backup, whose
     * rows may be stale.
     */
    public static Options forDelta(int threads, boolean withPlaybook) {
      return new Options(threads, withPlaybook, false, false);
    }

    public Options withDryRun(boolean rollBack) {
      return new Options(threads, withPlaybook, resuming, rollBack);
    }
  }

  public BackupPipeline(
      Project project, Connectors connectors, Staging staging, Progress progress, StopSignal stop) {
    this.project = project;
    this.connectors = connectors;
    this.staging = staging;
    this.progress = progress;
    this.stop = stop;
  }

  /** Replays the playbook without reading the source, in the caller's transaction. */
  public List<Playbook.Executed> replay() {
    return new BackupMerge(project, staging, progress, stop).replayAlone();
  }

  /** Drops what interrupted backups have read of these tables. */
  public void discardInterruptedReads(List<ReadScope> tables) {
    new LandingTableStore(staging.sql()).dropOfTables(namesOf(tables));
  }

  /**
   * Reads the tables, stages the new ones, and merges into those that are staged already.
   *
   * @param afterMerge runs in the merge's transaction; if it throws, the backup is rolled back
   */
  public <T> T run(
      List<ReadScope> tables, Options options, Function<List<TableChanges>, T> afterMerge) {
    Sql sql = staging.sql();
    Playbook playbook =
        options.withPlaybook() || project.hasApplication() || PlaybookState.hasRun(sql)
            ? Playbook.read(project)
            : Playbook.NONE;
    boolean resumable = options.resuming() && !options.dryRun();
    Set<String> tablesToResume =
        project.tables().stream()
            .map(TableSpec::name)
            .collect(Collectors.toCollection(HashSet::new));
    SourceReader reader =
        new SourceReader(
            project,
            staging,
            progress,
            stop,
            resumable ? LandingTable.Use.RESUMABLE : LandingTable.Use.FRESH,
            options.threads());
    try {
      List<TableRead> reads = reader.read(connectors, tables);
      return sql.inTransaction(
          options.dryRun(),
          () -> {
            List<TableChanges> changes = stage(reads, playbook);
            reader.record();
            discardInterruptedReads(tables);
            return afterMerge.apply(changes);
          });
    } catch (RefusedException e) {
      // The fix may have to be made in the source and take days, so these rows would be stale.
      if (resumable && reader.hasBegun()) {
        namesOf(tables).forEach(tablesToResume::remove);
      }
      throw e;
    } finally {
      // A new connection is used, since the failure may have broken the command's own.
      try (Sql connection = staging.connect()) {
        new LandingTableStore(connection).dropAllButResumable(tablesToResume);
      } catch (SqlFailure e) {
        LOG.warn("Landing tables stay for the next backup to drop", e);
      }
    }
  }

  /**
   * Reads the sources of the staged tables again, and stores how each differs from its backup. This
   * changes no staged row and needs no lock. It must not be called in a transaction.
   *
   * @param tables the tables with their filters unbound, as the project gives them
   * @param variables the values for those filters; {@code LAST_EXECUTION_TIMESTAMP} counts as empty
   */
  public List<SourceCheck> compare(List<TableSpec> tables, Variables variables, int threads) {
    try {
      List<TableRead> reads =
          new SourceComparison(project, connectors, staging.sql(), () -> comparisonReader(threads))
              .run(tables, variables.with(Variables.LAST, TypedValue.NULL));
      missedChanges(threads).find(tables, reads);
      Map<String, SourceCheck> stored = new SourceCheckStore(staging.sql()).all();
      return reads.stream().flatMap(read -> Stream.ofNullable(stored.get(read.name()))).toList();
    } finally {
      new LandingTableStore(staging.sql()).dropComparisons();
    }
  }

  /**
   * Compares the tables whose last read was incremental with their sources. Stores the changes that
   * the read missed, or the reason why the source cannot be read. Like {@link #compare}, this must
   * not be called in a transaction.
   */
  public void findMissed(List<TableSpec> tables, int threads) {
    try {
      missedChanges(threads).find(tables, List.of());
    } finally {
      new LandingTableStore(staging.sql()).dropComparisons();
    }
  }

  private MissedChanges missedChanges(int threads) {
    return new MissedChanges(
        project, staging.sql(), stop, scopes -> comparisonReader(threads).read(connectors, scopes));
  }

  private SourceReader comparisonReader(int threads) {
    return new SourceReader(project, staging, progress, stop, LandingTable.Use.CHECK, threads);
  }

  /** Returns the service that settles rows which are held for a reused or respelt key. */
  public IdentityAnswers identityAnswers() {
    return new IdentityAnswers(
        project, staging.sql(), new BackupMerge(project, staging, progress, stop));
  }

  private List<TableChanges> stage(List<TableRead> reads, Playbook playbook) {
    Sql sql = staging.sql();
    Set<String> staged = StagedTable.all(sql).keySet();
    List<LoadedTable> loadedTables = new ArrayList<>();
    Map<String, MissingRows> missing = new HashMap<>();
    Set<String> neverReusingKeys =
        reads.stream()
            .filter(TableRead::neverReusesKeys)
            .map(TableRead::name)
            .collect(Collectors.toSet());
    for (TableRead read : reads) {
      LoadedTable loaded =
          LoadedTable.modelled(
              sql, read.landingTables(), !staged.contains(read.name()), progress::note);
      loadedTables.add(loaded);
      missing.put(read.name(), new MissingRows(sql, read, loaded));
    }
    project.tables().stream()
        .filter(
            spec ->
                spec.model() != null && spec.model().isUnused() && !staged.contains(spec.name()))
        // The playbook may have made a table of that name for itself.
        .filter(
            spec ->
                !sql.exists(
                    "select where to_regclass(?) is not null", "stage." + quote(spec.name())))
        .forEach(spec -> loadedTables.add(ModelProjection.empty(sql, spec)));
    List<TableChanges> changes =
        new BackupMerge(project, staging, progress, stop)
            .run(
                loadedTables,
                playbook,
                (name, merge) ->
                    merge.run(requireNonNull(missing.get(name)), neverReusingKeys.contains(name)),
                new SuspendedChildren(sql, new TableReferences(project, connectors, sql))::hold);
    Map<String, StagedTable> tables = StagedTable.all(sql);
    for (TableRead read : reads) {
      requireNonNull(missing.get(read.name())).record(requireNonNull(tables.get(read.name())));
      new StagedTableStore(sql)
          .setSourceAddresses(
              read.name(),
              read.landingTables().stream().map(landing -> landing.job().address()).toList());
    }
    return changes.subList(0, reads.size());
  }

  private static List<String> namesOf(List<ReadScope> tables) {
    return tables.stream().map(scope -> scope.table().name()).toList();
  }
}
