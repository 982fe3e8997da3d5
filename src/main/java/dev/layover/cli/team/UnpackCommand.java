package dev.layover.cli.team;

import static dev.layover.text.Messages.count;

import dev.layover.api.result.PackResult;
import dev.layover.cli.option.Subcommand;
import dev.layover.cli.output.TextTable;
import dev.layover.pack.Manifest;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "unpack", description = "Check a pack, and open it as a project in a new folder.")
public final class UnpackCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "FILE", description = "A file that layover pack wrote.")
  Path file = Path.of("");

  @Parameters(
      index = "1",
      paramLabel = "DIR",
      arity = "0..1",
      description = "A new or empty folder. Default: one named after the file.")
  @Nullable Path folder;

  @Override
  public Integer call() {
    Path target =
        folder != null
            ? parent.path(folder)
            : parent.folder().resolve(FilenameUtils.getBaseName(file.toString())).normalize();
    return print(parent.layover(target).unpack(parent.path(file)), UnpackCommand::describe);
  }

  private static void describe(PackResult.Unpacked unpacked, PrintWriter out) {
    Manifest pack = unpacked.pack();
    out.println(
        TextTable.printable(
            "Unpacked "
                + count(unpacked.rows(), "staged row")
                + " into "
                + unpacked.project()
                + ", as "
                + pack.packedBy()
                + " packed them at "
                + pack.packedAt()
                + "."));
    if (!pack.handedOver()) {
      out.println(
          "The project was not handed over, so its first copy can still write. Restore from only one of the two.");
    }
    if (!pack.secrets().isEmpty()) {
      out.println(
          TextTable.printable(
              "Fill these in, in its .env: " + String.join(", ", pack.secrets()) + "."));
    }
    out.println("Next, in that folder: layover status");
  }
}
