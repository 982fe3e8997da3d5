package dev.layover.connector.file;

import static dev.layover.text.Messages.count;

import dev.layover.connector.file.format.FileFormat;
import dev.layover.connector.file.format.FileFormatException;
import dev.layover.spi.FileOptions;
import dev.layover.spi.schema.Column;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the rows below a CSV file's header, and checks that each has the right number of cells. */
final class CsvTable {
  private static final int MAX_NAMED = 10;
  private static final String NULL_AMONG_NUMBERS =
      "\\N among numbers or dates is staged as it is, and becomes null in any column but one of text. \"escape: backslash\" stages it as null.";

  private final Path file;
  private final FileOptions options;
  private final CsvText csv;
  private final Header header;
  private final int cells;
  private final int[] columns;
  private final int end;

  /**
   * The columns whose first values are numbers or dates. In these, {@code \N} becomes null without
   * any setting.
   */
  private final BitSet amongNumbers = new BitSet();

  /** True if every cell is quoted. Quotes then do not distinguish an empty text from null. */
  private boolean allCellsQuoted;

  CsvTable(Path file, FileOptions options, CsvText csv, Header header) throws IOException {
    this.file = file;
    this.options = options;
    this.csv = csv;
    this.header = header;
    cells = expectedCells();
    GridRow names = header.row();
    allCellsQuoted =
        names.line > 0 && header.written().get(0) instanceof CsvText.Row row && row.allQuoted;
    BitSet used = new BitSet();
    used.set(0, names.line == 0 ? cells : 0);
    boolean namelessEdge =
        names.line > 0 && (!names.isFilled(0) || names.end() < names.cells.length);
    if (allCellsQuoted || namelessEdge) {
      scan(
          row -> {
            allCellsQuoted &= row.allQuoted || row.end() == 0;
            if (namelessEdge) {
              IntStream.range(0, names.cells.length).filter(row::isFilled).forEach(used::set);
            }
            return allCellsQuoted || namelessEdge;
          });
    }
    columns = header.columns(used);
    Arrays.stream(columns).filter(this::startsWithNumbers).forEach(amongNumbers::set);
    end = columns.length == 0 ? 0 : columns[columns.length - 1] + 1;
  }

  List<Column> columns() {
    return Arrays.stream(columns)
        .mapToObj(i -> FileFormat.column(header.name(i), "text", header.firstValue(i)))
        .toList();
  }

  boolean read(Predicate<@Nullable String[]> receiver) throws IOException {
    List<String> ragged = new ArrayList<>();
    long[] faults = {0};
    BackslashEscapes.Survey backslashes = new BackslashEscapes.Survey(csv.separator());
    ErrorCells errors = new ErrorCells(options.errorCells());
    Footer<GridRow> footer =
        new Footer<>(
            options.footerLines(),
            row -> {
              survey(row, backslashes, errors);
              if (row.cells.length != cells || row.end() > end) {
                return ++faults[0] > MAX_NAMED
                    || ragged.add("line " + row.line + " has " + row.cells.length);
              }
              // After a bad line the rest are only checked, so that one message can name them all.
              return faults[0] > 0 || receiver.test(values(row));
            });
    boolean ended = scanRecords(footer);
    if (faults[0] > 0) {
      throw new FileFormatException(
          "should have "
              + count(end, "cell")
              + " on each line, but "
              + String.join(", ", ragged)
              + (faults[0] > MAX_NAMED
                  ? ", and " + count(faults[0] - MAX_NAMED, "more line") + " differ"
                  : "")
              + ".\nCorrect or remove those lines: a value with the separator in it needs quotes. If the file is misread, set the table's \"separator:\", \"header_line:\" or \"footer_lines:\"."
              + (backslashes.sawAny() ? " " + BackslashEscapes.advice(csv.separator()) : ""));
    }
    backslashes.requireNone();
    errors.requireSettled();
    errors.note().ifPresent(header.notes()::add);
    if (ended) {
      footer.end(header.notes());
    }
    return ended;
  }

  /**
   * Returns the number of error cells read as null, by column. This takes a separate scan, because
   * a resumed backup may not read the rows again.
   */
  Map<String, Long> emptied() throws IOException {
    ErrorCells errors = new ErrorCells(options.errorCells());
    if (options.errorCells() == FileOptions.Errors.EMPTY) {
      BackslashEscapes.Survey backslashes = new BackslashEscapes.Survey(csv.separator());
      scanRecords(
          new Footer<>(
              options.footerLines(),
              row -> {
                survey(row, backslashes, errors);
                return true;
              }));
    }
    return errors.emptied(header);
  }

  private boolean scanRecords(Footer<GridRow> receiver) throws IOException {
    return scan(row -> isEmpty(row) || header.isRepeatedBy(row) || receiver.test(row));
  }

  private boolean startsWithNumbers(int column) {
    List<GridRow> filled =
        header.below().stream()
            .filter(row -> row.isFilled(column) && !BackslashEscapes.NULL.equals(row.cell(column)))
            .toList();
    return !filled.isEmpty() && filled.stream().allMatch(row -> row.isData(column));
  }

  private void survey(GridRow row, BackslashEscapes.Survey backslashes, ErrorCells errors) {
    for (int i = 0; i < row.cells.length; i++) {
      String cell = row.cells[i];
      if (cell == null || cell.equals(options.nullText())) {
        continue;
      }
      if (ErrorCells.isError(cell)) {
        errors.add(cell, i, "on line " + row.line);
      } else if (options.escape() == null && cell.indexOf('\\') >= 0) {
        if (cell.equals(BackslashEscapes.NULL) && amongNumbers.get(i)) {
          header.notes().add(NULL_AMONG_NUMBERS);
        } else {
          backslashes.see(cell, row.line);
        }
      }
    }
  }

  /**
   * Returns whether a row is blank. In a file of one column, a space or a pair of quotes is a
   * value.
   */
  private boolean isEmpty(GridRow row) {
    return row.end() == 0 && (cells > 1 || row.cells.length > 1 || value(row.cells[0]) == null);
  }

  private boolean scan(Predicate<CsvText.Row> receiver) throws IOException {
    return csv.scan(
        FileFormat.text(file, options.encoding()),
        row -> row.line <= header.row().line || receiver.test(row));
  }

  private @Nullable String[] values(GridRow row) {
    @Nullable String[] values = new String[columns.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = value(row.cells[columns[i]]);
    }
    return values;
  }

  private @Nullable String value(@Nullable String cell) {
    return cell == null
            || (allCellsQuoted && cell.isEmpty())
            || cell.equals(options.nullText())
            || (options.errorCells() == FileOptions.Errors.EMPTY && ErrorCells.isError(cell))
        ? null
        : cell;
  }

  /**
   * Returns how many cells a row should have. That is the header's number, unless the header and
   * all the sampled rows differ by a closing separator. A single row with an extra empty cell does
   * not count, because a stray separator may have shifted its values.
   */
  private int expectedCells() {
    List<GridRow> rows = header.below();
    GridRow names = header.row();
    if (names.line == 0) {
      return rows.isEmpty() ? 0 : rows.get(0).cells.length;
    }
    int first = rows.isEmpty() ? 0 : rows.get(0).cells.length;
    boolean isConsistent =
        first >= names.end()
            && (rows.size() > 1 || first < names.cells.length)
            && rows.stream()
                .allMatch(row -> row.cells.length == first && row.end() <= names.cells.length);
    return isConsistent ? first : names.cells.length;
  }
}
