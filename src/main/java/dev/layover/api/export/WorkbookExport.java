package dev.layover.api.export;

import static dev.layover.text.Messages.count;
import static dev.layover.text.Spreadsheet.LONGEST_TEXT;
import static dev.layover.text.Spreadsheet.escaped;

import dev.layover.api.result.ResultRows;
import dev.layover.run.RefusedException;
import dev.layover.text.Messages;
import dev.layover.value.DateTimes;
import dev.layover.value.ValueKind;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;

/**
 * Writes rows as an Excel workbook. A value that Excel would round, or run as a formula, is written
 * as text.
 */
final class WorkbookExport {

  private static final int MAX_DIGITS = 15;
  private static final int HELD_CHARACTERS = 1 << 20;

  private final ResultRows rows;

  public WorkbookExport(ResultRows rows) {
    this.rows = rows;
  }

  /** Writes all the rows. When a sheet is full, they continue on a new one. */
  public void write(OutputStream out) throws IOException {
    Workbook book = new Workbook(out, "Layover", null);
    boolean more = rows.next();
    for (int number = 1; more || number == 1; number++) {
      Worksheet sheet = start(book, number == 1 ? "Rows" : "Rows " + number);
      long held = 0;
      for (int row = 1; more && row < Worksheet.MAX_ROWS; row++, more = rows.next()) {
        for (int column = 0; column < rows.names().size(); column++) {
          String value = rows.value(column);
          if (value != null) {
            put(sheet, row, column, value);
            held += value.length() + 32;
          }
        }
        if (held > HELD_CHARACTERS) {
          sheet.flush();
          held = 0;
        }
      }
      sheet.finish();
    }
    book.finish();
  }

  private Worksheet start(Workbook book, String name) {
    Worksheet sheet = book.newWorksheet(name);
    for (int column = 0; column < rows.names().size(); column++) {
      sheet.inlineString(0, column, escaped(rows.names().get(column)));
      sheet.style(0, column).bold().set();
      sheet.width(
          column,
          Math.max(
              rows.names().get(column).length() + 3,
              rows.kinds().get(column).isNumber() ? 12 : 22));
    }
    sheet.freezePane(0, 1);
    return sheet;
  }

  private void put(Worksheet sheet, int row, int column, String value) {
    ValueKind kind = rows.kinds().get(column);
    // A cell counts days from 1900, wrongly until that March, and keeps milliseconds.
    Optional<LocalDateTime> moment =
        kind == ValueKind.DATE || kind == ValueKind.TIMESTAMP
            ? DateTimes.parse(value)
                .map(DateTimes::inUtc)
                .filter(
                    time ->
                        time.getYear() > 1900 && time.truncatedTo(ChronoUnit.MILLIS).equals(time))
            : Optional.empty();
    if (moment.isPresent()) {
      sheet.value(
          row,
          column,
          ChronoUnit.MILLIS.between(LocalDateTime.of(1899, 12, 30, 0, 0), moment.get())
              / 86_400_000.0);
      sheet
          .style(row, column)
          .format(kind == ValueKind.DATE ? "yyyy-mm-dd" : "yyyy-mm-dd hh:mm:ss")
          .set();
    } else if (kind == ValueKind.BOOLEAN) {
      sheet.value(row, column, value.equals("t"));
    } else if (rows.isNumber(column, value) && fits(new BigDecimal(value).stripTrailingZeros())) {
      sheet.value(row, column, new BigDecimal(value));
    } else if (value.length() <= LONGEST_TEXT) {
      sheet.inlineString(row, column, escaped(value));
    } else {
      throw new RefusedException(
          "Row "
              + Messages.number(rows.read())
              + " has "
              + count(value.length(), "character")
              + " in "
              + rows.names().get(column)
              + ", and a cell holds "
              + Messages.number(LONGEST_TEXT)
              + ".\nLeave that column out, cut it with left(), or use --format csv.");
    }
  }

  private static boolean fits(BigDecimal number) {
    return number.precision() <= MAX_DIGITS && Math.abs(number.scale()) < 290;
  }
}
