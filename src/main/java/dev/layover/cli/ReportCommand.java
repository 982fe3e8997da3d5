package dev.layover.cli;

import static dev.layover.text.Words.count;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.UnavailableException;
import dev.layover.postgres.Sql;
import dev.layover.project.Project;
import dev.layover.restore.Insight;
import dev.layover.restore.Tables;
import dev.layover.restore.Tweak;
import dev.layover.restore.Verify;
import dev.layover.review.CrossReference;
import dev.layover.review.ErrorGroup;
import dev.layover.review.Report;
import dev.layover.review.ReportPage;
import dev.layover.review.RowAccount;
import dev.layover.run.RefusedException;
import dev.layover.staging.Discrepancy;
import dev.layover.staging.StagedTable;
import dev.layover.staging.Staging;
import java.io.OutputStreamWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description = "Write one HTML file for the client to read and sign. Default: report.html.")
final class ReportCommand extends ProjectCommand {
  @Option(
      names = "--ids",
      description = "Write the source's keys beside the destination's instead, as CSV.")
  boolean ids;

  @Mixin final Export export = new Export();
  @Mixin final Given given = new Given();

  @Override
  int run(Project project, Staging staging) {
    Sql sql = staging.sql();
    if (StagedTable.all(sql).isEmpty()) {
      throw new RefusedException("Nothing is staged yet. Run: layover backup");
    }
    if (ids) {
      Export.Format format =
          export.chosen(layover).orElse(layover.json ? Export.Format.JSON : Export.Format.CSV);
      export.write(layover, format, sql, CrossReference.query(project, sql, StagedTable.all(sql)));
      return Exit.DONE;
    }
    Path file = requireNonNullElse(export.output, Path.of("report.html"));
    if (export.format != null || !file.toString().matches("(?i).*\\.html?")) {
      throw new RefusedException(
          "The report is a page: give it a name that ends in .html. For the keys as CSV, add --ids.");
    }
    Report made;
    try (Sql snapshot = staging.connect()) {
      made =
          snapshot.inTransaction(
              () -> {
                snapshot.execute("set transaction isolation level repeatable read");
                return Report.of(project, snapshot, groups -> relations(project, staging, groups));
              });
    }
    Export.replace(
        layover, file, out -> ReportPage.write(made, new OutputStreamWriter(out, UTF_8)));
    report(
        object(
            "file",
            layover.path(file).toString(),
            "verdict",
            made.verdict().grade().name().toLowerCase(Locale.ROOT),
            "reasons",
            made.verdict().reasons(),
            "as_of",
            made.scope().asOf(),
            "discrepancies",
            made.discrepancies().stream().map(Discrepancy::name).toList(),
            "exceptions",
            made.exceptions().stream().map(each -> each.discrepancy().name()).toList(),
            "tables",
            made.tables().stream().map(ReportCommand::json).toList()),
        out -> {
          out.println(made.verdict().grade().headline() + ".");
          made.verdict().reasons().forEach(reason -> out.println("  " + reason));
          if (made.scope().asOf() != null) {
            out.println(
                "This holds for the source as it was backed up at " + made.scope().asOf() + ".");
          }
          if (!made.exceptions().isEmpty()) {
            out.println(
                "The report lists " + count(made.exceptions().size(), "accepted exception") + ".");
          }
          if (!made.discrepancies().isEmpty()) {
            out.println(
                "To see how to put each discrepancy right, or to accept it: layover accept");
          }
          out.println("Wrote " + layover.path(file) + ". Open it in a browser.");
        });
    return Exit.DONE;
  }

  private static Object json(RowAccount table) {
    return object(
        "table",
        table.name(),
        "source",
        table.source(),
        "left_out",
        table.leftOut(),
        "merged",
        table.merged(),
        "changed",
        table.changed(),
        "open",
        table.openRows(),
        "in_destination",
        table.arrivedRows(),
        "left_over",
        table.leftOver());
  }

  /** A report is often wanted after access to the destination has ended. */
  private Optional<Report.Relations> relations(
      Project project, Staging staging, List<ErrorGroup> groups) {
    try {
      return Optional.of(
          reading(
              project,
              staging,
              given,
              migration ->
                  staging
                      .sql()
                      .inTransaction(
                          true,
                          () -> {
                            Tables tables = Tables.forVerifying(migration, List.of());
                            long unsent =
                                Tweak.ofEdits(tables, null, true).preview().stream()
                                    .mapToLong(each -> each.rows() + each.parked())
                                    .sum();
                            Insight insight = new Insight(tables);
                            return new Report.Relations(
                                Verify.outlines(tables),
                                insight.blockedBy(
                                    groups.stream()
                                        .map(group -> Map.entry(group.table(), group.sql()))
                                        .toList()),
                                unsent);
                          })));
    } catch (RefusedException | UnavailableException e) {
      console()
          .progress
          .note("The report is made without the destination's catalogue: " + e.getMessage());
      return Optional.empty();
    }
  }
}
