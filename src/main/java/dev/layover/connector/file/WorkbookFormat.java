package dev.layover.connector.file;

import dev.layover.connector.file.format.FileFormat;
import dev.layover.connector.file.format.FileFormatException;
import dev.layover.connector.file.format.ForeignFiles;
import dev.layover.connector.file.format.ValueTypes;
import dev.layover.spi.Extract;
import dev.layover.spi.FileOptions;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.file.Grid;
import dev.layover.text.Spreadsheet;
import dev.layover.value.ValueKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads Excel workbooks, with a table for each sheet that is not empty. A sheet is streamed twice:
 * once to find its columns' types, and once for the rows.
 */
final class WorkbookFormat implements FileFormat {
  private final Sheets xlsx = new XlsxSheets();

  @Override
  public List<String> parts(Path file) throws IOException {
    return sheetsOf(file).names(file);
  }

  @Override
  public Contents open(Path file, String part, FileOptions options) throws IOException {
    if (part.isEmpty()) {
      parts(file);
      throw new FileFormatException(
          "has no sheet with anything in it.\nTake its table out of layover.yml.");
    }
    Sheets sheets = sheetsOf(file);
    List<CellRange> merged = sheets.merged(file, part);
    Header header = Header.find(receiver -> sheets.scan(file, part, merged, receiver), options);
    Map<Integer, ValueTypes> types = new HashMap<>();
    BitSet used = new BitSet();
    ErrorCells errors = new ErrorCells(options.errorCells());
    long[] rows = {0};
    Footer<SheetRow> survey =
        new Footer<>(
            options.footerLines(),
            row -> {
              if (row.isMergedWithAbove()) {
                header
                    .notes()
                    .add("a value that is merged down several rows is read in each of them.");
              }
              for (int i = 0; i < row.cells.length; i++) {
                SheetCell cell = row.value(i);
                if (cell != null && cell.isError() && !cell.text().equals(options.nullText())) {
                  errors.add(cell.text(), i, "in " + part + "!" + Spreadsheet.address(row.line, i));
                }
                if (cell != null && hasValue(cell, options)) {
                  types
                      .computeIfAbsent(i, column -> new ValueTypes())
                      .see(cell.kind(), cell.text());
                  used.set(i, used.get(i) || row.isFilled(i));
                }
              }
              return ++rows[0] > 0;
            });
    sheets.scan(file, part, merged, below(header, survey));
    survey.end(header.notes());
    errors.note().ifPresent(header.notes()::add);
    int[] columns = header.columns(used);
    return new Contents(
        Arrays.stream(columns)
            .mapToObj(i -> types.getOrDefault(i, new ValueTypes()).column(header.name(i)))
            .toList(),
        rows[0],
        new Extract.Findings(
            header.settings(), header.notes(), TextOrigin.FILE, errors.emptied(header)),
        receiver -> {
          errors.requireSettled();
          return sheets.scan(
              file,
              part,
              merged,
              below(
                  header,
                  new Footer<>(
                      options.footerLines(),
                      row -> receiver.test(values(row, columns, types, options)))));
        });
  }

  /** Passes on every row that is not empty, with no search for a header. */
  boolean readRows(Path file, Consumer<Grid.Row> receiver) throws IOException {
    for (String sheet : parts(file)) {
      sheetsOf(file)
          .scan(
              file,
              sheet,
              sheetsOf(file).merged(file, sheet),
              row -> {
                receiver.accept(new Grid.Row(sheet, row.line, Arrays.asList(row.cells)));
                return true;
              });
    }
    return true;
  }

  private static Predicate<SheetRow> below(Header header, Footer<SheetRow> receiver) {
    return row -> row.line <= header.row().line || header.isRepeatedBy(row) || receiver.test(row);
  }

  private static @Nullable String[] values(
      SheetRow row, int[] columns, Map<Integer, ValueTypes> types, FileOptions options) {
    @Nullable String[] values = new String[columns.length];
    for (int i = 0; i < values.length; i++) {
      SheetCell cell = row.value(columns[i]);
      if (cell != null && hasValue(cell, options)) {
        values[i] =
            cell.kind() == ValueKind.DECIMAL
                ? types.getOrDefault(columns[i], new ValueTypes()).number(cell.text(), options)
                : cell.text();
      }
    }
    return values;
  }

  private static boolean hasValue(SheetCell cell, FileOptions options) {
    return !cell.text().equals(options.nullText())
        && (!cell.isError() || options.errorCells() == FileOptions.Errors.TEXT);
  }

  /** A workbook's ending need not say which kind it is. */
  private Sheets sheetsOf(Path file) throws IOException {
    return ForeignFiles.isCompound(file) ? new XlsSheets() : xlsx;
  }
}
