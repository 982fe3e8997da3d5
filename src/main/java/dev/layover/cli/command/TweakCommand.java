package dev.layover.cli.command;

import dev.layover.api.request.TweakRequest;
import dev.layover.cli.option.SendingCommand;
import dev.layover.cli.option.ValuesOption;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "tweak", description = "Send later edits of restored rows.")
public final class TweakCommand extends SendingCommand {
  @Option(
      names = "--all-batches",
      description = "Take every batch that is not parked, not only the lowest with edits.")
  boolean allBatches;

  @Mixin final ValuesOption values = new ValuesOption();

  @Override
  public Integer call() {
    return print(
        layover().tweak(new TweakRequest(options(), allBatches, values.rows(options().dryRun()))));
  }
}
