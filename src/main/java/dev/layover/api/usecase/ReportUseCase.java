package dev.layover.api.usecase;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.api.result.ReportResult;
import dev.layover.api.result.ResultRows;
import dev.layover.restore.MappedTables;
import dev.layover.restore.tweak.TweakSelection;
import dev.layover.review.BlockedRows;
import dev.layover.review.CrossReference;
import dev.layover.review.ErrorGroup;
import dev.layover.review.Pages;
import dev.layover.review.report.Report;
import dev.layover.review.report.RowAccount;
import dev.layover.review.report.Verdict;
import dev.layover.run.RefusedException;
import dev.layover.spi.UnavailableException;
import dev.layover.sql.Sql;
import dev.layover.staging.ledger.Discrepancy;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.OutputFiles;
import dev.layover.verify.VerifyService;
import java.io.OutputStreamWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Writes the sign-off report, and the list of old keys beside new. */
public record ReportUseCase(Workspace workspace) {

  public ReportResult report(Path file, Map<String, String> variables) {
    workspace.staged();
    Report report;
    try (Sql snapshot = workspace.staging().connect()) {
      report =
          snapshot.inTransaction(
              () -> {
                snapshot.execute("set transaction isolation level repeatable read");
                return Report.of(
                    workspace.project(), snapshot, groups -> relations(groups, variables));
              });
    }
    OutputFiles.replace(
        file,
        out ->
            Pages.write(
                "report.ftlh", Map.of("report", report), new OutputStreamWriter(out, UTF_8)));
    Verdict verdict = report.verdict();
    return new ReportResult(
        file.toString(),
        verdict.grade().name().toLowerCase(Locale.ROOT),
        verdict.reasons(),
        report.scope().asOf(),
        report.discrepancies().stream().map(Discrepancy::name).toList(),
        report.exceptions().stream().map(each -> each.discrepancy().name()).toList(),
        report.tables().stream().map(ReportUseCase::account).toList(),
        verdict.grade().headline());
  }

  public void crossReference(Consumer<ResultRows> receiver) {
    workspace.staged();
    workspace.stream(
        CrossReference.query(
            workspace.project(), workspace.sql(), StagedTable.all(workspace.sql())),
        receiver);
  }

  /**
   * Empty if the destination cannot be reached: a report is often wanted after access to it has
   * ended.
   */
  private Optional<Report.Relations> relations(
      Supplier<List<ErrorGroup>> groups, Map<String, String> variables) {
    try {
      return Optional.of(
          workspace.reading(
              variables, engine -> workspace.rolledBack(() -> relations(engine, groups))));
    } catch (RefusedException | UnavailableException e) {
      workspace.note("The report is made without the destination's catalogue: " + e.getMessage());
      return Optional.empty();
    }
  }

  private Report.Relations relations(Engine engine, Supplier<List<ErrorGroup>> groups) {
    MappedTables tables = engine.resolver.forVerifying(List.of());
    long unsent =
        engine.tweaks.preview(TweakSelection.ofEdits(tables, null, true)).stream()
            .mapToLong(each -> each.rows() + each.parked())
            .sum();
    List<Long> blocked =
        new BlockedRows(workspace.sql(), engine.planner, tables)
            .blockedBy(
                groups.get().stream().map(group -> Map.entry(group.table(), group.sql())).toList());
    return new Report.Relations(VerifyService.outlines(tables), blocked, unsent);
  }

  private static ReportResult.Account account(RowAccount table) {
    return new ReportResult.Account(
        table.name(),
        table.source(),
        table.leftOut(),
        table.merged(),
        table.changed(),
        table.openRows(),
        table.arrivedRows(),
        table.leftOver());
  }
}
