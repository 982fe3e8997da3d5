package dev.layover.cli.prepare;

import dev.layover.api.request.ExcludeRequest;
import dev.layover.cli.option.DryRunOption;
import dev.layover.cli.option.Subcommand;
import dev.layover.cli.output.WriteResultView;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "exclude",
    description = "Leave rows out with everything under them, or take that back.")
public final class ExcludeCommand extends Subcommand {
  @Parameters(
      paramLabel = "\"TABLE: CONDITION\"",
      description = "The rows, as in \"matters: status = 'draft'\".")
  String rows = "";

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      description = "Why they are left out. The report shows it.")
  @Nullable String reason;

  @Option(
      names = "--reverse",
      description = "Take these rows back, with everything that was left out under them.")
  boolean reverses;

  @Option(names = "--yes", description = "Go ahead without asking.")
  boolean yes;

  @Mixin final DryRunOption writes = new DryRunOption();

  @Override
  public Integer call() {
    return print(
        layover()
            .exclude(
                new ExcludeRequest(rows, reason, reverses, writes.dryRun()), confirmation(yes)),
        (result, out) ->
            out.println(WriteResultView.outcomeOf(result, reverses ? "Took back" : "Left out")));
  }
}
