package dev.layover.cli.command;

import dev.layover.api.request.UndoRequest;
import dev.layover.cli.option.DryRunOption;
import dev.layover.cli.option.Subcommand;
import dev.layover.cli.option.ThreadsOption;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "undo",
    description = "Take a run back: delete what it created and put back what it updated.")
public final class UndoCommand extends Subcommand {
  @Option(
      names = "--run",
      paramLabel = "N",
      description = "Default: the last run that wrote, is no undo, and is not undone.")
  @Nullable Integer target;

  @Option(
      names = "--only",
      paramLabel = "\"TABLE: CONDITION\"",
      description =
          "Take back only these rows and their descendants, in every run that wrote them.")
  @Nullable String only;

  @Option(names = "--yes", description = "Go ahead without asking.")
  boolean yes;

  @Mixin final ThreadsOption threads = new ThreadsOption();
  @Mixin final DryRunOption writes = new DryRunOption();

  @Override
  public Integer call() {
    return print(
        layover()
            .undo(
                new UndoRequest(target, only, threads.count(), writes.dryRun()),
                confirmation(yes)));
  }
}
