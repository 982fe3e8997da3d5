package dev.layover.api.usecase;

import dev.layover.api.request.RestoreRequest;
import dev.layover.api.request.RetryRequest;
import dev.layover.api.request.SendOptions;
import dev.layover.api.request.TweakRequest;
import dev.layover.api.result.Counts;
import dev.layover.api.result.Counts.Measure;
import dev.layover.api.result.WriteResult;
import dev.layover.restore.MappedTables;
import dev.layover.restore.MissingTables;
import dev.layover.restore.RowChoice;
import dev.layover.restore.create.HookCompletion;
import dev.layover.restore.create.Pilot;
import dev.layover.restore.create.RestoreSelection;
import dev.layover.restore.create.RetryService;
import dev.layover.restore.tweak.TweakSelection;
import dev.layover.restore.tweak.TweakService;
import dev.layover.restore.tweak.ValueChanges;
import dev.layover.review.Redactor;
import dev.layover.review.SensitiveColumns;
import dev.layover.run.RefusedException;
import dev.layover.staging.ledger.PlaybookState;
import dev.layover.staging.ledger.RunRequest;
import dev.layover.staging.table.StagedTable;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends staged rows to the destination: restore, retry and tweak. */
public record RestoreUseCase(Workspace workspace) {

  public WriteResult restore(RestoreRequest request) {
    SendOptions options = request.options();
    return sending(
        options,
        engine -> {
          if (request.limit() != null && request.only() == null) {
            throw new RefusedException(
                "--limit belongs to a pilot. Say of which table, as in: --only matters --limit 20");
          }
          return request.createTables()
              ? createTablesAndRestore(engine, request)
              : restore(engine, request);
        });
  }

  public WriteResult retry(RetryRequest request) {
    SendOptions options = request.options();
    return sending(
        options,
        engine -> {
          Supplier<RetryService.Retries> select =
              () ->
                  engine.retries.select(
                      engine.resolver.forWriting(options.tables()),
                      options.batch(),
                      among(request.only()),
                      request.resend(),
                      options.threads());
          if (options.dryRun()) {
            return dryRun(
                () -> {
                  RetryService.Retries selection = select.get();
                  return new Counts()
                      .add(Measure.TO_CREATE, selection.creations().rows())
                      .add(
                          Measure.TO_UPDATE,
                          engine.retries.previewUpdates(selection),
                          TweakService.EditCounts::table,
                          TweakService.EditCounts::rows);
                });
          }
          RunResults results = new RunResults(workspace);
          RetryService.Retries selection = select.get();
          return results.run(
              RunName.of(RunRequest.Kind.RETRY, options)
                  .with(request.resend(), "--resend")
                  .with(request.only() != null, "(some rows)"),
              selection.creations().tables().names(),
              run -> {
                engine.retries.run(selection, run, options.threads());
                engine.tweaks.sendHeldValues(workspace.project(), run, options.threads());
              });
        });
  }

  /**
   * Returns each table's condition for the rows that {@code --only} names. It lists their ids, as
   * they are now.
   */
  private Function<StagedTable, String> among(@Nullable String only) {
    if (only == null) {
      return table -> "true";
    }
    RowChoice choice = RowChoice.parse(only, RowChoice.ONLY_USAGE);
    StagedTable named = choice.staged(workspace.project(), workspace.staged());
    String ids =
        String.join(
            ",",
            workspace
                .sql()
                .texts(
                    "select row_id from "
                        + named.stage()
                        + " where status_referencecode <> '' and row_id in ("
                        + choice.rowIds(workspace.project(), workspace.sql(), named)
                        + ")"));
    return table -> table.id() == named.id() ? "row_id = any ('{" + ids + "}')" : "false";
  }

  public WriteResult tweak(TweakRequest request) {
    SendOptions options = request.options();
    return sending(
        options,
        engine -> {
          Supplier<TweakSelection> select =
              () ->
                  TweakSelection.ofEdits(
                      engine.resolver.forWriting(options.tables()),
                      options.batch(),
                      request.allBatches());
          if (options.dryRun()) {
            ValueChanges values =
                new ValueChanges(
                    request.valueRows(),
                    () ->
                        SensitiveColumns.of(workspace.project(), StagedTable.all(workspace.sql())),
                    Redactor.MASK);
            List<TweakService.EditCounts> taken =
                workspace.rolledBack(() -> engine.tweaks.preview(select.get(), values));
            Counts counts =
                new Counts()
                    .add(
                        Measure.TO_UPDATE,
                        taken,
                        TweakService.EditCounts::table,
                        TweakService.EditCounts::rows)
                    .add(
                        Measure.IN_OTHER_BATCHES,
                        taken,
                        TweakService.EditCounts::table,
                        each -> each.waiting() + each.parked());
            return new WriteResult.DryRun(
                true, counts, request.valueRows() > 0 ? values.all() : null);
          }
          RunResults results = new RunResults(workspace);
          TweakSelection selection = select.get();
          return results.run(
              RunName.of(RunRequest.Kind.TWEAK, options)
                  .with(request.allBatches(), "--all-batches"),
              selection.tables().names(),
              run -> {
                EditsLeft left =
                    EditsLeft.after(engine.tweaks.run(selection, run, options.threads()));
                results.add(left.details(), left.remarks());
              });
        });
  }

  private WriteResult restore(Engine engine, RestoreRequest request) {
    SendOptions options = request.options();
    Supplier<RestoreSelection> select =
        () -> {
          MappedTables tables = engine.resolver.forWriting(options.tables());
          return request.only() == null
              ? engine.selector.ofBatch(tables, options.batch(), options.threads())
              : engine.selector.ofPilot(
                  tables,
                  options.batch(),
                  Pilot.parse(request.only(), request.limit()),
                  options.threads());
        };
    if (options.dryRun()) {
      return dryRun(() -> new Counts().add(Measure.TO_CREATE, select.get().rows()));
    }
    RunResults results = new RunResults(workspace);
    RestoreSelection selection = select.get();
    return results.run(
        RunName.of(RunRequest.Kind.RESTORE, options).with(request.only() != null, "(pilot)"),
        selection.tables().names(),
        run -> {
          engine.restores.run(selection, run, options.threads(), HookCompletion.COMPLETE);
          engine.tweaks.sendHeldValues(workspace.project(), run, options.threads());
        });
  }

  private WriteResult createTablesAndRestore(Engine engine, RestoreRequest request) {
    MissingTables missing =
        new MissingTables(
            workspace.project(), workspace.sql(), engine.destinations, engine.context);
    if (missing.names().isEmpty()) {
      return restore(engine, request);
    }
    MissingTables.requireDecided(
        workspace.sql(), engine.context, workspace.connectors(), request.options().tables());
    if (request.options().dryRun()) {
      return new WriteResult.TablesToCreate(true, missing.names());
    }
    missing.create();
    try {
      return restore(engine, request);
    } catch (RefusedException e) {
      throw e.withOutcome("The missing tables were created. No row was written.");
    }
  }

  /** Nothing is sent from rows that the playbook has yet to shape. */
  private WriteResult sending(SendOptions options, Function<Engine, WriteResult> work) {
    return workspace.writing(
        options.dryRun(),
        () -> workspace.variables(options.variables()).forSending(),
        engine -> {
          if (!options.dryRun()) {
            engine.backups.replayIfUnrecorded(engine.context.progress());
          }
          PlaybookState.requireCurrent(workspace.project(), workspace.sql());
          return work.apply(engine);
        });
  }

  private WriteResult dryRun(Supplier<Counts> counts) {
    return new WriteResult.DryRun(workspace.rolledBack(counts));
  }
}
