package dev.layover.connector.file;

import static java.util.Objects.requireNonNull;

import dev.layover.run.RefusedException;
import dev.layover.spi.Extract;
import dev.layover.spi.ExtractRequest;
import dev.layover.spi.Source;
import dev.layover.spi.UnavailableException;
import dev.layover.spi.file.FileVersion;
import dev.layover.spi.file.Grid;
import dev.layover.spi.schema.Catalog;
import dev.layover.spi.schema.Table;
import dev.layover.sql.CopyLine;
import dev.layover.text.Messages;
import dev.layover.text.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A source that has a table for each file, each sheet of a workbook, or each list in a JSON object.
 * A table's schema holds its location, such as {@code contacts.csv} or {@code
 * clients.xlsx/Matters}.
 */
final class FileSource implements Source, Grid {
  private static final Logger LOG = LoggerFactory.getLogger(FileSource.class);
  private static final Pattern IGNORED =
      Pattern.compile(
          "\\..*|~\\$.*|layover\\.(yml|schema\\.json)|playbook|__MACOSX|Thumbs\\.db|desktop\\.ini");

  private static final Pattern UNNAMED =
      Pattern.compile(
          "(?i)(sheet|tabelle|feuil|feuille|hoja|foglio|blad|planilha) ?\\d*|data|records|results?|rows|values?");

  private final Path folder;
  private final List<Path> files;
  private final List<String> others;
  private final WorkbookFormat workbooks = new WorkbookFormat();
  private final Map<Path, List<Table>> tables = new HashMap<>();

  FileSource(Path path) {
    boolean single = !Files.isDirectory(path);
    folder = single ? requireNonNull(path.getParent()) : path;
    try (Stream<Path> listed = single ? Stream.of(path) : Files.list(path)) {
      Map<Boolean, List<Path>> taken =
          listed
              .filter(file -> single || !IGNORED.matcher(nameOf(file)).matches())
              .sorted()
              .collect(
                  Collectors.partitioningBy(
                      file ->
                          single
                              || (Files.isRegularFile(file)
                                  && extension(file)
                                      .matches("csv|tsv|tab|xls[xm]|jsonl?|ndjson"))));
      files = requireNonNull(taken.get(true));
      others = requireNonNull(taken.get(false)).stream().map(FileSource::nameOf).toList();
    } catch (IOException e) {
      throw new RefusedException("Cannot list " + path + ". Check that you may read it.", e);
    }
  }

  /** Narrows a source of one file to one of its sheets or lists. */
  FileSource only(String part) {
    Path file = files.get(0);
    Table table =
        find(nameOf(file) + "/" + part)
            .orElseThrow(
                () ->
                    new RefusedException(
                        nameOf(file)
                            + " has no sheet or list \""
                            + part
                            + "\". "
                            + Messages.suggest(part, partsOf(file))));
    tables.put(file, List.of(table));
    return this;
  }

  @Override
  public Catalog catalog() {
    return new Catalog(files.stream().flatMap(file -> tablesIn(file).stream()).toList());
  }

  @Override
  public boolean isFiles() {
    return true;
  }

  @Override
  public List<String> nonTableNames() {
    return others;
  }

  /**
   * Finds a table by its file's relative path, with any sheet or list after a slash, or else by its
   * bare name.
   */
  @Override
  public Optional<Table> find(String name) {
    int slash = name.lastIndexOf('/');
    Optional<Path> whole = file(name);
    if (whole.isPresent()) {
      List<Table> inside = tablesIn(whole.get());
      return inside.size() == 1 ? Optional.of(inside.get(0)) : Optional.empty();
    }
    Optional<Path> container = slash < 0 ? Optional.empty() : file(name.substring(0, slash));
    if (container.isPresent()) {
      // If the file cannot be opened, report that instead of a missing sheet.
      if (tablesIn(container.get()).stream()
          .allMatch(table -> partOf(table, container.get()).isEmpty())) {
        explainingFailures(container.get(), () -> formatOf(container.get()).parts(container.get()));
      }
      return Names.find(
          name.substring(slash + 1),
          tablesIn(container.get()),
          table -> partOf(table, container.get()));
    }
    return Names.find(name, catalog().tables(), Table::name);
  }

