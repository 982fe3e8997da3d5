package dev.layover.profile;

import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Recognises what a text looks like. Whether a date or a number is valid is left to staging's
 * parsers.
 */
public final class TextShapes {
  /** The share of a sample's values that must have a shape for the column to have it. */
  private static final double MOST = 0.6;

  private static final String MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";

  private static final Pattern DATE =
      Pattern.compile(
          "(?i)([a-z]{3,9},? )?(\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?|\\d\\d?[-/.]\\d\\d?[-/.](\\d{4}|\\d\\d)|(19|20)\\d\\d[01]\\d[0-3]\\d"
              + "|\\d\\d?[a-z]{0,2}[-/. ]+"
              + MONTH
              + "[-/., ]+\\d{2,4}|"
              + MONTH
              + "[-/. ]+\\d\\d?[a-z]{0,2}[-/., ]+\\d{2,4})([ T,]+\\d\\d?:\\d\\d.*)?");
  private static final Pattern TIME =
      Pattern.compile("(?i)\\d\\d?:\\d\\d(:\\d\\d(\\.\\d+)?)? ?([ap]\\.?m\\.?)?");
  private static final Pattern NUMBER =
      Pattern.compile("[-+(]?\\p{Sc}? ?-?(0|[1-9][\\d']*([,.]\\d{3})*)([.,]\\d+)? ?\\p{Sc}?[-)]?");
  private static final Pattern EMAIL =
      Pattern.compile("[^\\s@,;<>]+@[^\\s@,;<>.]+(\\.[^\\s@,;<>.]+)+");
  private static final Pattern PHONE =
      Pattern.compile("(?i)\\+?(?:[-. ()/]*\\d){7,15}( ?(x|ext\\.?) ?\\d{1,5})?");
  private static final Pattern PLAIN_PHONE =
      Pattern.compile("\\+\\d.*|\\(\\d.*|0\\d{2,4} .*|\\d{3}[-. ]\\d{3}[-. ]\\d{4}.*");
  private static final Pattern PHONE_NAME =
      Pattern.compile(".*(phone|fax|mobile).*|(.*_)?(tel|mob|cell|ph|phn).{0,5}(_.*)?");
  private static final Pattern URL = Pattern.compile("(?i)(https?://|www\\.)\\S+");
  private static final Pattern UUID =
      Pattern.compile("\\{?\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}}?");
  private static final Pattern PLACEHOLDER =
      Pattern.compile("(?i)n/a|n\\.a\\.|#n/a|null|\\\\n|nil|none|unknown|tb[acd]|x{3,}|[-?.*_]+");

  /**
   * Matches UTF-8 that was read as a Western code page, and the mark of a byte that could not be
   * read.
   */
  private static final Pattern GARBLED =
      Pattern.compile(
          "[ÃÂÅÄÐÑ][\\x80-\\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]|â€|ï¿½|ï»¿|\\ufffd|[\\x80-\\x9f]");

  private static final List<Content> SHAPES =
      List.of(
          Content.DATE,
          Content.TIME,
          Content.EMAIL,
          Content.URL,
          Content.UUID,
          Content.PHONE,
          Content.NUMBER);

  private TextShapes() {}

  /** Returns the shape that most of a column's sampled texts have, or {@link Content#TEXT}. */
  static Content ofSample(String column, List<String> sample) {
    List<String> values =
        sample.stream()
            .map(String::strip)
            .filter(value -> !value.isEmpty() && !isPlaceholder(value))
            .toList();
    boolean saysPhone = PHONE_NAME.matcher(column).matches();
    for (Content shape : SHAPES) {
      // Other codes have the digits of a phone number too.
      Predicate<String> fits =
          value ->
              has(shape, value)
                  && (shape != Content.PHONE || saysPhone || PLAIN_PHONE.matcher(value).matches());
      if (!values.isEmpty() && values.stream().filter(fits).count() >= MOST * values.size()) {
        return shape;
      }
    }
    return Content.TEXT;
  }

  static boolean has(Content shape, String value) {
    Pattern pattern =
        switch (shape) {
          case DATE -> DATE;
          case TIME -> TIME;
          case EMAIL -> EMAIL;
          case URL -> URL;
          case UUID -> UUID;
          case PHONE -> PHONE;
          case NUMBER -> NUMBER;
          default -> throw new IllegalArgumentException("No shape: " + shape);
        };
    return value.length() < (shape == Content.URL ? 2_000 : 300)
        && pattern.matcher(value).matches();
  }

  /** Returns whether a text only says that there is no value, as "n/a" does. */
  public static boolean isPlaceholder(String value) {
    return value.length() <= 7 && PLACEHOLDER.matcher(value).matches();
  }

  static boolean isGarbled(String value) {
    return GARBLED.matcher(value).find();
  }
}
