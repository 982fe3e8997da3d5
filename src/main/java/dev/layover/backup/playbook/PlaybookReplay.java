package dev.layover.backup.playbook;

import static dev.layover.sql.Quoting.literal;
import static dev.layover.sql.Quoting.quote;

import dev.layover.backup.layer.Layer;
import dev.layover.backup.layer.LayerDiff;
import dev.layover.backup.layer.LayerMerge;
import dev.layover.backup.layer.MergeFailures;
import dev.layover.mapping.zone.StatementZones;
import dev.layover.project.Project;
import dev.layover.project.StagedNames;
import dev.layover.project.TableSpec;
import dev.layover.project.answer.RowAnswers;
import dev.layover.run.Progress;
import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.sql.Sql;
import dev.layover.staging.Staging;
import dev.layover.staging.ledger.PlaybookState;
import dev.layover.staging.table.SourceSchema;
import dev.layover.staging.table.StagedTable;
import dev.layover.staging.table.StagedTableCreator;
import dev.layover.text.SqlTemplate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the playbook on fresh copies of the backed-up rows, and merges the result into the staged
 * tables.
 *
 * <p>While the playbook runs, the real schema {@code stage} is renamed and the copies take its
 * name. All this happens in one transaction, so no other session sees it.
 */
public final class PlaybookReplay {
  /** The schema that has this replay's result until it is merged. */
  static final String NEXT = "layover_next";

  /** The name that the real schema {@code stage} has while the playbook runs. */
  static final String LIVE = "layover_live";

  /**
   * The rows of one table that a backup has just changed in schema {@code original}.
   *
   * @param changed a relation of the rows that have changed or gone
   * @param added a relation of the new rows
   */
  public record SourceRows(String changed, String added) {}

  /** A table that has been merged, with at least those rows of its next layer that differ. */
  private record Merged(StagedTable table, LayerDiff diff, Layer next) {}

  private final Project project;
  private final Staging staging;
  private final Sql sql;
  private final Progress progress;
  private final ShapedTables shaped;
  private final OwnColumns ownColumns;

  public PlaybookReplay(Project project, Staging staging, Progress progress) {
    this.project = project;
    this.staging = staging;
    this.progress = progress;
    sql = staging.sql();
    shaped = new ShapedTables(sql);
    ownColumns = new OwnColumns(project, sql);
  }

  /** Replays the playbook on every table, and returns what each statement did. */
  public List<Playbook.Executed> run(Playbook playbook, StopSignal stop) {
    PlaybookInputs inputs = new PlaybookInputs(project, sql, playbook);
    return run(playbook, inputs, inputs.digest().isPresent(), table -> true, Map.of(), stop);
  }

  /**
   * Replays the playbook after a backup. If nothing but backed-up rows can have changed its result,
   * this leaves out the unchanged tables that it does not name, and does nothing if all are
   * unchanged. That relies on every change to schema {@code original} being followed by this call.
   *
   * @param fromSource has an entry for each table whose original has changed in any way
   */
  public void catchUp(Playbook playbook, Map<String, SourceRows> fromSource, StopSignal stop) {
    PlaybookInputs inputs = new PlaybookInputs(project, sql, playbook);
    Optional<String> digest = inputs.digest();
    boolean hasSameInputs = digest.isPresent() && PlaybookState.hadInputs(sql, digest.get());
    if (!hasSameInputs || !fromSource.isEmpty()) {
      run(
          playbook,
          inputs,
          digest.isPresent(),
          table ->
              !hasSameInputs
                  || fromSource.containsKey(table.name())
                  || inputs.mayName(table.name()),
          fromSource,
          stop);
    }
  }

