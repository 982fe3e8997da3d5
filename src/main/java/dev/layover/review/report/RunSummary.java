package dev.layover.review.report;

import dev.layover.project.Project;
import dev.layover.review.Redactor;
import dev.layover.review.RunDetail;
import dev.layover.review.RunRecord;
import dev.layover.sql.Sql;
import dev.layover.staging.ledger.Run;
import dev.layover.staging.ledger.RunStore;
import java.util.List;
import java.util.stream.Stream;

/**
 * A run as the report shows it.
 *
 * @param rates the rows written per second, over equal parts of the run's duration; empty if it
 *     wrote none
 */
public record RunSummary(
    RunRecord run, List<RunDetail.Step> steps, List<String> artifacts, List<Double> rates) {
  private static final int MAX_LINES = 40;

  static RunSummary of(Project project, Sql sql, RunRecord run, Redactor redactor) {
    RunDetail detail = RunDetail.of(project, sql, run);
    return new RunSummary(
        new RunRecord(
            run.id(),
            redactor.maskSecrets(run.command()),
            run.state(),
            run.startedAt(),
            run.seconds(),
            run.rows(),
            redactor.message(run.message()),
            run.by()),
        detail.steps().stream()
            .limit(MAX_LINES)
            .map(
                step ->
                    new RunDetail.Step(
                        step.step(),
                        redactor.maskSecrets(step.name()),
                        step.state(),
                        step.seconds(),
                        redactor.message(step.message())))
            .toList(),
        Stream.concat(
                detail.artifacts().stream().limit(MAX_LINES),
                detail.artifacts().size() > MAX_LINES
                    ? Stream.of("and " + (detail.artifacts().size() - MAX_LINES) + " more")
                    : Stream.of())
            .toList(),
        new RunStore(sql).writeRates(new Run(run.id())));
  }
}
