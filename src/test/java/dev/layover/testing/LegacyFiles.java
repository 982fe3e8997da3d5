package dev.layover.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.healthmarketscience.jackcess.ColumnBuilder;
import com.healthmarketscience.jackcess.DataType;
import com.healthmarketscience.jackcess.Database;
import com.healthmarketscience.jackcess.DatabaseBuilder;
import com.healthmarketscience.jackcess.Table;
import com.healthmarketscience.jackcess.TableBuilder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.JulianFields;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.poi.hssf.usermodel.HSSFCell;
import org.apache.poi.hssf.usermodel.HSSFCellStyle;
import org.apache.poi.hssf.usermodel.HSSFRow;
import org.apache.poi.hssf.usermodel.HSSFSheet;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;

/** Makes Access, FoxPro and .xls files. */
public final class LegacyFiles {
  private LegacyFiles() {}

  /** An Access database with the table {@code t}. */
  public static void access(Path file, Rows rows) throws IOException {
    Files.deleteIfExists(file);
    try (Database database =
        new DatabaseBuilder(file)
            .setFileFormat(Database.FileFormat.V2010)
            .setAutoSync(false)
            .create()) {
      TableBuilder builder = new TableBuilder("t");
      for (int i = 0; i < rows.names().size(); i++) {
        Object value = firstValue(rows, i);
        builder.addColumn(
            new ColumnBuilder(
                rows.names().get(i),
                value instanceof Integer
                    ? DataType.LONG
                    : value instanceof Number
                        ? DataType.MONEY
                        : value instanceof LocalDateTime
                            ? DataType.SHORT_DATE_TIME
                            : DataType.MEMO));
      }
      Table table = builder.toTable(database);
      for (List<Object> row : rows.rows()) {
        table.addRow(row.toArray());
      }
    }
  }

  /** A Visual FoxPro table with no code page mark, whose texts are in UTF-8. */
  public static void foxPro(Path file, Rows rows) throws IOException {
    List<String> fields =
        IntStream.range(0, rows.names().size())
            .mapToObj(
                i ->
                    rows.names().get(i)
                        + (firstValue(rows, i) instanceof Integer
                            ? " N 12 0"
                            : firstValue(rows, i) instanceof Number
                                ? " N 12 2"
                                : firstValue(rows, i) instanceof LocalDateTime
                                    ? " T 8 0"
                                    : " C 40 0"))
            .toList();
    List<byte[]> records = new ArrayList<>();
    for (List<Object> row : rows.rows()) {
      ByteArrayOutputStream record = new ByteArrayOutputStream();
      record.write(' ');
      for (int i = 0; i < row.size(); i++) {
        byte[] cell = new byte[Integer.parseInt(fields.get(i).split(" ", -1)[2])];
        Arrays.fill(cell, (byte) ' ');
        ByteBuffer into = ByteBuffer.wrap(cell).order(ByteOrder.LITTLE_ENDIAN);
        if (row.get(i) instanceof LocalDateTime moment) {
          into.putInt((int) moment.getLong(JulianFields.JULIAN_DAY))
              .putInt(moment.get(ChronoField.MILLI_OF_DAY));
        } else if (row.get(i) != null) {
          into.put(row.get(i).toString().getBytes(UTF_8));
        }
        record.write(cell);
      }
      records.add(record.toByteArray());
    }
    foxPro(file, 0, fields, records);
  }

  /**
   * A table of these records. A field is its name, type, length, decimals and any flags, with
   * spaces between.
   */
  public static Path foxPro(Path file, int codePage, List<String> fields, List<byte[]> records)
      throws IOException {
    int start = 32 + 32 * fields.size() + 1 + 263;
    int length = records.get(0).length;
    ByteBuffer bytes =
        ByteBuffer.allocate(start + length * records.size() + 1).order(ByteOrder.LITTLE_ENDIAN);
    bytes
        .put(0, (byte) 0x30)
        .putInt(4, records.size())
        .putShort(8, (short) start)
        .putShort(10, (short) length)
        .put(29, (byte) codePage);
    for (int i = 0; i < fields.size(); i++) {
      String[] parts = (fields.get(i) + " 0").split(" ", -1);
      int at = 32 + 32 * i;
      bytes.put(at, parts[0].getBytes(UTF_8)).put(at + 11, (byte) parts[1].charAt(0));
      IntStream.range(0, 3)
          .forEach(part -> bytes.put(at + 16 + part, (byte) Integer.parseInt(parts[2 + part])));
    }
    bytes.put(32 + 32 * fields.size(), (byte) '\r').position(start);
    records.forEach(bytes::put);
    return Files.write(file, bytes.put((byte) 0x1a).array());
  }

  /** A workbook with the sheet {@code t}. */
  public static void xls(Path file, Rows rows) throws IOException {
    try (HSSFWorkbook book = new HSSFWorkbook();
        OutputStream out = Files.newOutputStream(file)) {
      HSSFCellStyle date = book.createCellStyle();
      date.setDataFormat((short) 22);
      HSSFSheet sheet = book.createSheet("t");
      for (List<Object> values : rows.sheet()) {
        HSSFRow row = sheet.createRow(sheet.getLastRowNum() + 1);
        for (int i = 0; i < values.size(); i++) {
          HSSFCell cell = row.createCell(i);
          if (values.get(i) instanceof Number number) {
            cell.setCellValue(number.doubleValue());
          } else if (values.get(i) instanceof LocalDateTime moment) {
            cell.setCellValue(moment);
            cell.setCellStyle(date);
          } else if (values.get(i) != null) {
            cell.setCellValue(values.get(i).toString());
          }
        }
      }
      book.write(out);
    }
  }

  private static Object firstValue(Rows rows, int column) {
    return rows.rows().stream()
        .map(row -> row.get(column))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse("");
  }
}
