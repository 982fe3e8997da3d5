package dev.layover.connector.file;

import static dev.layover.connector.file.FileFormats.explainingFailures;
import static dev.layover.connector.file.FileFormats.extension;
import static dev.layover.connector.file.FileFormats.nameOf;
import static dev.layover.connector.file.FileFormats.stemOf;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.connector.file.format.Archives;
import dev.layover.connector.file.format.FileFormat;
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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A source that has a table for each file, or for each part of one, such as a sheet. A table's
 * schema holds its location, such as {@code contacts.csv} or {@code clients.xlsx/Matters}.
 */
final class FileSource implements Source, Grid {
  private static final Logger LOG = LoggerFactory.getLogger(FileSource.class);
  private static final Pattern IGNORED =
      Pattern.compile(
          "\\..*|~\\$.*|layover\\.(yml|schema\\.json)|playbook|__MACOSX|Thumbs\\.db|desktop\\.ini");

  private static final Pattern UNNAMED =
      Pattern.compile(
          "(?i)(sheet|tabelle|feuil|feuille|hoja|foglio|blad|planilha) ?\\d*|data|records|results?|rows|values?");

  private final Archives archives;
  private final FileFormats formats;
  private final Path folder;
  private final List<Path> files;
  private final List<String> others = new ArrayList<>();
  private final Map<Path, List<String>> parts = new HashMap<>();
  private final Map<Path, List<Table>> tables = new HashMap<>();

  /** Opens a file, a folder or a .zip file. The source closes {@code archives}. */
  FileSource(Path given, Archives archives) {
    this.archives = archives;
    formats = new FileFormats(archives);
    boolean isZip = Files.isRegularFile(given) && nameOf(given).matches("(?i).*\\.zip");
    Path path = isZip ? unzip(given) : given;
    boolean single = !Files.isDirectory(path);
    folder = single ? requireNonNull(path.getParent()) : path;
    try (Stream<Path> listed =
        single
            ? Stream.of(path)
            : isZip ? Files.walk(path).filter(Files::isRegularFile) : Files.list(path)) {
      Map<Boolean, List<Path>> taken =
          listed
              .filter(file -> single || !IGNORED.matcher(nameOf(file)).matches())
              .sorted()
              .collect(
                  Collectors.partitioningBy(
                      file ->
                          single
                              || (Files.isRegularFile(file)
                                  && extension(file).matches(FileFormats.TABLES))));
      files = requireNonNull(taken.get(true));
      requireNonNull(taken.get(false)).stream()
          .filter(file -> !isMemoFile(file))
          .map(FileFormats::nameOf)
          .forEach(others::add);
    } catch (IOException e) {
      throw new RefusedException("Cannot list " + path + ". Check that you may read it.", e);
    }
  }

  private Path unzip(Path zip) {
    Predicate<String> isIgnored =
        name ->
            Stream.of(name.split("/", -1))
                .filter(part -> !part.matches("\\.\\.?"))
                .anyMatch(IGNORED.asMatchPredicate());
    try {
      return explainingFailures(
          nameOf(zip),
          () ->
              archives.unzip(
                  zip,
                  name ->
                      !isIgnored.test(name)
                          && name.matches(
                              "(?is).*\\.(" + FileFormats.TABLES + "|dbt|fpt|txt)(\\.gz)?"),
                  name -> Optional.of(name).filter(isIgnored.negate()).ifPresent(others::add)));
    } catch (RefusedException e) {
      archives.close();
      throw e;
    }
  }

  private boolean isMemoFile(Path file) {
    return extension(file).matches("dbt|fpt")
        && files.stream().anyMatch(table -> nameOf(table).equalsIgnoreCase(stemOf(file) + ".dbf"));
  }

