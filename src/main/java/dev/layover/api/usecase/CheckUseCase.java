package dev.layover.api.usecase;

import dev.layover.api.request.CheckRequest;
import dev.layover.api.request.PreviewRequest;
import dev.layover.api.result.CheckResult;
import dev.layover.api.result.Counts;
import dev.layover.api.result.Counts.Measure;
import dev.layover.api.result.Listings;
import dev.layover.api.result.RowExample;
import dev.layover.check.Finding;
import dev.layover.check.RowInspector;
import dev.layover.run.RefusedException;
import dev.layover.sql.UserCondition;
import dev.layover.text.Messages;
import java.util.List;

/** Looks ahead without writing: check and preview. */
public record CheckUseCase(Workspace workspace) {

  private static final int MAX_PREVIEWED = 10_000;

  public CheckResult check(CheckRequest request) {
    RowInspector.Summary found =
        workspace.reading(
            request.variables(),
            engine -> engine.checks.check(request.tables(), request.threads()));
    Counts counts =
        new Counts()
            .add(
                Measure.TO_SEND,
                found.tables(),
                RowInspector.TableCounts::table,
                RowInspector.TableCounts::rows)
            .add(
                Measure.FAULTY,
                found.tables(),
                RowInspector.TableCounts::table,
                RowInspector.TableCounts::failing)
            .add(
                Measure.BLOCKED_BY_THOSE,
                found.tables(),
                RowInspector.TableCounts::table,
                RowInspector.TableCounts::blocked);
    return new CheckResult(
        counts,
        found.findings().stream().map(CheckUseCase::fault).toList(),
        found.untested(),
        found.warnings(),
        found.leftBehind(),
        found.hasFaults());
  }

  public Listings.PreviewRows preview(PreviewRequest request) {
    if (request.limit() < 1 || request.limit() > MAX_PREVIEWED) {
      throw new RefusedException(
          "--limit takes a number from 1 to " + Messages.number(MAX_PREVIEWED) + ".");
    }
    UserCondition where = request.where() == null ? null : UserCondition.ofWhere(request.where());
    List<String> shown =
        where == null
            ? workspace.namesOf(request.tables())
            : workspace.namesForCondition(request.tables());
    return new Listings.PreviewRows(
        workspace.reading(
            request.variables(),
            engine -> engine.previews.preview(request.tables(), shown, where, request.limit())));
  }

  private static CheckResult.Fault fault(Finding finding) {
    return new CheckResult.Fault(
        finding.number(),
        finding.table(),
        finding.cause(),
        finding.skips(),
        finding.rows(),
        finding.blocks(),
        new RowExample(finding.exampleRow(), finding.example()),
        finding.sql(),
        finding.sentence());
  }
}
