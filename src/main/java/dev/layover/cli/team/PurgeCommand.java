package dev.layover.cli.team;

import static dev.layover.text.Messages.count;

import dev.layover.cli.option.Subcommand;
import dev.layover.cli.output.TextTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "purge",
    description = "Remove a finished engagement's data: staging, the stored files and the logs.")
public final class PurgeCommand extends Subcommand {
  @Option(names = "--yes", description = "Go ahead without asking.")
  boolean yes;

  @Override
  public Integer call() {
    return print(
        layover().purge(confirmation(yes)),
        (result, out) -> {
          out.println(
              "Removed " + count(result.rows(), "staged row") + ", the stored files and the logs.");
          if (!result.remaining().isEmpty()) {
            out.println(
                "These stay, and may hold the client's data or passwords: "
                    + TextTable.printable(String.join(", ", result.remaining()))
                    + ".");
          }
        });
  }
}
