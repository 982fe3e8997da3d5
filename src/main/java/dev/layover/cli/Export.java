package dev.layover.cli;

import static dev.layover.text.Words.count;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.layover.postgres.Sql;
import dev.layover.run.RefusedException;
import java.io.BufferedOutputStream;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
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

  /** What fills a file. */
  interface Content<E extends Exception> {
    void write(OutputStream out) throws IOException, E;
  }

  void write(Layover layover, Format kind, Sql sql, String query) {
    sql.inTransaction(
        () ->
            sql.with(
                connection -> {
                  try (Statement statement = connection.createStatement()) {
                    statement.setFetchSize(1_000);
                    write(layover, kind, statement.executeQuery(query));
                    return kind;
                  }
                }));
  }

  void write(Layover layover, Format kind, ResultSet result) throws SQLException {
    ResultRows rows = new ResultRows(result);
    replace(layover, output, out -> write(kind, rows, out));
    if (output != null) {
      layover.console.progress.note("Wrote " + count(rows.read(), "row") + " to " + output + ".");
    }
  }

  /** A file appears only once it is whole. With no name, the content goes to standard output. */
  static <E extends Exception> void replace(
      Layover layover, @Nullable Path name, Content<E> content) throws E {
    try {
      if (name == null || name.toString().equals("/dev/stdout")) {
        layover.console.out.flush();
        content.write(layover.console.bytes);
        layover.console.bytes.flush();
        return;
      }
      Path file = layover.path(name);
      if (Files.exists(file) && !Files.isRegularFile(file)) {
        // A device or a pipe is written to, and never replaced.
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
          content.write(out);
        }
        return;
      }
      file = Files.exists(file) ? file.toRealPath() : file;
      Path draft = Files.createTempFile(file.getParent(), ".draft", "");
      try {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(draft))) {
          content.write(out);
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException | UncheckedIOException e) {
      throw new RefusedException(
          "Cannot write to "
              + requireNonNullElse(name, "standard output")
              + " ("
              + (e instanceof FileSystemException ? e.getClass().getSimpleName() : e.getMessage())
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
