package dev.layover.cli.command;

import dev.layover.api.export.ExportFormat;
import dev.layover.cli.option.ExportOptions;
import dev.layover.cli.option.TablesCommand;
import dev.layover.cli.option.VariableOptions;
import dev.layover.cli.output.ErrorsView;
import dev.layover.cli.terminal.ExitStatus;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "errors",
    description = "Group the failed rows by cause, or with --format list them all.")
public final class ErrorsCommand extends TablesCommand {

  @Mixin final ExportOptions export = new ExportOptions();
  @Mixin final VariableOptions variables = new VariableOptions();

  @Override
  public Integer call() {
    Optional<ExportFormat> format = export.chosen(parent);
    if (format.isEmpty()) {
      return print(layover().errors(tables, variables.variables(), true), ErrorsView::print);
    }
    layover().errorRows(tables, rows -> export.write(parent, format.get(), rows));
    return ExitStatus.DONE;
  }
}
