package dev.layover.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.layover.api.export.ExportFormat;
import dev.layover.cli.option.ExportOptions;
import dev.layover.cli.option.Subcommand;
import dev.layover.cli.option.VariableOptions;
import dev.layover.cli.output.ReportView;
import dev.layover.cli.terminal.ExitStatus;
import dev.layover.run.RefusedException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description = "Write one HTML file for the client to read and sign. Default: report.html.")
public final class ReportCommand extends Subcommand {
  @Option(
      names = "--ids",
      description = "Write the source's keys beside the destination's instead, as CSV.")
  boolean ids;

  @Mixin final ExportOptions export = new ExportOptions();
  @Mixin final VariableOptions variables = new VariableOptions();

  @Override
  public Integer call() {
    if (ids) {
      ExportFormat format =
          export.chosen(parent).orElse(parent.json() ? ExportFormat.JSON : ExportFormat.CSV);
      layover().crossReference(rows -> export.write(parent, format, rows));
      return ExitStatus.DONE;
    }
    Path file = requireNonNullElse(export.output(), Path.of("report.html"));
    if (export.format() != null || !file.toString().matches("(?i).*\\.html?")) {
      throw new RefusedException(
          "The report is a page: give it a name that ends in .html. For the keys as CSV, add --ids.");
    }
    return print(layover().report(parent.path(file), variables.variables()), ReportView::print);
  }
}
