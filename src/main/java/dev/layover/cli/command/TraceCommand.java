package dev.layover.cli.command;

import dev.layover.cli.option.Subcommand;
import dev.layover.cli.option.VariableOptions;
import dev.layover.cli.output.TraceView;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "trace",
    description = "Show one record: original, staged, sent, result, log, parents and children.")
public final class TraceCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "TABLE", description = "A table of layover.yml.")
  String table = "";

  @Parameters(
      index = "1",
      paramLabel = "KEY",
      description =
          "The source's key, with commas between its parts; or a result_id or reference code; or '#ROW_ID'.")
  String key = "";

  @Mixin final VariableOptions variables = new VariableOptions();

  @Override
  public Integer call() {
    return print(layover().trace(table, key, variables.variables(), true), TraceView::print);
  }
}
