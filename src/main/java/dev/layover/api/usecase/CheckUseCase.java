package dev.layover.api.usecase;

import dev.layover.api.request.CheckRequest;
import dev.layover.api.request.PreviewRequest;
import dev.layover.api.result.CheckResult;
import dev.layover.api.result.Counts;
import dev.layover.api.result.Counts.Measure;
import dev.layover.api.result.Listings;
import dev.layover.api.result.RowExample;
import dev.layover.backup.read.IncrementalWindow;
import dev.layover.check.Finding;
import dev.layover.check.LastCheck;
import dev.layover.check.LastCheckStore;
import dev.layover.check.RowInspector;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.run.Problems;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.sql.UserCondition;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Messages;
import java.util.List;
import java.util.Optional;

/** Looks ahead without writing: check and preview. */
public record CheckUseCase(Workspace workspace) {

  private static final int MAX_PREVIEWED = 10_000;

  /** Enough rows to show an API's columns. */
  private static final int TRIAL_ROWS = 200;

  public CheckResult check(CheckRequest request) {
    if (StagedTable.all(workspace.sql()).isEmpty()) {
      checkProject(request);
      throw RefusedException.nothingStaged()
          .withOutcome("The project itself fits the source and the destination.");
    }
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

  /** Finds the project's faults before any backup, on a few rows that are then rolled back. */
  private void checkProject(CheckRequest request) {
    Project project = workspace.project();
    Sql sql = workspace.sql();
    List<TableSpec> tables =
        project.tables().stream().map(spec -> spec.limited(TRIAL_ROWS)).toList();
    workspace.writing(
        true,
        () -> workspace.variables(request.variables()).forChecking(),
        engine -> {
          Problems problems = new Problems();
          IncrementalWindow window =
              IncrementalWindow.untracked(
                  project, sql, engine.context.variables(), tables, note -> {});
          problems.check(() -> engine.resolver.requireKnownNames(tables));
          problems.check(
              () ->
                  engine.backups.trial(
                      window,
                      () -> {
                        // A few rows cannot show how a column's values are spelt, or what they
                        // refer to.
                        StagedTable.all(sql)
                            .values()
                            .forEach(
                                table ->
                                    sql.execute(
                                        "update "
                                            + table.stage()
                                            + " set row_exclusion = 'trial'"));
                        engine.resolver.forWriting(request.tables());
                      }));
          problems.throwIfAny();
          return true;
        });
  }

  public Optional<LastCheck> last() {
    return new LastCheckStore(workspace.sql()).find();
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