  private List<Playbook.Executed> run(
      Playbook playbook,
      PlaybookInputs inputs,
      boolean wasSelfContained,
      Predicate<StagedTable> mayChange,
      Map<String, SourceRows> fromSource,
      StopSignal stop) {
    StatementZones zones = new StatementZones(project, sql);
    boolean playbookChanged = PlaybookState.staleness(project, sql).isPresent();
    PlaybookObjects objects = new PlaybookObjects(sql, playbook, StagedTable.all(sql).values());
    List<Playbook.Executed> executed = runOnCopies(playbook, mayChange, objects, zones, stop);

    objects.withdraw();
    adoptTables();
    Map<String, StagedTable> staged = StagedTable.all(sql);
    List<StagedTable> replayed = staged.values().stream().filter(mayChange).toList();
    shaped.borrowOriginals(replayed);
    KeyOrigins origins = new KeyOrigins(project, playbook, playbookChanged, staged.values());
    // A table's checks read the layers of other tables, so no layer is replaced until all are
    // merged.
    List<Merged> merges =
        replayed.stream()
            .map(table -> merge(table, fromSource.get(table.name()), origins))
            .toList();
    new PlaybookTables(sql, staged.keySet()).publish();
    objects.publish();
    if (playbook.isEmpty()) {
      sql.execute("drop schema " + StagedTable.SHAPED + ", " + NEXT + " cascade");
      PlaybookState.record(sql, Map.of());
      return executed;
    }
    merges.forEach(merged -> shaped.keep(merged.table(), merged.diff(), merged.next().relation()));
    staged.values().stream().filter(mayChange.negate()).forEach(shaped::carryOver);
    sql.execute(
        SqlTemplate.fill(
            "drop schema {shaped} cascade; alter schema {next} rename to {shaped}",
            Map.of("shaped", StagedTable.SHAPED, "next", NEXT)));
    PlaybookState.record(sql, playbook.files());
    if (zones.wereUsed()) {
      PlaybookState.recordZones(project, sql);
    }
    if (wasSelfContained) {
      inputs.digest().ifPresent(digest -> PlaybookState.recordInputs(sql, digest));
    }
    return executed;
  }

  /** Runs the playbook on copies of the chosen tables, and leaves them in schema {@link #NEXT}. */
  private List<Playbook.Executed> runOnCopies(
      Playbook playbook,
      Predicate<StagedTable> chosen,
      PlaybookObjects objects,
      StatementZones zones,
      StopSignal stop) {
    Collection<StagedTable> tables = StagedTable.all(sql).values();
    StatementZones zonesOfSecondRun = new StatementZones(project, sql);
    AddedKeyCheck keyCheck = new AddedKeyCheck(project, sql);
    sql.execute("alter schema stage rename to " + LIVE + "; create schema stage");
    tables.stream()
        .filter(chosen)
        .filter(table -> !table.schema().source().equals(TableSpec.PLAYBOOK))
        .forEach(this::copyOriginal);
    objects.lend(LIVE);
    sql.execute("set local layover.writing = off");
    sql.execute("savepoint before_playbook");
    List<Playbook.Executed> executed = playbook.run(sql, zones, ownColumns, stop);
    staging.resetSession();
    // A second run is costly, so it is made only if there are new keys that could be random.
    Map<String, String> newKeys =
        objects.lendsViews() || keyCheck.callsVolatileFunction(playbook)
            ? keyCheck.digestNewKeys()
            : Map.of();
    if (!newKeys.isEmpty()) {
      sql.execute("rollback to savepoint before_playbook");
      executed = playbook.run(sql, zonesOfSecondRun, ownColumns, stop);
      staging.resetSession();
      keyCheck.requireSameKeys(newKeys);
    }
    sql.execute("release savepoint before_playbook");
    objects.collect();
    executed =
        Stream.concat(executed.stream(), applyAnswers(playbook.answers(), tables).stream())
            .toList();
    sql.execute(
        "alter schema stage rename to " + NEXT + "; alter schema " + LIVE + " rename to stage");
    return executed;
  }

  /** A table that is not staged yet has no copy, and its answers wait for its backup. */
  private List<Playbook.Executed> applyAnswers(RowAnswers answers, Collection<StagedTable> staged) {
    List<Playbook.Executed> executed = new ArrayList<>();
    answers
        .byTable()
        .forEach(
            (name, ofTable) -> {
              TableSpec spec =
                  project
                      .table(name)
                      .orElseThrow(
                          () ->
                              AnswerReplay.refusal(
                                  ofTable.get(0),
                                  "layover.yml has no table \""
                                      + name
                                      + "\". Give its new name here, or delete its answers."));
              String copy = "stage." + quote(spec.name());
              if (!StagedTable.columnsOf(sql, copy).isEmpty()) {
                if (spec.isMadeByPlaybook()) {
                  ownColumns.complete(copy);
                }
                SourceSchema schema =
                    staged.stream()
                        .filter(table -> table.name().equals(spec.name()))
                        .map(StagedTable::schema)
                        .findFirst()
                        .orElse(SourceSchema.empty(TableSpec.PLAYBOOK));
                executed.add(new AnswerReplay(sql, spec, schema, ofTable).run(progress::note));
              }
            });
    return executed;
  }

