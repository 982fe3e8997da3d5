package dev.layover.cli.prepare;

import dev.layover.cli.option.TablesCommand;
import dev.layover.cli.output.ProfileView;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "profile",
    description = "Describe the staged data: its values, dirt, keys, references and duplicates.")
public final class ProfileCommand extends TablesCommand {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Write it as a page (.html) or a workbook (.xlsx), and print only a summary.")
  @Nullable Path output;

  @Override
  public Integer call() {
    Path file = output == null ? null : parent.path(output);
    return print(
        layover().profile(tables, file),
        (profile, out) -> {
          if (file == null) {
            ProfileView.print(profile, out);
          } else {
            ProfileView.printSummary(profile, out);
            out.println("Wrote " + file + ".");
          }
        });
  }
}
