package dev.layover.connector.file;

import dev.layover.connector.file.format.FileFormat;
import dev.layover.connector.file.format.FileFormatException;
import dev.layover.text.Messages;
import dev.layover.text.Spreadsheet;
import dev.layover.value.Booleans;
import dev.layover.value.ValueKind;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;

/**
 * Streams the rows of one sheet, once. A value that is merged down several rows is repeated in
 * each.
 */
final class SheetReader {
  private final WorkbookParts book;
  private final String sheet;
  private final XmlPart xml;
  private final MergedCells merged;

  /** The ranges of array formulas. Only the first cell of each is marked as a formula. */
  private final List<CellRange> arrays = new ArrayList<>();

  private long line;

  SheetReader(WorkbookParts book, String sheet, List<CellRange> merged)
      throws IOException, XMLStreamException {
    this.book = book;
    this.sheet = sheet;
    xml = book.open(book.entryOf(sheet));
    this.merged = new MergedCells(merged);
  }

  /** Reads a sheet's merged ranges, sorted from the top down. The XML lists them after the rows. */
  static List<CellRange> mergedRanges(XmlPart xml) throws XMLStreamException {
    List<CellRange> ranges = new ArrayList<>();
    while (xml.next("mergeCell", "mergeCells")) {
      ranges.add(CellRange.of(xml.attribute("ref")));
    }
    ranges.sort(Comparator.comparingLong(CellRange::top));
    return ranges;
  }

  /** Returns whether any cell has a value or a formula. */
  boolean hasContent() throws XMLStreamException {
    while (xml.next("c", "sheetData")) {
      String type = xml.attribute("t");
      while (xml.nextWithin("c")) {
        if (xml.is("f") || !stored(type).isBlank()) {
          return true;
        }
      }
    }
    return false;
  }

  /** Returns the next row that is not empty, or null at the end. */
  @Nullable SheetRow next() throws XMLStreamException {
    while (xml.next("row", "sheetData")) {
      // Rows and cells may omit their addresses. One that does so follows the one before it.
      String number = xml.attribute("r");
      line = number.isEmpty() ? line + 1 : Long.parseLong(number);
      List<@Nullable SheetCell> cells = new ArrayList<>();
      boolean filled = false;
      int column = -1;
      while (xml.next("c", "row")) {
        String address = xml.attribute("r");
        if (number.isEmpty() && column < 0 && !address.isEmpty()) {
          line = CellRange.row(address);
        }
        column = address.isEmpty() ? column + 1 : CellRange.column(address);
        SheetCell cell = cell(column);
        if (cell != null) {
          MergedCells.put(cells, column, cell);
          filled |= !cell.text().isBlank();
        }
      }
      arrays.removeIf(range -> range.bottom() <= line);
      if (filled) {
        return merged.row(line, cells);
      }
    }
    return null;
  }

  private @Nullable SheetCell cell(int column) throws XMLStreamException {
    String type = xml.attribute("t");
    String style = xml.attribute("s");
    boolean formula =
        !arrays.isEmpty() && arrays.stream().anyMatch(range -> range.contains(line, column));
    String value = null;
    while (xml.nextWithin("c")) {
      if (xml.is("f")) {
        formula = true;
        if (xml.attribute("t").equals("array") && !xml.attribute("ref").isEmpty()) {
          arrays.add(CellRange.of(xml.attribute("ref")));
        }
      } else if (xml.is("v") || xml.is("is")) {
        value = stored(type);
      }
    }
    // Libraries that cannot calculate leave no result, an empty one or 0.
    if (formula && (value == null || (book.isUncalculated() && value.matches("0?")))) {
      throw new FileFormatException(
          "has a formula in "
              + place(column)
              + " that was never calculated.\nOpen it in a spreadsheet program and save it again.");
    }
    if (value == null || value.isEmpty()) {
      return null;
    }
    if (value.length() > FileFormat.LONGEST_VALUE) {
      throw new FileFormatException(
          "has more than "
              + Messages.number(FileFormat.LONGEST_VALUE)
              + " characters in "
              + place(column)
              + ".\nShorten that cell.");
    }
    CellFormat format = book.format(style.isEmpty() ? 0 : Integer.parseInt(style));
    return switch (type) {
      case "", "n" ->
          SheetCell.ofNumber(new BigDecimal(value.strip()), format, book.isFrom1904(), formula);
      case "d" -> SheetCell.ofDate(value, format, book.isFrom1904());
      case "b" ->
          new SheetCell(
              ValueKind.BOOLEAN,
              Booleans.parse(value)
                  .orElseThrow(() -> new XMLStreamException("No truth value"))
                  .toString());
      case "e" -> new SheetCell(ValueKind.TEXT, value, true);
      default -> SheetCell.ofText(value);
    };
  }

  /** Reads the value of the current XML element, in a cell of this type. */
  private String stored(String type) throws XMLStreamException {
    if (!xml.is("v")) {
      return xml.richText();
    }
    String text = xml.text();
    return type.equals("s") && !text.isEmpty() ? book.text(Integer.parseInt(text.strip())) : text;
  }

  private String place(int column) {
    return sheet + "!" + Spreadsheet.address(line, column);
  }
}
