package dev.layover.api.usecase;

import dev.layover.api.request.ConflictsRequest;
import dev.layover.api.result.Counts;
import dev.layover.api.result.Counts.Measure;
import dev.layover.api.result.Listings;
import dev.layover.api.result.RunResult;
import dev.layover.api.result.WriteResult;
import dev.layover.backup.merge.IdentityAnswers;
import dev.layover.restore.tweak.ConflictListing;
import dev.layover.restore.tweak.ConflictSettlement;
import dev.layover.sql.Sql;
import dev.layover.sql.UserCondition;
import dev.layover.staging.journal.RunLifecycle;
import dev.layover.staging.ledger.ConflictStore;
import dev.layover.staging.ledger.PlaybookState;
import dev.layover.staging.ledger.RunRequest;
import dev.layover.staging.table.StagedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;

/** Lists and settles conflicts. */
public record ConflictsUseCase(Workspace workspace) {

  public Listings.DisputedFields list(ConflictsRequest request, long limit) {
    List<ConflictListing.DisputedField> first = new ArrayList<>();
    AtomicLong total = new AtomicLong();
    for (Map.Entry<StagedTable, String> chosen : disputed(request).entrySet()) {
      ConflictListing.list(
          workspace.project(),
          workspace.connectors(),
          workspace.sql(),
          chosen.getKey(),
          chosen.getValue(),
          disputedField -> {
            if (total.getAndIncrement() < limit) {
              first.add(disputedField);
            }
          });
    }
    return new Listings.DisputedFields(first, total.get());
  }

  public WriteResult settle(ConflictsRequest request, ConflictSettlement.Side side) {
    return writing(
        request,
        (engine, disputed) -> {
          if (request.dryRun()) {
            workspace.note(effectOf(side));
            return new WriteResult.DryRun(
                new Counts().add(Measure.SETTLED, engine.settlement.preview(disputed, side)));
          }
          RunResult result =
              new RunResults(workspace)
                  .run(
                      RunName.of(RunRequest.Kind.CONFLICTS, request.tables())
                          .with("--take", side)
                          .with(request.where() != null, "(some rows)"),
                      workspace.namesOf(request.tables()),
                      run -> engine.settlement.settle(disputed, side, run, request.threads()));
          if (new ConflictStore(workspace.sql()).any(ConflictStore.isHeldForKey())) {
            workspace.note(
                "--take does not settle rows that are held for their keys. "
                    + Listings.DisputedFields.QUESTION);
          }
          return result;
        });
  }

  private static String effectOf(ConflictSettlement.Side side) {
    return switch (side) {
          case SOURCE ->
              "The source's values would replace those in staging and in the destination.";
          case STAGING -> "The values in staging would replace those in the destination.";
          case DESTINATION ->
              "The destination would keep its values, and those in staging would count as sent.";
        }
        + " Any other edits of these rows would be sent too.";
  }

  public WriteResult answer(ConflictsRequest request, IdentityAnswers.Answer answer) {
    Sql sql = workspace.sql();
    return writing(
        request,
        (engine, disputed) -> {
          IdentityAnswers answers = workspace.backup().identityAnswers();
          Counts counts = new Counts();
          Runnable give =
              () ->
                  sql.inTransaction(
                      request.dryRun(),
                      () -> counts.add(Measure.SETTLED, answers.apply(answer, disputed)));
          if (request.dryRun()) {
            give.run();
            return new WriteResult.DryRun(counts);
          }
          new RunLifecycle(workspace.staging())
              .run(
                  RunName.of(RunRequest.Kind.CONFLICTS, request.tables())
                      .with("--as", answer)
                      .with(request.where() != null, "(some rows)")
                      .request(),
                  run -> {
                    give.run();
                    run.addCount(sql, "settled", counts.total(Measure.SETTLED));
                  });
          return new WriteResult.Answered(counts, counts.total(Measure.SETTLED), answer);
        });
  }

  private WriteResult writing(
      ConflictsRequest request, BiFunction<Engine, Map<StagedTable, String>, WriteResult> work) {
    return workspace.writing(
        request.dryRun(),
        () -> workspace.variables(request.variables()).forSending(),
        engine -> {
          PlaybookState.requireCurrent(workspace.project(), workspace.sql());
          return work.apply(engine, disputed(request));
        });
  }

  private Map<StagedTable, String> disputed(ConflictsRequest request) {
    List<String> names =
        request.where() == null || request.tables().isEmpty()
            ? workspace.namesOf(request.tables())
            : workspace.namesForCondition(request.tables());
    return ConflictListing.choose(workspace.project(), workspace.sql(), names, condition(request));
  }

  private static UserCondition condition(ConflictsRequest request) {
    return request.where() == null
        ? UserCondition.ALL_ROWS
        : UserCondition.ofWhere(request.where());
  }
}
