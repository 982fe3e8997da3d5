package dev.layover.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** One row in the text format of PostgreSQL's COPY: values between tabs, {@code \N} for null. */
public final class CopyText {
  private static final String ESCAPED = "\\\t\n\r\b\f\013";
  private static final String ESCAPES = "\\tnrbfv";

  private CopyText() {}

  /** Appends one value, without a separator. */
  public static void append(StringBuilder line, @Nullable String value) {
    if (value == null) {
      line.append("\\N");
      return;
    }
    int from = 0;
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      int escape = c == '\\' ? 0 : c < ' ' ? ESCAPED.indexOf(c) : -1;
      if (escape >= 0) {
        line.append(value, from, i).append('\\').append(ESCAPES.charAt(escape));
        from = i + 1;
      }
    }
    if (from == 0) {
      line.append(value);
    } else {
      line.append(value, from, value.length());
    }
  }

  /** The row without its line end. */
  public static String encode(@Nullable String[] values) {
    StringBuilder line = new StringBuilder(128);
    for (int i = 0; i < values.length; i++) {
      if (i > 0) {
        line.append('\t');
      }
      append(line, values[i]);
    }
    return line.toString();
  }

  /** The first {@code count} values of a row that has no line end. */
  public static @Nullable String[] decode(String line, int count) {
    String[] values = new String[count];
    int from = 0;
    int backslash = line.indexOf('\\');
    for (int i = 0; i < count; i++) {
      int tab = line.indexOf('\t', from);
      int to = tab < 0 ? line.length() : tab;
      if (backslash < 0 || backslash >= to) {
        values[i] = line.substring(from, to);
      } else {
        values[i] = line.charAt(backslash + 1) == 'N' ? null : unescape(line, from, to);
        backslash = line.indexOf('\\', to);
      }
      from = to + 1;
    }
    return values;
  }

  /** The first {@code count} values of a row as the server sends it. */
  public static @Nullable String[] decode(byte[] line, int count) {
    int end = 0;
    for (int tabs = 0; end < line.length - 1; end++) {
      if (line[end] == '\t' && ++tabs == count) {
        break;
      }
    }
    return decode(new String(line, 0, end, UTF_8), count);
  }

  private static String unescape(String line, int from, int to) {
    StringBuilder value = new StringBuilder(to - from);
    for (int i = from; i < to; i++) {
      char c = line.charAt(i);
      value.append(c == '\\' ? ESCAPED.charAt(ESCAPES.indexOf(line.charAt(++i))) : c);
    }
    return value.toString();
  }
}