  @Override
  public Extract extract(Table table, ExtractRequest request) {
    Path file =
        tables.entrySet().stream()
            .filter(entry -> entry.getValue().contains(table))
            .findFirst()
            .orElseThrow()
            .getKey();
    String version = FileVersion.of(file);
    FileFormat.Contents contents =
        explainingFailures(
            file, () -> formatOf(file).open(file, partOf(table, file), request.file()));
    Map<String, String> settings = new LinkedHashMap<>(Map.of("from", table.schema()));
    settings.putAll(contents.findings().settings());
    long limit = request.limitBeforeFilter();
    Extract.Rows rows =
        (from, receiver) -> {
          CopyLine line = new CopyLine();
          long[] position = {0};
          Predicate<@Nullable String[]> rowReceiver =
              values -> {
                if (position[0]++ >= from.rows()) {
                  Arrays.asList(values).forEach(line::add);
                  receiver.accept(line.end());
                }
                return position[0] < limit;
              };
          explainingFailures(file, () -> contents.reader().read(rowReceiver));
          if (!FileVersion.of(file).equals(version)) {
            throw new UnavailableException(nameOf(file) + " was changed while it was being read.");
          }
        };
    return new Extract(
        contents.columns(),
        contents.estimatedRows(),
        true,
        version,
        rows,
        new Extract.Findings(
            settings,
            contents.findings().notes(),
            contents.findings().origin(),
            contents.findings().emptied()));
  }

  @Override
  public Extract extract(String query, ExtractRequest request) {
    throw new RefusedException(
        "a file takes no query.\nName the file with \"from:\", and choose rows with \"filter:\" or with SQL in staging.");
  }

  @Override
  public void readRows(Consumer<Grid.Row> receiver) {
    files.forEach(file -> explainingFailures(file, () -> workbooks.readRows(file, receiver)));
  }

  @Override
  public void close() {
    // A file is open only while it is read.
  }

  private Optional<Path> file(String name) {
    return Optional.of(name)
        .filter(given -> given.indexOf('\0') < 0)
        .map(given -> folder.resolve(given).normalize())
        .filter(Files::isRegularFile)
        .or(() -> files.stream().filter(file -> nameOf(file).equalsIgnoreCase(name)).findFirst());
  }

  private List<Table> tablesIn(Path file) {
    return tables.computeIfAbsent(
        file,
        key -> {
          String stem = nameOf(file).replaceFirst("(?<=.)\\.\\w+$", "");
          List<String> parts = partsOf(file);
          if (parts.isEmpty()) {
            return List.of(table(placeOf(file), stem));
          }
          // If just one part has a generic name, such as Sheet1 or "data", its table is named
          // after the file.
          List<String> unnamed = parts.stream().filter(UNNAMED.asMatchPredicate()).toList();
          return parts.stream()
              .map(
                  part ->
                      table(
                          placeOf(file) + "/" + part, unnamed.equals(List.of(part)) ? stem : part))
              .toList();
        });
  }

  /**
   * Returns a file's parts, or none if it cannot be opened. The error is reported when that file is
   * read, so that other files still can be.
   */
  private List<String> partsOf(Path file) {
    try {
      return explainingFailures(file, () -> formatOf(file).parts(file));
    } catch (RefusedException e) {
      LOG.debug("Cannot look into {}", file, e);
      return List.of();
    }
  }

  private static Table table(String place, String name) {
    return new Table(place, name, false, false, List.of(), List.of(), List.of());
  }

  private String placeOf(Path file) {
    return folder.relativize(file).toString();
  }

  private String partOf(Table table, Path file) {
    return table.schema().substring(placeOf(file).length()).replaceFirst("^/", "");
  }

  private FileFormat formatOf(Path file) {
    return switch (extension(file)) {
      case "xlsx", "xlsm" -> workbooks;
      case "json" -> new JsonFormat(false);
      case "jsonl", "ndjson" -> new JsonFormat(true);
      case "tsv", "tab" -> new CsvFormat("\t,;|");
      case "xls",
          "xlsb",
          "ods",
          "numbers",
          "xml",
          "zip",
          "gz",
          "parquet",
          "mdb",
          "accdb",
          "sql",
          "bak",
          "pdf" ->
          throw new FileFormatException(
              "is not a kind of file that Layover reads.\nSave or unpack it as .csv, .xlsx or .json.");
      default -> new CsvFormat(",;\t|");
    };
  }

  private <T> T explainingFailures(Path file, FileFormat.Work<T> work) {
    try {
      try {
        return work.get();
      } catch (UncheckedIOException e) {
        throw e.getCause();
      }
    } catch (FileFormatException e) {
      throw new RefusedException(placeOf(file) + " " + e.getMessage(), e);
    } catch (CharacterCodingException e) {
      throw new RefusedException(placeOf(file) + " " + FileFormatException.WRONG_ENCODING, e);
    } catch (IOException e) {
      throw new RefusedException(
          placeOf(file)
              + " cannot be read ("
              + e.getClass().getSimpleName()
              + ").\nCheck that it is whole and that you may read it.",
          e);
    }
  }

  private static String nameOf(Path file) {
    return String.valueOf(file.getFileName());
  }

  private static String extension(Path file) {
    return nameOf(file).replaceFirst("(?s).*\\.", "").toLowerCase(Locale.ROOT);
  }
}
