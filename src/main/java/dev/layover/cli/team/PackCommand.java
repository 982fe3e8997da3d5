package dev.layover.cli.team;

import static dev.layover.text.Messages.count;

import dev.layover.api.result.PackResult;
import dev.layover.cli.option.Subcommand;
import dev.layover.cli.output.TextTable;
import dev.layover.run.RefusedException;
import dev.layover.text.Messages;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "pack",
    description = "Write the project, staging and the stored files into one file, with no secrets.")
public final class PackCommand extends Subcommand {
  @Parameters(
      paramLabel = "FILE",
      arity = "0..1",
      description = "The pack to write, such as firm.layover.")
  @Nullable Path file;

  @Option(
      names = "--hand-over",
      description =
          "Someone else goes on with the pack, so this project refuses to write from now on.")
  boolean handsOver;

  @Option(names = "--take-back", description = "Let a project that was handed over write again.")
  boolean takesBack;

  @Option(names = "--yes", description = "Take it back without asking.")
  boolean yes;

  @Override
  public Integer call() {
    if (takesBack && file == null && !handsOver) {
      return print(
          layover().takeBack(confirmation(yes)),
          (result, out) ->
              out.println(
                  result.takenBack()
                      ? "This project can write again."
                      : "This project is not handed over."));
    }
    if (takesBack || file == null) {
      throw new RefusedException(
          "Give either a file to write, as in layover pack firm.layover, or --take-back alone.");
    }
    return print(layover().pack(parent.path(file), handsOver), PackCommand::describe);
  }

  private static void describe(PackResult.Packed packed, PrintWriter out) {
    out.println(
        "Wrote "
            + packed.file()
            + " ("
            + FileUtils.byteCountToDisplaySize(packed.bytes())
            + "): "
            + count(packed.rows(), "staged row")
            + " and "
            + count(packed.files(), "file")
            + ".");
    if (!packed.leftOut().isEmpty()) {
      out.println("Left out: " + TextTable.printable(Messages.list(packed.leftOut())) + ".");
    }
    out.println(
        "It holds the client's data, and is not encrypted. Open it with: layover unpack FILE DIR");
    out.println(
        packed.handedOver()
            ? "This project now refuses to write, until: layover pack --take-back"
            : "This project can still write. If someone is to go on with the pack, use --hand-over.");
  }
}
