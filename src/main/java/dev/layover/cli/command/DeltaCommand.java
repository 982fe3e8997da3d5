package dev.layover.cli.command;

import dev.layover.api.request.DeltaRequest;
import dev.layover.api.request.SendOptions;
import dev.layover.cli.option.DryRunOption;
import dev.layover.cli.option.SinceOption;
import dev.layover.cli.option.TablesCommand;
import dev.layover.cli.option.ThreadsOption;
import dev.layover.cli.option.ValuesOption;
import dev.layover.cli.option.VariableOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "delta",
    description = "Back up again, replay the playbook, and send what is new or changed.")
public final class DeltaCommand extends TablesCommand {
  @Option(
      names = "--batch",
      paramLabel = "N",
      description = "Send only this batch, even a parked one. Default: all that are not parked.")
  @Nullable Integer batch;

  @Option(
      names = "--delete",
      description = "Also delete the records that Layover created and the source has lost.")
  boolean delete;

  @Option(
      names = "--at-most",
      paramLabel = "N",
      description =
          "With --delete: stop before anything is sent if more records than this would be deleted.")
  long mostDeleted = Long.MAX_VALUE;

  @Option(names = "--yes", description = "Delete without asking.")
  boolean yes;

  @Mixin final SinceOption since = new SinceOption();
  @Mixin final VariableOptions variables = new VariableOptions();
  @Mixin final ThreadsOption threads = new ThreadsOption();
  @Mixin final DryRunOption writes = new DryRunOption();

  @Mixin final ValuesOption values = new ValuesOption();

  @Override
  public Integer call() {
    SendOptions options =
        new SendOptions(tables, variables.variables(), batch, threads.count(), writes.dryRun());
    return print(
        layover()
            .delta(
                new DeltaRequest(
                    options, since.time(), delete, mostDeleted, values.rows(writes.dryRun())),
                confirmation(yes)));
  }
}
