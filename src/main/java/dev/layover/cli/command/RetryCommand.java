package dev.layover.cli.command;

import dev.layover.api.request.RetryRequest;
import dev.layover.cli.option.SendingCommand;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "retry", description = "Try failed, blocked and skipped rows again.")
public final class RetryCommand extends SendingCommand {
  @Option(
      names = "--resend",
      description =
          "Also send the rows that are in doubt. Any that did arrive will be there twice.")
  boolean resend;

  @Option(
      names = "--only",
      paramLabel = "'TABLE: SQL'",
      description = "Only these rows, and not those that they block.")
  @Nullable String only;

  @Override
  public Integer call() {
    return print(layover().retry(new RetryRequest(options(), resend, only)));
  }
}
