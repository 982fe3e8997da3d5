package dev.layover.connector.file;

import dev.layover.connector.file.format.FileFormatException;
import dev.layover.spi.FileOptions;
import dev.layover.text.Messages;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decodes backslash escapes in delimited text, which the CSV parser does not support. */
record BackslashEscapes(FileOptions.Escape escape, char separator, char quote) {
  static final String NULL = "\\N";

  private static final String LETTERS = "\\ntrbfv0Z'\"";
  private static final String MEANINGS = "\\\n\t\r\b\f\013\0\032'\"";

  /**
   * Unicode noncharacters, which no real text has. The parser sees them in place of escaped
   * characters that it would act on.
   */
  private static final String MASKS = "\uFDD0\uFDD1\uFDD2\uFDD3";

  /** Returns the text with each escaped quote, separator and line end hidden from the parser. */
  Reader masked(Reader text) {
    String hidden = hidden();
    return new FilterReader(text) {
      private boolean escaped;

      @Override
      public int read(char[] buffer, int offset, int length) throws IOException {
        int read = super.read(buffer, offset, length);
        for (int i = offset; i < offset + read; i++) {
          int at = escaped ? hidden.indexOf(buffer[i]) : -1;
          escaped = buffer[i] == '\\' && (!escaped || escape == FileOptions.Escape.QUOTES);
          buffer[i] = at < 0 ? buffer[i] : MASKS.charAt(at);
        }
        return read;
      }
    };
  }

  /** Decodes a cell of the masked text. Returns null for {@code \N}. */
  @Nullable String decode(String cell, long line) {
    if (escape == FileOptions.Escape.QUOTES) {
      return cell.replace("\\" + MASKS.charAt(0), String.valueOf(quote));
    }
    if (cell.equals(NULL)) {
      return null;
    }
    String written = MASKS + LETTERS;
    String meant = hidden() + MEANINGS;
    StringBuilder value = new StringBuilder();
    int from = 0;
    for (int at = cell.indexOf('\\'); at >= 0; at = cell.indexOf('\\', from)) {
      int index = at + 1 < cell.length() ? written.indexOf(cell.charAt(at + 1)) : -1;
      if (index < 0) {
        throw new FileFormatException(
            "line "
                + line
                + " has \""
                + Messages.brief(cell.substring(at), 20)
                + "\", where the backslash starts no escape.\nCorrect the line. If backslashes stand for themselves, give the table \"escape: none\", or \"escape: quotes\" if they do except before a quote.");
      }
      value.append(cell, from, at).append(meant.charAt(index));
      from = at + 2;
    }
    return value.append(cell, from, cell.length()).toString();
  }

  private String hidden() {
    return escape == FileOptions.Escape.QUOTES ? String.valueOf(quote) : quote + "\n\r" + separator;
  }

  /**
   * Returns a sentence that tells the user how to turn escapes on for a file with this separator.
   */
  static String advice(char separator) {
    return separator == '\t'
        ? "If backslashes start escapes, as PostgreSQL's COPY and MySQL's INTO OUTFILE write them, give the table \"escape: backslash\" and, unless its values stand in quotes, \"quote: none\"."
        : "If backslashes start escapes, give the table \"escape: backslash\", or \"escape: quotes\" if they do so only before a quote.";
  }

  /** Looks for signs of escapes in a file whose table has no {@code escape:} key. */
  static final class Survey {
    private static final Pattern ESCAPE = Pattern.compile("\\\\[\\\\ntrbfv0Z'\"]");

    private final char separator;
    private @Nullable String evidence;
    private boolean disproved;
    private boolean sawBackslash;

    Survey(char separator) {
      this.separator = separator;
    }

    /**
     * Examines a cell that has a backslash. One backslash that is no valid escape proves that the
     * file has no escapes.
     */
    void see(String cell, long line) {
      sawBackslash = true;
      if (disproved) {
        return;
      }
      boolean isNull = cell.equals(NULL);
      String rest = isNull ? "" : ESCAPE.matcher(cell).replaceAll("");
      // JSON in a cell has both escaped and unescaped quotes, so it does not count as a sign.
      disproved =
          rest.contains("\\")
              || (rest.contains("\"") && cell.contains("\\\"") && !cell.contains("\\\\\""));
      if (evidence == null && (isNull || separator == '\t' || cell.contains("\\\""))) {
        evidence = "line " + line + " has \"" + Messages.brief(cell, 40) + "\"";
      }
    }

    boolean sawAny() {
      return sawBackslash;
    }

    void requireNone() {
      if (evidence != null && !disproved) {
        throw new FileFormatException(
            evidence
                + ", and every backslash in the file could start an escape.\n"
                + advice(separator)
                + " If they stand for themselves, give it \"escape: none\".");
      }
    }
  }
}
