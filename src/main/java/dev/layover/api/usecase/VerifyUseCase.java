package dev.layover.api.usecase;

import dev.layover.api.request.AcceptRequest;
import dev.layover.api.request.VerifyRequest;
import dev.layover.api.result.DiscrepancyStatus;
import dev.layover.api.result.Listings;
import dev.layover.api.result.RowStates;
import dev.layover.api.result.VerifyResult;
import dev.layover.backup.BackupService;
import dev.layover.project.TableSpec;
import dev.layover.project.VerificationSpec;
import dev.layover.review.Status;
import dev.layover.review.report.AcceptanceService;
import dev.layover.review.report.Discrepancies;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.staging.ledger.AcceptanceStore;
import dev.layover.staging.ledger.Discrepancy;
import dev.layover.staging.ledger.IncrementalRead;
import dev.layover.staging.ledger.SourceCheck;
import dev.layover.staging.ledger.Verification;
import dev.layover.verify.VerifyService;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Verifies a migration, and records which of its discrepancies a person accepts. */
public record VerifyUseCase(Workspace workspace) {

  public VerifyResult verify(VerifyRequest request) {
    double percent =
        VerificationSpec.percent(
            request.sample(), problem -> new RefusedException("--sample: " + problem));
    return workspace.reading(request.variables(), engine -> verify(engine, request, percent));
  }

  private VerifyResult verify(Engine engine, VerifyRequest request, double percent) {
    Sql sql = workspace.sql();
    List<TableSpec> selected = workspace.project().select(request.tables());
    BackupService backups = engine.backups;
    List<SourceCheck> sources =
        request.source()
            ? backups.compareWithSource(
                selected,
                workspace.variables(request.variables()).forReading(null, false),
                request.threads())
            : List.of();
    List<IncrementalRead> incremental =
        request.source()
            ? backups.incrementalReads(selected)
            : backups.checkIncrementalReads(selected, request.threads());
    List<Discrepancy> changes =
        request.source()
            ? Discrepancies.ofSourceChecks(sql, sources.stream().map(SourceCheck::table).toList())
            : List.of();
    List<Verification> tables =
        engine.verifier.verify(
            engine.resolver.forVerifying(request.tables()), percent, request.threads());
    RowStates states =
        StatusUseCase.states(
            workspace.project(), Status.of(sql, tables.stream().map(Verification::table).toList()));
    return new VerifyResult(
        tables.stream().mapToLong(table -> VerifyService.openFaults(sql, table)).sum(),
        tables,
        sources.stream().map(VerifyUseCase::difference).toList(),
        incremental.stream().map(VerifyUseCase::incremental).toList(),
        changes.stream().map(this::status).toList(),
        incremental.stream()
            .flatMap(last -> last.discrepancies().stream())
            .map(this::status)
            .toList(),
        tables.stream().collect(Collectors.toMap(Verification::table, this::discrepanciesToShow)),
        states.allDone() ? List.of() : states.next());
  }

  public Listings.DiscrepancyList accept(AcceptRequest request) {
    boolean hasReason = !request.reason().isBlank();
    if (request.names().isEmpty()
        ? request.withdraw() || hasReason
        : request.withdraw() == hasReason) {
      throw new RefusedException(
          "Name a discrepancy, and give either --reason \"why it may stand\" or --withdraw.\nTo list them: layover accept");
    }
    AcceptanceService service = new AcceptanceService(workspace.project(), workspace.sql());
    List<Discrepancy> shown;
    if (request.names().isEmpty()) {
      shown = service.list();
    } else if (request.withdraw()) {
      shown = service.withdraw(request.names());
    } else {
      shown = service.accept(request.names(), request.reason().strip(), request.by());
    }
    return new Listings.DiscrepancyList(shown.stream().map(this::status).toList());
  }

  /**
   * Missing and different records are in the table's own figures, so they are listed again only
   * once they are accepted.
   */
  private List<DiscrepancyStatus> discrepanciesToShow(Verification table) {
    return table.toAccept().stream()
        .filter(
            each ->
                table.discrepancies().contains(each)
                    || new AcceptanceStore(workspace.sql()).find(each).isPresent())
        .map(this::status)
        .toList();
  }

  private DiscrepancyStatus status(Discrepancy discrepancy) {
    Optional<AcceptanceStore.Acceptance> accepted =
        new AcceptanceStore(workspace.sql()).find(discrepancy);
    return new DiscrepancyStatus(
        discrepancy.name(),
        discrepancy.summary(),
        discrepancy.examples(),
        discrepancy.remedy(),
        accepted.map(AcceptanceStore.Acceptance::reason).orElse(null),
        accepted.map(AcceptanceStore.Acceptance::by).orElse(null),
        discrepancy.acceptCommand());
  }

  private static VerifyResult.SourceDifference difference(SourceCheck check) {
    return new VerifyResult.SourceDifference(
        check.table(),
        check.rowsNow(),
        check.added(),
        check.changed(),
        check.removed(),
        check.addedKeys(),
        check.changedKeys(),
        check.removedKeys(),
        check.unclaimed(),
        check.unclaimedPaths());
  }

  private static VerifyResult.Incremental incremental(IncrementalRead last) {
    IncrementalRead.Differences differences = last.differences();
    return differences == null
        ? new VerifyResult.Incremental(last.table(), null, null, List.of(), last.problem())
        : new VerifyResult.Incremental(
            last.table(),
            differences.changedSince(),
            differences.missed(),
            differences.missedKeys(),
            last.problem());
  }
}
