package dev.layover.connector.file;

import dev.layover.value.ValueKind;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a workbook cell's number format means. A workbook stores a date as a number, and only the
 * format tells them apart.
 *
 * @param shown whether the number is shown as a date, a time, an interval or a decimal
 * @param mask a pattern such as {@code 000-00} if the number is a code with leading zeros, or else
 *     null
 */
record CellFormat(ValueKind shown, @Nullable String mask) {
  static final CellFormat GENERAL = new CellFormat(ValueKind.DECIMAL, null);

  static CellFormat of(int id, String code) {
    String mask = code.replaceAll("[\\\\\"]", "");
    return new CellFormat(kindOf(id, code), mask.matches("0[-0 /]*0") ? mask : null);
  }

  /**
   * Applies the mask, so that a postcode stored as 42 becomes 00042. Returns null if the number is
   * not a code.
   */
  @Nullable String code(String number) {
    if (mask == null || !number.matches("\\d+")) {
      return null;
    }
    StringBuilder code = new StringBuilder(mask);
    int left = number.length();
    for (int i = mask.length() - 1; i >= 0 && left > 0; i--) {
      if (mask.charAt(i) == '0') {
        code.setCharAt(i, number.charAt(--left));
      }
    }
    return number.substring(0, left) + code;
  }

  /**
   * Classifies a format. Built-in formats are known by id, because a workbook does not store their
   * patterns.
   */
  private static ValueKind kindOf(int id, String code) {
    String letters =
        code.toLowerCase(Locale.ROOT)
            .replaceAll("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]", "")
            .replaceAll("general|standard", "");
    if (id == 46 || letters.contains("[")) {
      return ValueKind.INTERVAL;
    }
    if ((id >= 18 && id <= 21) || id == 45 || id == 47 || letters.matches("[^dy]*[hs][^dy]*")) {
      return ValueKind.TIME;
    }
    boolean builtIn =
        (id >= 14 && id <= 22)
            || (id >= 27 && id <= 36)
            || (id >= 50 && id <= 58)
            || (id >= 71 && id <= 81);
    return builtIn || letters.matches(".*[dmy].*") ? ValueKind.DATE : ValueKind.DECIMAL;
  }
}
