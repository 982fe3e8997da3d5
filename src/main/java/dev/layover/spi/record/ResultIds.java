package dev.layover.spi.record;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.layover.text.Json;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Pattern;

/** A destination's key as one text: the value itself, or a JSON array if the key is composite. */
public final class ResultIds {
  private static final Pattern INTEGER = Pattern.compile("0|-?[1-9]\\d*");

  private ResultIds() {}

  public static String join(List<String> parts) {
    // An empty text would read as "not restored", so that key too goes into an array.
    if (parts.size() == 1 && !parts.get(0).isEmpty()) {
      return parts.get(0);
    }
    return parts.stream()
        .map(part -> INTEGER.matcher(part).matches() ? part : Json.write(part))
        .collect(joining(",", "[", "]"));
  }

  /**
   * Returns the key's values, or an empty list if the id, which a user may have typed, does not
   * have that many.
   */
  public static List<String> split(String resultId, int size) {
    if (size == 1) {
      return List.of(resultId.equals("[\"\"]") ? "" : resultId);
    }
    List<String> parts = partsOf(resultId);
    return parts.size() == size ? parts : List.of();
  }

  /** Returns the values of a composite key, or an empty list for a text that is none. */
  public static List<String> partsOf(String resultId) {
    try {
      return Json.read(resultId)
          .valueStream()
          .map(part -> requireNonNullElse(Json.text(part), ""))
          .toList();
    } catch (UncheckedIOException notJson) {
      return List.of();
    }
  }
}
