package dev.layover.connector.file;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.file.format.FileFormatException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.zip.ZipException;
import javax.xml.stream.XMLStreamException;

/**
 * Reads .xlsx workbooks, one sheet at a time, because a workbook's shared strings are held in
 * memory.
 */
final class XlsxSheets implements Sheets {
  private final Map<Path, WorkbookArchive> archives = new HashMap<>();

  /** Work on an open workbook. */
  private interface Reading<T> {
    T on(WorkbookParts book) throws IOException, XMLStreamException;
  }

  @Override
  public List<String> names(Path file) throws IOException {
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
  public List<CellRange> merged(Path file, String sheet) throws IOException {
    return read(file, book -> mergedRanges(file, book, sheet));
  }

  private List<CellRange> mergedRanges(Path file, WorkbookParts book, String sheet)
      throws IOException, XMLStreamException {
    String entry = book.entryOf(sheet);
    return requireNonNull(archives.get(file)).merging().contains(entry)
        ? SheetReader.mergedRanges(book.open(entry))
        : List.of();
  }

  @Override
  public boolean scan(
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
