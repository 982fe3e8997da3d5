package dev.layover.cli.option;

import static dev.layover.text.Messages.count;

import dev.layover.api.export.ExportFormat;
import dev.layover.api.result.ResultRows;
import dev.layover.cli.terminal.Console;
import dev.layover.run.RefusedException;
import dev.layover.text.OutputFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The {@code --format} and {@code --output} options of commands that can export rows, and the code
 * that writes the export.
 */
public final class ExportOptions {

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "Write the rows as csv, xlsx or json. Default: what the name after -o ends in.")
  private @Nullable ExportFormat format;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Write them to this file instead of standard output.")
  private @Nullable Path output;

  /**
   * Returns the format that the options or the file's name ask for, or empty if no export was asked
   * for.
   */
  public Optional<ExportFormat> chosen(Invocation parent) {
    Optional<ExportFormat> named =
        Arrays.stream(ExportFormat.values())
            .filter(
                each ->
                    output != null
                        && output.toString().toUpperCase(Locale.ROOT).endsWith("." + each))
            .findFirst();
    Optional<ExportFormat> chosen = Optional.ofNullable(format).or(() -> named);
    if (output != null && chosen.isEmpty()) {
      throw new RefusedException(
          "Say what kind of file " + output + " is to be, with --format csv, xlsx or json.");
    }
    if (parent.json() && chosen.isPresent() && output == null && format != ExportFormat.JSON) {
      throw new RefusedException("Give either --json or --format.");
    }
    if (format == ExportFormat.XLSX
        && output == null
        && Boolean.getBoolean("layover.printsToTerminal")) {
      throw new RefusedException(
          "A workbook cannot be shown on a terminal. Name a file with: -o FILE.xlsx");
    }
    return chosen;
  }

  /** Writes the rows to the named file, or to standard output if none is named. */
  public void write(Invocation parent, ExportFormat kind, ResultRows rows) {
    Console console = parent.console();
    if (output == null || output.toString().equals("/dev/stdout")) {
      try {
        console.out().flush();
        kind.write(rows, console.bytes());
        console.bytes().flush();
      } catch (IOException | UncheckedIOException e) {
        throw OutputFiles.cannotWrite(output == null ? "standard output" : output.toString(), e);
      }
    } else {
      OutputFiles.replace(parent.path(output), out -> kind.write(rows, out));
    }
    if (output != null) {
      console.progress().note("Wrote " + count(rows.read(), "row") + " to " + output + ".");
    }
  }

  public @Nullable Path output() {
    return output;
  }

  public @Nullable ExportFormat format() {
    return format;
  }
}
