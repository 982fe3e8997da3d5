package dev.layover.cli;

import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = "Print the script that completes commands in bash and zsh.")
final class CompletionCommand extends Subcommand {

  @CommandLine.Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  CommandLine.Model.CommandSpec spec;

  @Override
  public Integer call() {
    console().out.print(AutoComplete.bash("layover", spec.root().commandLine()));
    return Exit.DONE;
  }
}
