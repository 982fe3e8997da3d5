package dev.layover.cli;

import static dev.layover.text.Words.count;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.layover.run.RefusedException;
import java.io.BufferedOutputStream;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a command that can write rows for someone to review, and the writing. */
final class Export {

  /** A kind of file. */
  enum Format {
    CSV,
    XLSX,
    JSON
  }

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "Write the rows as csv, xlsx or json. Default: what the name after -o ends in.")
  @Nullable Format format;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Write them to this file instead of standard output.")
  @Nullable Path output;

  /** What was asked for, if anything. */
  Optional<Format> chosen(Layover layover) {
    Optional<Format> named =
        Arrays.stream(Format.values())
            .filter(
                each ->
                    output != null
                        && output.toString().toUpperCase(Locale.ROOT).endsWith("." + each))
            .findFirst();
    Optional<Format> chosen = Optional.ofNullable(format).or(() -> named);
    if (output != null && chosen.isEmpty()) {
      throw new RefusedException(
          "Say what kind of file " + output + " is to be, with --format csv, xlsx or json.");
    }
    if (layover.json && chosen.isPresent() && output == null && format != Format.JSON) {
      throw new RefusedException("Give either --json or --format.");
    }
    if (format == Format.XLSX && output == null && Boolean.getBoolean("layover.printsToTerminal")) {
      throw new RefusedException(
          "A workbook cannot be shown on a terminal. Name a file with: -o FILE.xlsx");
    }
    return chosen;
  }

  /** A file appears only once it is whole. */
  void write(Layover layover, Format kind, ResultSet result) throws SQLException {
    ResultRows rows = new ResultRows(result);
    try {
      if (output == null) {
        layover.console.out.flush();
        write(kind, rows, layover.console.bytes);
        return;
      }
      Path file = layover.path(output);
      Path draft = Files.createTempFile(file.getParent(), ".draft", "");
      try {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(draft))) {
          write(kind, rows, out);
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
      layover.console.progress.note("Wrote " + count(rows.read(), "row") + " to " + output + ".");
    } catch (IOException | UncheckedIOException e) {
      throw new RefusedException(
          "Cannot write to "
              + requireNonNullElse(output, "standard output")
              + " ("
              + e.getClass().getSimpleName()
              + "). Check that its folder exists, is yours and has room.",
          e);
    }
  }

  private static void write(Format kind, ResultRows rows, OutputStream out)
      throws IOException, SQLException {
    Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
    switch (kind) {
      case CSV -> CsvExport.write(rows, text);
      case JSON -> JsonExport.write(rows, text);
      case XLSX -> new WorkbookExport(rows).write(out);
    }
    text.flush();
  }
}
