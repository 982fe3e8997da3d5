package dev.layover.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;

/** Makes .xlsx files. */
public final class Workbooks {
  private static final String MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
  private static final String RELATED =
      "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  private static final String PART = "application/vnd.openxmlformats-officedocument.spreadsheetml.";

  private Workbooks() {}

  /** A sheet for each entry, whose cells are numbers, dates, texts or null. */
  public static Path write(Path file, Map<String, List<List<Object>>> sheets) {
    try (OutputStream out = Files.newOutputStream(file);
        Workbook book = new Workbook(out, "Test", null)) {
      sheets.forEach(
          (name, rows) -> {
            Worksheet sheet = book.newWorksheet(name);
            for (int row = 0; row < rows.size(); row++) {
              for (int column = 0; column < rows.get(row).size(); column++) {
                put(sheet, row, column, rows.get(row).get(column));
              }
            }
          });
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * One sheet with these rows as XML. Style 1 is a date, 2 a time, 3 a duration and 4 five digits.
   * A formula {@code lazy} is left for a spreadsheet to calculate.
   */
  public static Path byHand(Path file, boolean from1904, String rows) {
    return zip(file, parts(from1904, rows));
  }

  /** The files of {@link #byHand}, by name, for a test to change. */
  public static Map<String, String> parts(boolean from1904, String rows) {
    return new HashMap<>(
        Map.of(
            "[Content_Types].xml",
            "<Types xmlns='http://schemas.openxmlformats.org/package/2006/content-types'><Override PartName='/xl/workbook.xml' ContentType='"
                + PART
                + "sheet.main+xml'/><Override PartName='/xl/styles.xml' ContentType='"
                + PART
                + "styles+xml'/></Types>",
            "xl/workbook.xml",
            "<workbook xmlns='"
                + MAIN
                + "' xmlns:r='"
                + RELATED
                + "'><workbookPr date1904='"
                + (from1904 ? 1 : 0)
                + "'/><sheets><sheet name='Sheet1' sheetId='1' r:id='a'/></sheets><calcPr fullCalcOnLoad='"
                + (rows.contains("<f>lazy") ? 1 : 0)
                + "'/></workbook>",
            "xl/_rels/workbook.xml.rels",
            "<Relationships xmlns='http://schemas.openxmlformats.org/package/2006/relationships'><Relationship Id='a' Type='"
                + RELATED
                + "/worksheet' Target='worksheets/sheet1.xml'/></Relationships>",
            "xl/styles.xml",
            "<styleSheet xmlns='"
                + MAIN
                + "'><numFmts><numFmt numFmtId='164' formatCode='00000'/></numFmts><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/><xf numFmtId='21'/><xf numFmtId='46'/><xf numFmtId='164'/></cellXfs></styleSheet>",
            "xl/worksheets/sheet1.xml",
            "<worksheet xmlns='" + MAIN + "'><sheetData>" + rows + "</sheetData></worksheet>"));
  }

  public static Path zip(Path file, Map<String, String> parts) {
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
      for (Map.Entry<String, String> part : parts.entrySet()) {
        zip.putNextEntry(new ZipEntry(part.getKey()));
        zip.write(part.getValue().getBytes(UTF_8));
      }
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void put(Worksheet sheet, int row, int column, Object value) {
    if (value instanceof Number number) {
      sheet.value(row, column, number);
    } else if (value instanceof LocalDateTime moment) {
      sheet.value(row, column, moment);
      sheet.style(row, column).format("dd/mm/yyyy").set();
    } else if (value != null) {
      sheet.value(row, column, value.toString().replace("\r", "_x000D_"));
    }
  }
}