  private Merged merge(StagedTable table, @Nullable SourceRows fromSource, KeyOrigins origins) {
    String made = NEXT + "." + quote(table.name());
    if (table.schema().source().equals(TableSpec.PLAYBOOK)) {
      // If the playbook no longer makes the table, an empty one takes its place.
      sql.execute("create table if not exists " + made + " (like " + table.shaped() + ")");
      ownColumns.complete(made);
    }
    Layer next = Layer.of(sql, NEXT, table.name());
    if (!next.columns().keySet().containsAll(StagedNames.OWN_COLUMNS)) {
      throw new RefusedException(
          "The playbook drops or renames stage."
              + table.name()
              + ", or one of Layover's columns in it.\nTo leave its rows out, set their row_exclusion; to reshape it, have the playbook create a new table beside it.");
    }
    return MergeFailures.runAndExplain(
        table,
        () -> {
          PlaybookRows rows = new PlaybookRows(sql, table, next);
          rows.identifyAdded(
              project.table(table.name()).map(TableSpec::key).orElse(List.of()), origins);
          rows.keepGone();
          rows.bringBack();
          Layer base = Layer.of(sql, StagedTable.SHAPED, table.name());
          LayerDiff diff = LayerDiff.of(sql, base, next, table.rowsRead());
          if (diff.isEmpty() && fromSource == null) {
            return new Merged(table, diff, next);
          }
          String changed = fromSource == null ? null : fromSource.changed();
          Layer nextRows = diff.narrow(sql, next, "layover_next_" + table.id(), changed);
          Layer baseRows = diff.narrow(sql, base, "layover_base_" + table.id(), changed);
          new LayerMerge(project, sql, table, baseRows, nextRows, progress).run(diff, changed);
          if (diff.dropsRows()) {
            rows.removeDropped();
          }
          if (fromSource != null && sql.exists("select from " + fromSource.added())) {
            rows.recordNeverStaged(fromSource.added());
          }
          return new Merged(table, diff, nextRows);
        });
  }

  /**
   * Stages the project's tables that the playbook has made for the first time. They have no
   * backed-up rows.
   */
  private void adoptTables() {
    Set<String> staged = StagedTable.all(sql).keySet();
    for (TableSpec spec : project.tables()) {
      if (spec.isMadeByPlaybook() && !staged.contains(spec.name())) {
        if (StagedTable.columnsOf(sql, NEXT + "." + quote(spec.name())).isEmpty()) {
          throw spec.refuse(
              "source",
              "says \"source: playbook\", but no statement in "
                  + Playbook.FOLDER
                  + "/ creates it.");
        }
        new PlaybookTables(sql, staged).withdraw(spec.name());
        SourceSchema schema = SourceSchema.empty(TableSpec.PLAYBOOK);
        StagedTableCreator.createBare(sql, "layover.intake_playbook", schema, true);
        StagedTableCreator.adopt(sql, spec.name(), schema, "layover.intake_playbook", 0);
      }
    }
  }

  private void copyOriginal(StagedTable table) {
    // The order is fixed, so that a statement which numbers rows gives the same numbers each time.
    sql.execute(
        SqlTemplate.fill(
            """
            create table {table} as {rows} where row_gone is null order by row_id;
            alter table {table} alter row_id set not null, alter row_source set default {source}, {batchRules};
            alter table {table} alter row_id add generated always as identity (start with {first});
            """
                + ShapedTables.ANALYZE,
            Map.of(
                "table", table.stage(),
                "rows", ShapedTables.asFirstStaged(table),
                "source", literal(table.schema().source()),
                "batchRules", StagedTableCreator.BATCH_RULES,
                "first", PlaybookRows.FIRST_ADDED)));
  }
}
