package dev.layover.connector.file;

import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.file.format.FileFormat;
import dev.layover.connector.file.format.FileFormatException;
import dev.layover.spi.Extract;
import dev.layover.spi.FileOptions;
import dev.layover.spi.TextOrigin;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;

/**
 * Opens CSV and TSV files, and detects their separator and header.
 *
 * @param separators the separators to try, the likeliest first
 */
record CsvFormat(String separators) implements FileFormat {
  private static final int SAMPLE_CHARACTERS = 1 << 18;

  /** Excel's first line that names the separator, such as {@code sep=;}. */
  private static final Pattern HINT = Pattern.compile("(?i)\"?sep=(.)\"?\\R");

  @Override
  public List<String> parts(Path file) {
    return List.of();
  }

  @Override
  public Contents open(Path file, String part, FileOptions options) throws IOException {
    String start;
    try (Reader text = FileFormat.text(file, options.encoding())) {
      char[] characters = new char[SAMPLE_CHARACTERS];
      start = new String(characters, 0, IOUtils.read(text, characters));
    }
    // UTF-16 without a byte-order mark decodes as UTF-8, with zero characters in it.
    if (start.lines().limit(1).anyMatch(line -> line.indexOf('\0') >= 0)) {
      throw new FileFormatException(FileFormatException.WRONG_ENCODING);
    }
    Matcher hint = HINT.matcher(start);
    boolean hinted = hint.lookingAt();
    char separator =
        options.separator() != null
            ? options.separator()
            : hinted ? hint.group(1).charAt(0) : likeliest(start, options);
    CsvText csv = splitter(start, separator, options);
    Header header =
        Header.find(
            receiver ->
                csv.scan(
                    FileFormat.text(file, options.encoding()),
                    row -> (hinted && row.line == 1) || receiver.test(row)),
            options);
    if (options.separator() != null && header.row().cells.length == 1) {
      requireOneColumn(header.name(0), separator, likeliest(start, options));
    }
    CsvTable table = new CsvTable(file, options, csv, header);
    Map<String, String> settings =
        new LinkedHashMap<>(
            Map.of("separator", separator == '\t' ? "tab" : String.valueOf(separator)));
    settings.putAll(header.settings());
    long sampled = header.below().stream().mapToLong(GridRow::characters).sum();
    return new Contents(
        table.columns(),
        Files.size(file) * header.below().size() / Math.max(1, sampled),
        new Extract.Findings(
            settings,
            header.notes(),
            separator == ',' ? TextOrigin.POINT_FILE : TextOrigin.FILE,
            table.emptied()),
        table::read);
  }

  /**
   * Refuses a header that is one column only because the stated separator is wrong. The next
   * export, or another source's, may come from a locale with another separator.
   */
  private static void requireOneColumn(String name, char stated, char detected) {
    if (",;".indexOf(stated) >= 0
        && ",;\t".indexOf(detected) >= 0
        && detected != stated
        && name.indexOf(detected) >= 0) {
      throw new FileFormatException(
          "has "
              + (detected == '\t' ? "tabs" : "\"" + detected + "\"")
              + " between its cells, and the table says \"separator:\" is \""
              + stated
              + "\".\nRemove that key, so that each file's own is found. If the file has only one column, set it to \"|\".");
    }
  }

  /**
   * Returns the separator that gives the most lines the same number of cells. Lines that start with
   * a likely header count double.
   */
  private char likeliest(String start, FileOptions options) throws IOException {
    char best = separators.charAt(0);
    long bestScore = 0;
    for (int i = 0; i < separators.length(); i++) {
      char candidate = separators.charAt(i);
      long score =
          candidate == options.quote() ? 0 : score(start, splitter(start, candidate, options));
      if (score > bestScore) {
        best = candidate;
        bestScore = score;
      }
    }
    return best;
  }

  private static long score(String start, CsvText csv) throws IOException {
    List<GridRow> rows = new ArrayList<>();
    try {
      csv.scan(new StringReader(start), row -> rows.add(row) && rows.size() < 200);
    } catch (FileFormatException cutShort) {
      // This is no fault of the file: the sample may end within quotes, and a wrong separator puts
      // quotes anywhere.
      rows.add(new GridRow(0, new String[0]));
    }
    return rows.stream()
        .filter(row -> row.cells.length > 1 && row.end() > 0)
        .collect(Collectors.groupingBy(row -> row.cells.length))
        .values()
        .stream()
        // Decimal commas also split every line evenly, but they do not split the header.
        .mapToLong(
            sameWidth ->
                (sameWidth.get(0).looksLikeNames() ? 2L : 1L) * sameWidth.size() * MAX_CELLS
                    + sameWidth.get(0).cells.length)
        .max()
        .orElse(0);
  }

  private static CsvText splitter(String start, char separator, FileOptions options) {
    String quote = Pattern.quote(String.valueOf(options.quote()));
    // Look for spaces between a separator and an opening quote. Within quotes, a quote is doubled
    // or ends the cell, so no letter follows it.
    boolean padded =
        Pattern.compile(Pattern.quote(String.valueOf(separator)) + " +" + quote + "[\\p{L}\\d]")
            .matcher(start)
            .find();
    // Some writers put a space after the separator, except before a quoted cell. Each quoted cell
    // is reduced to one quote here.
    String unquoted =
        start.replaceAll(quote + "(?:(?!" + quote + ")(?s:.))*+(?:" + quote + "|\\z)", "\"");
    boolean spaced =
        StringUtils.countMatches(unquoted, separator + " ")
                > StringUtils.countMatches(unquoted, separator + "\"")
            && !Pattern.compile(Pattern.quote(String.valueOf(separator)) + "[^ \"\\r\\n]")
                .matcher(unquoted)
                .find();
    return new CsvText(
        separator,
        options.quote(),
        requireNonNullElse(options.escape(), FileOptions.Escape.NONE),
        padded,
        spaced);
  }
}
