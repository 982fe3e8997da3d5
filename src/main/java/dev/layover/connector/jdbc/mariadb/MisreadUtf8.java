package dev.layover.connector.jdbc.mariadb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.connector.Catalog;
import dev.layover.connector.Column;
import dev.layover.connector.Endpoint;
import dev.layover.connector.Kind;
import dev.layover.connector.jdbc.Dialect;
import dev.layover.text.ServerUrl;
import dev.layover.text.Words;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds text that an application stored as UTF-8 and the server takes for latin1, so that it shows
 * "Café" as "CafÃ©". It decodes such values in the columns that the URL names, and tells of the
 * others. Safe for any thread.
 */
final class MisreadUtf8 {
  static final String OPTION = "decodeUtf8";

  /**
   * The characters of bytes 0x80 to 0x9F in the servers' latin1. Every other byte is its own code
   * point.
   */
  private static final String FROM_0X80 =
      "€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ";

  private final Endpoint endpoint;
  private final List<String> chosen;

  /** Two tables may have equal columns. */
  private final IdentityHashMap<Column, String> names = new IdentityHashMap<>();

  private final Set<String> reported = ConcurrentHashMap.newKeySet();

  MisreadUtf8(Endpoint endpoint, ServerUrl url, Catalog catalog) {
    this.endpoint = endpoint;
    chosen =
        List.of(url.options().getOrDefault(OPTION, "").toLowerCase(Locale.ROOT).split(",", -1));
    catalog
        .tables()
        .forEach(
            table ->
                table
                    .columns()
                    .forEach(column -> names.put(column, table.name() + "." + column.name())));
  }

  /** Whether the column's values may be read as other texts than the server compares. */
  boolean decodes(Column column) {
    return column.type().kind() == Kind.TEXT
        && (chosen.contains("all") || chosen.contains(nameOf(column).toLowerCase(Locale.ROOT)));
  }

  Dialect.Getter getter(Column column) {
    boolean decodes = decodes(column);
    String name = nameOf(column);
    return (row, index) -> {
      String text = row.getString(index);
      String meant = text == null ? null : decoded(text);
      if (text != null && meant != null && !decodes && reported.add(name)) {
        report(name, text, meant);
      }
      return meant != null && decodes ? meant : text;
    };
  }

  private void report(String name, String shown, String meant) {
    int from = Math.max(0, Arrays.mismatch(shown.toCharArray(), meant.toCharArray()) - 15);
    endpoint
        .audience()
        .notes()
        .accept(
            "Warning: %s seems to hold UTF-8 that was stored as latin1: \"%s\" for \"%s\". It is staged as the server shows it. To decode such values, add the option %s=%s to the URL of \"%s\" (several columns with commas between, or %s=all), and run: layover backup"
                .formatted(
                    name,
                    Words.brief(shown.substring(from), 40),
                    Words.brief(meant.substring(from), 40),
                    OPTION,
                    name,
                    endpoint.name(),
                    OPTION));
  }

  /** A query's columns have no table. */
  private String nameOf(Column column) {
    return names.getOrDefault(column, column.name());
  }

  /** Null unless the text has letters beyond ASCII, and its latin1 bytes are all UTF-8. */
  private static @Nullable String decoded(String text) {
    int first = 0;
    while (first < text.length() && text.charAt(first) < 0x80) {
      first++;
    }
    if (first + 1 >= text.length() || text.charAt(first + 1) < 0x80) {
      return null;
    }
    byte[] bytes = new byte[text.length()];
    for (int i = 0; i < bytes.length; i++) {
      char letter = text.charAt(i);
      if (letter > 0xFF && FROM_0X80.indexOf(letter) < 0) {
        return null;
      }
      bytes[i] = (byte) (letter > 0xFF ? 0x80 + FROM_0X80.indexOf(letter) : letter);
    }
    String meant = new String(bytes, UTF_8);
    return Arrays.equals(meant.getBytes(UTF_8), bytes) ? meant : null;
  }
}
