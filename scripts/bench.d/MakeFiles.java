import static java.nio.charset.StandardCharsets.US_ASCII;

import com.healthmarketscience.jackcess.ColumnBuilder;
import com.healthmarketscience.jackcess.DataType;
import com.healthmarketscience.jackcess.Database;
import com.healthmarketscience.jackcess.DatabaseBuilder;
import com.healthmarketscience.jackcess.Table;
import com.healthmarketscience.jackcess.TableBuilder;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

/** Writes the same tasks as CSV, Access, dBase and XML. Usage: MakeFiles FOLDER ROWS */
final class MakeFiles {
  private static final List<String> DBF_FIELDS =
      List.of("ID N 9", "SUBJECT C 80", "MINUTES N 5", "DUE D 8");
  private static final int DBF_RECORD = 1 + 9 + 80 + 5 + 8;

  private MakeFiles() {}

  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[0]);
    int rows = Integer.parseInt(arguments[1]);
    try (Writer csv = Files.newBufferedWriter(folder.resolve("tasks.csv"));
        Writer xml = Files.newBufferedWriter(folder.resolve("tasks.xml"));
        OutputStream dbf =
            new BufferedOutputStream(Files.newOutputStream(folder.resolve("tasks.dbf")));
        Database access =
            new DatabaseBuilder(folder.resolve("tasks.accdb"))
                .setFileFormat(Database.FileFormat.V2010)
                .setAutoSync(false)
                .create()) {
      Table table =
          new TableBuilder("tasks")
              .addColumn(new ColumnBuilder("id", DataType.LONG))
              .addColumn(new ColumnBuilder("subject", DataType.TEXT))
              .addColumn(new ColumnBuilder("minutes", DataType.LONG))
              .addColumn(new ColumnBuilder("due", DataType.SHORT_DATE_TIME))
              .toTable(access);
      csv.write("id,subject,minutes,due\n");
      xml.write("<export>\n");
      dbf.write(dbfHeader(rows));
      List<Object[]> batch = new ArrayList<>();
      for (int id = 1; id <= rows; id++) {
        String subject =
            "Task "
                + id
                + " of the matter that was opened under "
                + Integer.toHexString(id * 0x9e3779b1);
        int minutes = id % 480;
        LocalDate due = LocalDate.of(2015, 1, 1).plusDays(id % 3_000);
        csv.write("%s,%s,%s,%s\n".formatted(id, subject, minutes, due));
        xml.write(
            "<tasks><id>%s</id><subject>%s</subject><minutes>%s</minutes><due>%s</due></tasks>\n"
                .formatted(id, subject, minutes, due));
        dbf.write(
            " %9s%-80s%5s%s"
                .formatted(id, subject, minutes, due.toString().replace("-", ""))
                .getBytes(US_ASCII));
        batch.add(new Object[] {id, subject, minutes, due.atStartOfDay()});
        if (batch.size() == 10_000 || id == rows) {
          table.addRows(batch);
          batch.clear();
        }
      }
      xml.write("</export>\n");
    }
  }

  private static byte[] dbfHeader(int rows) {
    ByteBuffer header =
        ByteBuffer.allocate(33 + 32 * DBF_FIELDS.size()).order(ByteOrder.LITTLE_ENDIAN);
    header
        .put(0, (byte) 3)
        .putInt(4, rows)
        .putShort(8, (short) header.limit())
        .putShort(10, (short) DBF_RECORD);
    for (int i = 0; i < DBF_FIELDS.size(); i++) {
      String[] field = DBF_FIELDS.get(i).split(" ", -1);
      int at = 32 + 32 * i;
      header
          .put(at, field[0].getBytes(US_ASCII))
          .put(at + 11, (byte) field[1].charAt(0))
          .put(at + 16, Byte.parseByte(field[2]));
    }
    return header.put(header.limit() - 1, (byte) '\r').array();
  }
}
