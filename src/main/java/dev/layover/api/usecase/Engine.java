package dev.layover.api.usecase;

import dev.layover.backup.BackupPipeline;
import dev.layover.backup.BackupService;
import dev.layover.check.CheckService;
import dev.layover.check.PreviewService;
import dev.layover.procedure.DeltaService;
import dev.layover.procedure.TableSteps;
import dev.layover.project.Project;
import dev.layover.restore.TableResolver;
import dev.layover.restore.commit.JournalledWritePaths;
import dev.layover.restore.commit.Recovery;
import dev.layover.restore.create.CreateOperations;
import dev.layover.restore.create.CycleGuard;
import dev.layover.restore.create.KeyCounters;
import dev.layover.restore.create.RestoreSelector;
import dev.layover.restore.create.RestoreService;
import dev.layover.restore.create.RetryService;
import dev.layover.restore.destination.DestinationGuard;
import dev.layover.restore.destination.Destinations;
import dev.layover.restore.destination.OwnRecords;
import dev.layover.restore.destination.RecordIdentities;
import dev.layover.restore.duplicate.DuplicateSearch;
import dev.layover.restore.engine.ChunkPipeline;
import dev.layover.restore.engine.PlanSender;
import dev.layover.restore.plan.Planner;
import dev.layover.restore.tweak.ConflictSettlement;
import dev.layover.restore.tweak.TweakService;
import dev.layover.restore.tweak.UpdateOperations;
import dev.layover.restore.undo.RemovalService;
import dev.layover.restore.undo.ResetService;
import dev.layover.restore.undo.RevertOperations;
import dev.layover.restore.undo.RunWrites;
import dev.layover.restore.undo.SharedRecordGuard;
import dev.layover.restore.undo.UndoService;
import dev.layover.run.Progress;
import dev.layover.run.StopSignal;
import dev.layover.run.UserChannel;
import dev.layover.script.RunContext;
import dev.layover.spi.Connectors;
import dev.layover.sql.Sql;
import dev.layover.staging.Staging;
import dev.layover.staging.journal.CallJournal;
import dev.layover.staging.journal.Journal;
import dev.layover.staging.journal.WriteBack;
import dev.layover.staging.ledger.RunLog;
import dev.layover.suggest.DestinationReader;
import dev.layover.verify.AbandonedRecords;
import dev.layover.verify.VerifyService;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * Builds the services of one call and connects them. This is the only place where they are
 * constructed.
 */
final class Engine implements AutoCloseable {
  final RunContext context;
  final Destinations destinations;
  final Planner planner;
  final Recovery recovery;
  final TableResolver resolver;
  final BackupService backups;
  final RestoreSelector selector;
  final RestoreService restores;
  final TweakService tweaks;
  final RetryService retries;
  final DeltaService deltas;
  final ConflictSettlement settlement;
  final UndoService undos;
  final RemovalService.Factory removals;
  final ResetService resets;
  final CheckService checks;
  final PreviewService previews;
  final VerifyService verifier;
  final TableSteps steps;
  private final Map<String, DestinationReader> readers = new HashMap<>();
  private final Function<String, DestinationReader> newReader;

  /** Nothing is connected to until it is first needed. */
  Engine(
      Project project,
      Staging staging,
      Connectors connectors,
      BackupPipeline pipeline,
      Progress progress,
      StopSignal stop,
      boolean holdsLock) {
    Sql sql = staging.sql();

    context = new RunContext(project, new RunLog(staging, progress), progress, stop);
    destinations = new Destinations(project, connectors, new UserChannel(progress::note, stop));
    newReader = name -> new DestinationReader(project, connectors, name, destinations.get(name));
    planner = new Planner(sql, project, stop);

    Journal journal = new Journal(staging);
    CallJournal calls = new CallJournal(staging);
    WriteBack writeBack = new WriteBack(staging, progress, stop);
    DestinationGuard guard = new DestinationGuard(project, sql, destinations);
    recovery = new Recovery(sql, destinations, journal, calls, writeBack, guard, progress);
    resolver = new TableResolver(project, staging, destinations, context, guard, holdsLock);

    ChunkPipeline.Factory pipelines =
        new ChunkPipeline.Factory(
            destinations,
            writeBack,
            context,
            new JournalledWritePaths(
                staging, destinations, context, journal, calls, recovery, resolver));
    PlanSender.Factory senders =
        new PlanSender.Factory(project, staging, writeBack, planner, pipelines);
    RecordIdentities identities = new RecordIdentities(staging, destinations, context);
    CreateOperations creations =
        new CreateOperations(project, staging, destinations, context, writeBack, identities);
    UpdateOperations updates = new UpdateOperations(project, staging, destinations, identities);
    RevertOperations reverts = new RevertOperations(staging, destinations, identities);
    OwnRecords ownRecords = new OwnRecords(project, sql);
    SharedRecordGuard sharing = new SharedRecordGuard(sql, destinations);
    CycleGuard cycleGuard = new CycleGuard(sql, destinations, planner);
    DuplicateSearch.Factory duplicates =
        new DuplicateSearch.Factory(staging, destinations, context, planner, ownRecords);

    verifier =
        new VerifyService(
            sql,
            destinations,
            context,
            planner,
            updates,
            ownRecords,
            duplicates,
            new AbandonedRecords(sql, destinations, journal, identities, ownRecords));
    checks =
        new CheckService(staging, destinations, context, planner, resolver, cycleGuard, duplicates);
    previews = new PreviewService(project, sql, planner, resolver);
    backups = new BackupService(sql, pipeline);
    selector = new RestoreSelector(sql, context, planner, resolver, cycleGuard, duplicates);
    restores =
        new RestoreService(
            sql,
            guard,
            duplicates,
            new KeyCounters(sql, destinations),
            senders,
            creations,
            updates,
            verifier);
    tweaks = new TweakService(sql, planner, resolver, guard, senders, updates);
    retries = new RetryService(selector, restores, tweaks);
    settlement = new ConflictSettlement(project, sql, resolver, tweaks);
    undos =
        new UndoService(
            sql,
            destinations,
            context,
            resolver,
            senders,
            reverts,
            updates,
            new RunWrites.Factory(staging, writeBack, guard, reverts, sharing));
    removals = new RemovalService.Factory(staging, progress, resolver, pipelines, reverts, sharing);
    resets = new ResetService(sql, writeBack);
    deltas = new DeltaService(sql, pipeline, resolver, selector, restores, tweaks, removals);
    steps =
        new TableSteps(
            sql, context, recovery, resolver, backups, selector, restores, tweaks, deltas,
            verifier);
  }

  /** Returns the reader of what a destination allows and holds. */
  DestinationReader reader(String connection) {
    return readers.computeIfAbsent(connection, newReader);
  }

  @Override
  public void close() {
    try (destinations) {
      readers.values().forEach(DestinationReader::close);
      context.close();
    }
  }
}
