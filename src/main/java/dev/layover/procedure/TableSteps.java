package dev.layover.procedure;

import static java.util.Objects.requireNonNull;

import dev.layover.backup.BackupService;
import dev.layover.backup.read.IncrementalWindow;
import dev.layover.project.ProcedureSpec;
import dev.layover.project.TableSpec;
import dev.layover.project.Variables;
import dev.layover.restore.MappedTables;
import dev.layover.restore.TableResolver;
import dev.layover.restore.commit.Recovery;
import dev.layover.restore.create.HookCompletion;
import dev.layover.restore.create.Pilot;
import dev.layover.restore.create.RestoreSelection;
import dev.layover.restore.create.RestoreSelector;
import dev.layover.restore.create.RestoreService;
import dev.layover.restore.tweak.TweakSelection;
import dev.layover.restore.tweak.TweakService;
import dev.layover.script.RunContext;
import dev.layover.spi.filter.Filter;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlScript;
import dev.layover.staging.ledger.AcceptanceStore;
import dev.layover.staging.ledger.Run;
import dev.layover.value.TypedValue;
import dev.layover.verify.VerifyService;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs the procedure steps that work on tables (backup, playbook, restore, tweak, delta, migrate
 * and verify), through the same services as the commands.
 */
public record TableSteps(
    Sql sql,
    RunContext context,
    Recovery recovery,
    TableResolver resolver,
    BackupService backups,
    RestoreSelector selector,
    RestoreService restores,
    TweakService tweaks,
    DeltaService deltas,
    VerifyService verifier) {
  /** The row counts that these steps offer as outputs. */
  static final List<String> COUNTS =
      List.of(
          "read", "created", "matched", "updated", "skipped", "warned", "failed", "blocked",
          "faults");

  /**
   * Runs one step and returns its counts.
   *
   * @param resumed whether this very step was interrupted. If not, rows that another backup left
   *     half read are dropped: they are older than the run's start, which the next run's filter
   *     relies on
   */
  Map<String, TypedValue> run(ProcedureSpec.Step step, Run run, int threads, boolean resumed) {
    recovery.settleOpen();
    Map<String, Long> before = run.counts(sql);
    switch (step.action()) {
      case PLAYBOOK -> backups.replayPlaybook(false);
      case RESTORE -> {
        restores.run(select(step, threads), run, threads, HookCompletion.COMPLETE);
        tweaks.sendHeldValues(context.project(), run, threads);
      }
      case VERIFY -> verify(step, run, threads);
      case TWEAK ->
          tweaks.run(
              TweakSelection.ofEdits(resolver.forWriting(step.tables()), step.batch(), true),
              run,
              threads);
      default -> read(step, run, threads, resumed);
    }
    Map<String, Long> after = run.counts(sql);
    return COUNTS.stream()
        .collect(
            Collectors.toMap(
                name -> name,
                name ->
                    new TypedValue(
                        "int8",
                        Long.toString(
                            after.getOrDefault(inTally(name), 0L)
                                - before.getOrDefault(inTally(name), 0L)))));
  }

  private void verify(ProcedureSpec.Step step, Run run, int threads) {
    backups.checkIncrementalReads(context.project().select(step.tables()), threads).stream()
        .flatMap(last -> last.discrepancies().stream())
        .filter(each -> new AcceptanceStore(sql).find(each).isEmpty())
        .forEach(
            each -> {
              context.log(each.summary() + " " + each.remedy());
              run.addCount(sql, VerifyService.FAULTS, 1);
            });
    verifier.verifyInRun(
        resolver.forVerifying(step.tables()), run, threads, table -> step.sample());
  }

  private static String inTally(String count) {
    return count.equals("faults") ? VerifyService.FAULTS : count;
  }

  private RestoreSelection select(ProcedureSpec.Step step, int threads) {
    MappedTables tables = resolver.forWriting(step.tables());
    if (step.only() == null) {
      return selector.ofBatch(tables, step.batch(), threads);
    }
    Pilot pilot =
        Pilot.parse(step.only(), step.limit())
            .rewritten(
                condition ->
                    SqlScript.replaceVariables(
                        condition,
                        name ->
                            Variables.inSql(name, context.variables().get(name, step::refuse))));
    return selector.ofPilot(tables, step.batch(), pilot, threads);
  }

  private void read(ProcedureSpec.Step step, Run run, int threads, boolean resumed) {
    List<TableSpec> narrowed =
        context.project().select(step.tables()).stream()
            .map(table -> narrowed(table, step.filter()))
            .toList();
    IncrementalWindow window =
        IncrementalWindow.tracked(
            context.project(), sql, context.variables(), narrowed, context::log);
    if (!resumed) {
      backups.restart(window);
    }
    if (step.action() == ProcedureSpec.Action.BACKUP) {
      backups.run(window, run, threads);
    } else {
      deltas.run(
          window,
          new DeltaService.Options(
              step.batch(), threads, step.action() == ProcedureSpec.Action.DELTA, false),
          run,
          delta -> {});
    }
  }

  private static TableSpec narrowed(TableSpec table, @Nullable Filter more) {
    Filter own = table.extract().filter();
    // Files that are listed elsewhere follow their records.
    boolean apart = table.isAttachmentTable() && !requireNonNull(table.attachments()).isInOwnRows();
    return more == null || apart
        ? table
        : table.filtered(own == null ? more : new Filter.Join("and", List.of(own, more)));
  }
}