  /** Refuses a source of one file that is of a kind which holds no table. */
  FileSource requireKnownKind(Path file) {
    if (files.equals(List.of(file)) && !FileFormats.isGzip(file)) {
      inFile(file, (format, content) -> true);
    }
    return this;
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
    return Stream.concat(
            others.stream(),
            files.stream()
                .filter(file -> !partsOf(file).isEmpty())
                .flatMap(
                    file ->
                        inFile(file, FileFormat::unread).stream()
                            .map(name -> placeOf(file) + "/" + name)))
        .toList();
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
        inFile(container.get(), FileFormat::parts);
      }
      return Names.find(
          name.substring(slash + 1),
          tablesIn(container.get()),
          table -> partOf(table, container.get()));
    }
    List<Table> all = catalog().tables();
    List<String> namesakes =
        all.stream()
            .filter(table -> table.name().equalsIgnoreCase(name))
            .map(Table::schema)
            .toList();
    Optional<Table> found = Names.find(name, all, Table::name);
    if (found.isEmpty() && namesakes.size() > 1) {
      throw new RefusedException(
          "\""
              + name
              + "\" may be any of "
              + Messages.list(namesakes)
              + ".\nName one of them with \"from:\".");
    }
    return found;
  }

  @Override
  public Extract extract(Table table, ExtractRequest request) {
    Path file =
        tables.entrySet().stream()
            .filter(entry -> entry.getValue().contains(table))
            .findFirst()
            .orElseThrow()
            .getKey();
    List<Path> read =
        Stream.concat(Stream.of(file), inFile(file, FileFormat::companions).stream()).toList();
    Supplier<String> versionNow = () -> read.stream().map(FileVersion::of).collect(joining(", "));
    String version = versionNow.get();
    FileFormat.Contents contents =
        inFile(
            file, (format, content) -> format.open(content, partOf(table, file), request.file()));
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
          explainingFailures(placeOf(file), () -> contents.reader().read(rowReceiver));
          if (!versionNow.get().equals(version)) {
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
    files.forEach(
        file -> inFile(file, (format, content) -> formats.workbooks.readRows(content, receiver)));
  }

  @Override
  public void close() {
    archives.close();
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
          String stem = stemOf(file);
          List<String> inside = partsOf(file);
          if (inside.isEmpty()) {
            return List.of(table(placeOf(file), stem, FileFormat.Keys.NONE));
          }
          // If just one part has a generic name, such as Sheet1 or "data", its table is named
          // after the file.
          List<String> unnamed = inside.stream().filter(UNNAMED.asMatchPredicate()).toList();
          BiFunction<String, FileFormat.Keys, Table> tableOf =
              (part, own) ->
                  table(
                      placeOf(file) + "/" + part, unnamed.equals(List.of(part)) ? stem : part, own);
          Map<String, FileFormat.Keys> keys = inFile(file, FileFormat::keys);
          return inside.stream()
              .map(
                  part -> {
                    FileFormat.Keys own = keys.getOrDefault(part, FileFormat.Keys.NONE);
                    return tableOf.apply(
                        part,
                        new FileFormat.Keys(
                            own.key(),
                            own.foreignKeys().stream()
                                .map(
                                    link ->
                                        new Table.ForeignKey(
                                            link.columns(),
                                            tableOf
                                                .apply(link.table(), FileFormat.Keys.NONE)
                                                .fullName(),
                                            link.referred()))
                                .toList()));
                  })
              .toList();
        });
  }

  /**
   * Returns a file's parts, or none if it cannot be opened. The error is reported when that file is
   * read, so that other files still can be.
   */
  private List<String> partsOf(Path file) {
    try {
      return parts.computeIfAbsent(
          file,
          same ->
              extension(file).matches("csv|tsv|tab|jsonl|ndjson|dbf")
                  ? List.of()
                  : inFile(file, FileFormat::parts));
    } catch (RefusedException e) {
      LOG.debug("Cannot look into {}", file, e);
      return List.of();
    }
  }

  private static Table table(String place, String name, FileFormat.Keys keys) {
    return new Table(place, name, false, false, List.of(), keys.key(), keys.foreignKeys());
  }

  private String placeOf(Path file) {
    return folder.relativize(file).toString();
  }

  private String partOf(Table table, Path file) {
    return table.schema().substring(placeOf(file).length()).replaceFirst("^/", "");
  }

  private <T> T inFile(Path file, FileFormats.Reading<T> work) {
    return formats.read(file, placeOf(file), work);
  }
}
