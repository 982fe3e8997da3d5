package dev.layover.connector.file;

import static java.util.Objects.requireNonNull;

import dev.layover.spi.Extract;
import dev.layover.spi.FileOptions;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.file.Grid;
import dev.layover.value.ValueKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.zip.ZipException;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;

/**
 * Reads Excel workbooks, with a table for each sheet that is not empty. A sheet is streamed twice:
 * once to find its columns' types, and once for the rows. Only one sheet is read at a time, because
 * a workbook's shared strings are held in memory.
 */
final class WorkbookFormat implements FileFormat {
  private final Map<Path, WorkbookArchive> archives = new HashMap<>();

  /** Work on an open workbook. */
  private interface Reading<T> {
    T on(WorkbookParts book) throws IOException, XMLStreamException;
  }

  @Override
  public List<String> parts(Path file) throws IOException {
    return read(
        file,
        book -> {
          List<String> names = new ArrayList<>();
          for (String sheet : book.sheets.keySet()) {
            if (new SheetReader(book, sheet, List.of()).hasContent()) {
              names.add(sheet);
            }
          }
          return names;
        });
  }

  @Override
  public Contents open(Path file, String part, FileOptions options) throws IOException {
    if (part.isEmpty()) {
      parts(file);
      throw new FileFormatException(
          "has no sheet with anything in it.\nTake its table out of layover.yml.");
    }
    List<CellRange> merged = read(file, book -> mergedRanges(file, book, part));
    Header header = Header.find(receiver -> scan(file, part, merged, receiver), options);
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
                  errors.add(cell.text(), i, "in " + part + "!" + CellRange.address(row.line, i));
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
    scan(file, part, merged, below(header, survey));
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
          return scan(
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
      scan(
          file,
          sheet,
          read(file, book -> mergedRanges(file, book, sheet)),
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

  private List<CellRange> mergedRanges(Path file, WorkbookParts book, String sheet)
      throws IOException, XMLStreamException {
    String entry = book.entryOf(sheet);
    return requireNonNull(archives.get(file)).merging().contains(entry)
        ? SheetReader.mergedRanges(book.open(entry))
        : List.of();
  }

  /** Passes on the rows that are not empty. Returns whether it reached the end. */
  private boolean scan(
      Path file, String sheet, List<CellRange> merged, Predicate<? super SheetRow> receiver)
      throws IOException {
    return read(
        file,
        book -> {
          SheetReader rows = new SheetReader(book, sheet, merged);
          for (SheetRow row = rows.next(); row != null; row = rows.next()) {
            if (!receiver.test(row)) {
              return false;
            }
          }
          return true;
        });
  }

  private synchronized <T> T read(Path file, Reading<T> work) throws IOException {
    try {
      if (!archives.containsKey(file)) {
        archives.put(file, WorkbookArchive.check(file));
      }
      try (WorkbookParts book = new WorkbookParts(file)) {
        return work.on(book);
      }
    } catch (ZipException | XMLStreamException | NumberFormatException e) {
      throw new FileFormatException(
          "is damaged, has a password, or is no ordinary .xlsx workbook.\nOpen it in a spreadsheet program and save it again as .xlsx with no password.",
          e);
    }
  }
}
