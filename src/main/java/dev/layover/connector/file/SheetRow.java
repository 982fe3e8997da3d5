package dev.layover.connector.file;

import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.Kind;
import dev.layover.connector.Numbers;
import dev.layover.text.Words;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dhatim.fastexcel.reader.Cell;
import org.dhatim.fastexcel.reader.CellType;
import org.dhatim.fastexcel.reader.Row;

/** A row of a sheet, with each cell spelt as staging spells its kind of value. */
final class SheetRow extends GridRow {
  private final Kind[] kinds;

  private SheetRow(long line, int size) {
    super(line, new String[size]);
    kinds = new Kind[size];
  }

  /** That of a cell which has a value. */
  Kind kind(int index) {
    return kinds[index];
  }

  /** Reads the rows of one sheet. To a workbook a date is a number, and only its format tells. */
  static final class Maker {
    private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");
    private static final long MILLIS_A_DAY = 86_400_000;
    private static final int DAYS_TO_YEAR_10000 = 2_958_466;

    /** What a spreadsheet shows of a result; the digits after are noise of binary arithmetic. */
    private static final MathContext SHOWN = new MathContext(15);

    private final String sheet;
    private final boolean from1904;
    private final boolean uncalculated;
    private final Map<Integer, Kind> formats = new HashMap<>();

    Maker(String sheet, boolean from1904, boolean uncalculated) {
      this.uncalculated = uncalculated;
      this.sheet = sheet;
      this.from1904 = from1904;
    }

    SheetRow of(Row read) {
      SheetRow row = new SheetRow(read.getRowNum(), read.getCellCount());
      for (Cell cell : read) {
        if (cell != null) {
          put(row, cell.getColumnIndex(), cell);
        }
      }
      return row;
    }

    private void put(SheetRow row, int at, Cell cell) {
      Object value = cell.getValue();
      // Libraries that cannot calculate leave no result, an empty one or 0.
      if (cell.getType() == CellType.FORMULA
          && (cell.getRawValue() == null || (uncalculated && cell.getRawValue().matches("0?")))) {
        throw new FileFault(
            "has a formula in "
                + sheet
                + "!"
                + cell.getAddress()
                + " that was never calculated.\nOpen it in a spreadsheet program and save it again.");
      }
      if (value instanceof BigDecimal number) {
        putNumber(row, at, cell, number);
      } else if (value instanceof Boolean flag) {
        row.set(at, Kind.BOOLEAN, flag.toString());
      } else {
        String text = value != null ? value.toString() : requireNonNullElse(cell.getRawValue(), "");
        if (text.length() > Format.LONGEST_VALUE) {
          throw new FileFault(
              "has more than "
                  + Words.number(Format.LONGEST_VALUE)
                  + " characters in "
                  + sheet
                  + "!"
                  + cell.getAddress()
                  + ".\nShorten that cell.");
        }
        if (!text.isEmpty()) {
          row.set(
              at,
              Kind.TEXT,
              !text.contains("_x")
                  ? text
                  : ESCAPE
                      .matcher(text)
                      .replaceAll(
                          code ->
                              Matcher.quoteReplacement(
                                  Character.toString(Integer.parseInt(code.group(1), 16)))));
        }
      }
    }

    private void putNumber(SheetRow row, int at, Cell cell, BigDecimal stored) {
      String format = requireNonNullElse(cell.getDataFormatString(), "");
      Kind shown =
          formats.computeIfAbsent(
              requireNonNullElse(cell.getDataFormatId(), 0), id -> kindOf(id, format));
      double real = stored.doubleValue();
      long millis = Math.round(real * MILLIS_A_DAY);
      if (shown == Kind.INTERVAL && Math.abs(real) < DAYS_TO_YEAR_10000) {
        row.set(at, Kind.INTERVAL, duration(millis));
      } else if (shown == Kind.TIME && millis >= 0 && millis < MILLIS_A_DAY) {
        row.set(at, Kind.TIME, duration(millis));
      } else if (shown != Kind.DECIMAL && real >= (from1904 ? 0 : 1) && real < DAYS_TO_YEAR_10000) {
        boolean midnight = millis % MILLIS_A_DAY == 0;
        row.set(
            at,
            midnight ? Kind.DATE : Kind.TIMESTAMP,
            day(millis / MILLIS_A_DAY) + (midnight ? "" : " " + duration(millis % MILLIS_A_DAY)));
      } else {
        String text =
            Double.isFinite(real)
                ? plain(stored, cell.getType() == CellType.FORMULA)
                : stored.toString();
        // A postcode is kept as 42 and shown as 00042.
        String mask = format.replaceAll("[\\\\\"]", "");
        boolean code = mask.matches("0[-0 /]*0") && text.matches("\\d+");
        row.set(at, code ? Kind.TEXT : ValueTypes.ofNumber(text), code ? masked(text, mask) : text);
      }
    }

    private static String masked(String digits, String mask) {
      StringBuilder shown = new StringBuilder(mask);
      int left = digits.length();
      for (int i = mask.length() - 1; i >= 0 && left > 0; i--) {
        if (mask.charAt(i) == '0') {
          shown.setCharAt(i, digits.charAt(--left));
        }
      }
      return digits.substring(0, left) + shown;
    }

    private static String plain(BigDecimal stored, boolean calculated) {
      // 1.1 is written as 1.1000000000000001, which is the same binary number.
      BigDecimal number =
          stored.scale() == 0 ? stored : new BigDecimal(Numbers.shortest(stored.doubleValue()));
      return (calculated ? number.round(SHOWN) : number).stripTrailingZeros().toPlainString();
    }

    /** Day 60 of the usual system is 29 February 1900, which never was. */
    private String day(long serial) {
      if (from1904) {
        return LocalDate.of(1904, 1, 1).plusDays(serial).toString();
      }
      return serial == 60
          ? "1900-02-29"
          : LocalDate.of(1899, 12, serial < 60 ? 31 : 30).plusDays(serial).toString();
    }

    private static String duration(long millis) {
      Duration time = Duration.ofMillis(Math.abs(millis));
      return String.format(
              Locale.ROOT,
              "%s%02d:%02d:%02d.%03d",
              millis < 0 ? "-" : "",
              time.toHours(),
              time.toMinutesPart(),
              time.toSecondsPart(),
              time.toMillisPart())
          .replace(".000", "");
    }

    /** The numbers are those of the built-in formats, whose letters a workbook does not hold. */
    private static Kind kindOf(int id, String format) {
      String letters =
          format
              .replaceAll("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]", "")
              .toLowerCase(Locale.ROOT)
              .replaceAll("general|standard", "");
      if (id == 46 || letters.contains("[")) {
        return Kind.INTERVAL;
      }
      if ((id >= 18 && id <= 21) || id == 45 || id == 47 || letters.matches("[^dy]*[hs][^dy]*")) {
        return Kind.TIME;
      }
      boolean builtIn =
          (id >= 14 && id <= 22)
              || (id >= 27 && id <= 36)
              || (id >= 50 && id <= 58)
              || (id >= 71 && id <= 81);
      return builtIn || letters.matches(".*[dmy].*") ? Kind.DATE : Kind.DECIMAL;
    }
  }

  private void set(int index, Kind kind, String value) {
    kinds[index] = kind;
    cells[index] = value;
  }
}
