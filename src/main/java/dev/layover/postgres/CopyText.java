package dev.layover.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One row in the text format of PostgreSQL's COPY: values between tabs, {@code \N} for null. */
public final class CopyText {
  private static final String ESCAPED = "\\\t\n\r\b\f\013";
  private static final String ESCAPES = "\\tnrbfv";

  private CopyText() {}

  /** The row without its line end. */
  public static String encode(@Nullable String[] values) {
    String[] escaped = new String[values.length];
    for (int i = 0; i < values.length; i++) {
      escaped[i] = escape(values[i]);
    }
    return String.join("\t", escaped);
  }

  /** The values of a row that has no line end. */
  public static @Nullable String[] decode(String line) {
    List<@Nullable String> values = new ArrayList<>(32);
    int from = 0;
    int backslash = line.indexOf('\\');
    while (from <= line.length()) {
      int tab = line.indexOf('\t', from);
      int to = tab < 0 ? line.length() : tab;
      if (backslash < 0 || backslash >= to) {
        values.add(line.substring(from, to));
      } else {
        values.add(line.charAt(backslash + 1) == 'N' ? null : unescape(line, from, to));
        backslash = line.indexOf('\\', to);
      }
      from = to + 1;
    }
    return values.toArray(new String[0]);
  }

  /** The first {@code count} values of a row as the server sends it. */
  public static @Nullable String[] decode(byte[] line, int count) {
    int end = 0;
    for (int tabs = 0; end < line.length - 1; end++) {
      if (line[end] == '\t' && ++tabs == count) {
        break;
      }
    }
    return decode(new String(line, 0, end, UTF_8));
  }

  private static String unescape(String line, int from, int to) {
    StringBuilder value = new StringBuilder(to - from);
    for (int i = from; i < to; i++) {
      char c = line.charAt(i);
      value.append(c == '\\' ? ESCAPED.charAt(ESCAPES.indexOf(line.charAt(++i))) : c);
    }
    return value.toString();
  }

  private static String escape(@Nullable String value) {
    if (value == null) {
      return "\\N";
    }
    // One look at the bytes is much quicker than four searches, and nearly every value passes it.
    for (byte b : value.getBytes(ISO_8859_1)) {
      if (b == '\\' || (b >= '\t' && b <= '\r')) {
        return value
            .replace("\\", "\\\\")
            .replace("\t", "\\t")
            .replace("\n", "\\n")
            .replace("\r", "\\r");
      }
    }
    return value;
  }
}
