package dev.layover.connector.file;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.Extract;
import dev.layover.connector.FileOptions;
import dev.layover.connector.Kind;
import dev.layover.connector.Origin;
import dev.layover.connector.UnavailableException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.dhatim.fastexcel.reader.ExcelReaderException;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Row;
import org.dhatim.fastexcel.reader.Sheet;
import org.jspecify.annotations.Nullable;

/**
 * Excel workbooks, a table for each sheet that is not empty. A sheet is streamed twice: first to
 * find its columns' types. A workbook's shared texts are held in memory, so one sheet is read at a
 * time.
 */
final class WorkbookFormat implements Format {
  private final Map<Path, WorkbookArchive> archives = new HashMap<>();

  @Override
  public List<String> parts(Path file) throws IOException {
    List<String> names = new ArrayList<>();
    try (ReadableWorkbook book = open(file)) {
      for (Sheet sheet : book.getSheets().toList()) {
        if (!scan(
            sheet,
            new SheetRow.Maker(sheet.getName(), book.isDate1904(), false),
            row -> row.end() == 0)) {
          names.add(sheet.getName());
        }
      }
    }
    return names;
  }

  @Override
  public Contents open(Path file, String part, FileOptions options) throws IOException {
    if (part.isEmpty()) {
      parts(file);
      throw new FileFault("has no sheet with anything in it.\nTake its table out of layover.yml.");
    }
    Header header = Header.find(receiver -> scan(file, part, 0, receiver), options.headerLine());
    Map<Integer, ValueTypes> types = new HashMap<>();
    BitSet used = new BitSet();

    long[] rows = {0};
    Footer<SheetRow> survey =
        new Footer<>(
            options.footerLines(),
            row -> {
              for (int i = 0; i < row.cells.length; i++) {
                String value = value(row, i, options);
                if (value != null) {
                  types.computeIfAbsent(i, column -> new ValueTypes()).see(row.kind(i), value);
                  used.set(i, used.get(i) || row.isFilled(i));
                }
              }
              return ++rows[0] > 0;
            });
    scan(file, part, header.row().line, unless(header, survey));
    survey.end(header.notes());
    int[] columns = header.columns(used);
    return new Contents(
        Arrays.stream(columns)
            .mapToObj(i -> types.getOrDefault(i, new ValueTypes()).column(header.name(i)))
            .toList(),
        rows[0],
        new Extract.Findings(header.settings(), header.notes(), Origin.FILE),
        receiver ->
            scan(
                file,
                part,
                header.row().line,
                unless(
                    header,
                    new Footer<>(
                        options.footerLines(),
                        row -> receiver.test(values(row, columns, types, options))))));
  }

  private static Predicate<SheetRow> unless(Header header, Footer<SheetRow> receiver) {
    return row -> header.isRepeatedBy(row) || receiver.test(row);
  }

  private static @Nullable String[] values(
      SheetRow row, int[] columns, Map<Integer, ValueTypes> types, FileOptions options) {
    @Nullable String[] values = new String[columns.length];
    for (int i = 0; i < values.length; i++) {
      String value = value(row, columns[i], options);
      values[i] =
          value != null && row.kind(columns[i]) == Kind.DECIMAL
              ? types.getOrDefault(columns[i], new ValueTypes()).number(value, options)
              : value;
    }
    return values;
  }

  private static @Nullable String value(SheetRow row, int index, FileOptions options) {
    return Objects.equals(row.cell(index), options.nullText()) ? null : row.cell(index);
  }

  /** Passes on the rows below a line that are not empty. */
  private synchronized boolean scan(
      Path file, String sheet, long after, Predicate<? super SheetRow> receiver)
      throws IOException {
    try (ReadableWorkbook book = open(file)) {
      return scan(
          book.findSheet(sheet)
              .orElseThrow(
                  () ->
                      new UnavailableException(
                          "The workbook was changed while it was being read.")),
          new SheetRow.Maker(
              sheet, book.isDate1904(), requireNonNull(archives.get(file)).uncalculated()),
          row -> row.line <= after || row.end() == 0 || receiver.test(row));
    }
  }

  private static boolean scan(Sheet sheet, SheetRow.Maker maker, Predicate<SheetRow> receiver)
      throws IOException {
    try (Stream<Row> rows = sheet.openStream()) {
      Iterator<Row> each = rows.iterator();
      for (Row row = next(each); row != null; row = next(each)) {
        if (!receiver.test(maker.of(row))) {
          return false;
        }
      }
      return true;
    }
  }

  private static @Nullable Row next(Iterator<Row> rows) {
    try {
      return rows.hasNext() ? rows.next() : null;
    } catch (RuntimeException e) {
      throw damaged(e);
    }
  }

  private ReadableWorkbook open(Path file) throws IOException {
    try {
      if (!archives.containsKey(file)) {
        archives.put(file, WorkbookArchive.check(file));
      }
      return new ReadableWorkbook(file.toFile(), new ReadingOptions(true, false));
    } catch (ZipException | ExcelReaderException | NullPointerException e) {
      throw damaged(e);
    }
  }

  private static FileFault damaged(Exception cause) {
    return new FileFault(
        "is damaged, has a password, or is no ordinary .xlsx workbook.\nOpen it in a spreadsheet program and save it again as .xlsx with no password.",
        cause);
  }
}
