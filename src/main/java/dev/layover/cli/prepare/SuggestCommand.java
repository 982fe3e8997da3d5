package dev.layover.cli.prepare;

import dev.layover.api.request.SuggestRequest;
import dev.layover.cli.option.TablesCommand;
import dev.layover.cli.output.SuggestView;
import dev.layover.run.RefusedException;
import dev.layover.suggest.Confidence;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "suggest",
    description =
        "Propose where each staged table goes, with its fields, references and value maps.")
public final class SuggestCommand extends TablesCommand {
  @Option(
      names = "--accept",
      description = "Write the sure proposals into layover.yml, and the rest as comments.")
  boolean accepts;

  @Option(names = "--likely", description = "With --accept, write the likely proposals too.")
  boolean takesLikely;

  @Option(
      names = "--to",
      paramLabel = "TABLE",
      description = "The one table that is named goes to this one. Propose its fields.")
  @Nullable String to;

  @Option(
      names = "--model",
      paramLabel = "NAME",
      description =
          "Propose the tables of this model, practice or service-desk, instead of the destination's.")
  @Nullable String model;

  @Override
  public Integer call() {
    if (takesLikely && !accepts) {
      throw new RefusedException("--likely goes with --accept.");
    }
    Confidence least = takesLikely ? Confidence.LIKELY : Confidence.SURE;
    return print(
        layover().suggest(new SuggestRequest(tables, to, model, accepts ? least : null)),
        (result, out) -> SuggestView.print(result, accepts, takesLikely, out));
  }
}
