package dev.layover.connector.file;

import dev.layover.connector.file.format.ValueTypes;
import dev.layover.value.Numbers;
import dev.layover.value.ValueKind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A workbook cell's value, as text in staging's format for its kind. An error, such as #N/A, is a
 * text.
 */
record SheetCell(ValueKind kind, String text, boolean isError) {
  private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");
  private static final long MILLIS_A_DAY = 86_400_000;
  private static final int DAYS_TO_YEAR_10000 = 2_958_466;
  private static final LocalDate DAY_ZERO = LocalDate.of(1899, 12, 30);
  private static final LocalDate DAY_ZERO_1904 = LocalDate.of(1904, 1, 1);

  /**
   * The precision to which a spreadsheet shows a formula's result. Further digits are
   * floating-point noise.
   */
  private static final MathContext SHOWN = new MathContext(15);

  SheetCell(ValueKind kind, String text) {
    this(kind, text, false);
  }

  static SheetCell ofText(String text) {
    return new SheetCell(
        ValueKind.TEXT,
        !text.contains("_x")
            ? text
            : ESCAPE
                .matcher(text)
                .replaceAll(
                    code ->
                        Matcher.quoteReplacement(
                            Character.toString(Integer.parseInt(code.group(1), 16)))));
  }

  static SheetCell ofNumber(
      BigDecimal stored, CellFormat format, boolean from1904, boolean calculated) {
    ValueKind shown = format.shown();
    double real = stored.doubleValue();
    long millis = Math.round(real * MILLIS_A_DAY);
    if (shown == ValueKind.INTERVAL && Math.abs(real) < DAYS_TO_YEAR_10000) {
      return new SheetCell(ValueKind.INTERVAL, duration(millis));
    }
    // Access exports a time as a date and time on day 0.
    boolean timeAlone =
        shown == ValueKind.TIME || (shown == ValueKind.DATE && !from1904 && millis > 0);
    if (timeAlone && millis >= 0 && millis < MILLIS_A_DAY) {
      return new SheetCell(ValueKind.TIME, duration(millis));
    }
    if (shown != ValueKind.DECIMAL && real >= (from1904 ? 0 : 1) && real < DAYS_TO_YEAR_10000) {
      return moment(day(millis / MILLIS_A_DAY, from1904), millis % MILLIS_A_DAY);
    }
    String text = Double.isFinite(real) ? plain(stored, calculated) : stored.toString();
    String code = format.code(text);
    return code != null
        ? new SheetCell(ValueKind.TEXT, code)
        : new SheetCell(ValueTypes.ofNumber(text), text);
  }

  /**
   * Converts a cell of type {@code d}, which holds ISO 8601. A value with an offset stays a text.
   */
  static SheetCell ofDate(String stored, CellFormat format, boolean from1904) {
    String iso = stored.strip().replaceFirst("Z$", "");
    LocalDate zero = from1904 ? DAY_ZERO_1904 : DAY_ZERO;
    try {
      if (iso.matches("-?P.*")) {
        return new SheetCell(ValueKind.INTERVAL, duration(Duration.parse(iso).toMillis()));
      }
      boolean dated = iso.contains("-");
      LocalDateTime moment =
          (!dated
                  ? zero.atTime(LocalTime.parse(iso.replace("T", "")))
                  : iso.contains("T")
                      ? LocalDateTime.parse(iso)
                      : LocalDate.parse(iso).atStartOfDay())
              .plusNanos(500_000);
      long millis = moment.toLocalTime().toNanoOfDay() / 1_000_000;
      long days = moment.toLocalDate().toEpochDay() - zero.toEpochDay();
      if (format.shown() == ValueKind.INTERVAL) {
        return new SheetCell(ValueKind.INTERVAL, duration(days * MILLIS_A_DAY + millis));
      }
      // Writers differ on whether day 0 is 30 or 31 December 1899.
      return !dated || (format.shown() == ValueKind.TIME && (days == 0 || (days == 1 && !from1904)))
          ? new SheetCell(ValueKind.TIME, duration(millis))
          : moment(moment.toLocalDate().toString(), millis);
    } catch (DateTimeParseException e) {
      return new SheetCell(ValueKind.TEXT, stored);
    }
  }

  private static SheetCell moment(String day, long millis) {
    return millis == 0
        ? new SheetCell(ValueKind.DATE, day)
        : new SheetCell(ValueKind.TIMESTAMP, day + " " + duration(millis));
  }

  private static String plain(BigDecimal stored, boolean calculated) {
    // 1.1 is written as 1.1000000000000001, which is the same binary number.
    BigDecimal number =
        stored.scale() == 0 ? stored : new BigDecimal(Numbers.shortest(stored.doubleValue()));
    return (calculated ? number.round(SHOWN) : number).stripTrailingZeros().toPlainString();
  }

  /**
   * Converts a serial day to a date. In the 1900 system, day 60 is 29 February 1900, which did not
   * exist.
   */
  private static String day(long serial, boolean from1904) {
    if (from1904) {
      return DAY_ZERO_1904.plusDays(serial).toString();
    }
    return serial == 60
        ? "1900-02-29"
        : DAY_ZERO.plusDays(serial < 60 ? serial + 1 : serial).toString();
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
}
