package dev.layover.text;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Compares names as people do, and spells them as staging does. */
public final class Names {
  private static final Pattern IGNORED = Pattern.compile("[^\\p{L}\\p{N}]+");
  private static final Pattern WORD_START =
      Pattern.compile(
          "(?<=[\\p{Ll}\\p{N}])(?=\\p{Lu}\\p{Ll})|(?<=\\p{Ll})(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll}{2})|(?<=\\p{Ll}\\p{N}{1,9})(?=\\p{Lu})|(?<=\\p{Lu})(?=Id)");

  private Names() {}

  /** A name without its case, underscores, spaces and punctuation. */
  public static String loose(String name) {
    return IGNORED.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
  }

  /** {@code InvoiceLine} and {@code Invoice line} become {@code invoice_line}. */
  public static String snake(String name) {
    // A capital that has no small form starts a word once its neighbours are small.
    String words =
        WORD_START
            .matcher(WORD_START.matcher(name).replaceAll("_").toLowerCase(Locale.ROOT))
            .replaceAll("_");
    return words
        .replaceAll("^[^\\p{L}\\p{N}_]+|[^\\p{L}\\p{M}\\p{N}_]+$", "")
        .replaceAll("[^\\p{L}\\p{M}\\p{N}_]+", "_");
  }

  /** The one candidate that has this name: exactly, or else loosely. */
  public static <T> Optional<T> find(
      String name, Collection<T> candidates, Function<T, String> nameOf) {
    List<T> found = candidates.stream().filter(each -> nameOf.apply(each).equals(name)).toList();
    String loose = loose(name);
    if (found.isEmpty() && !loose.isEmpty()) {
      found = candidates.stream().filter(each -> loose(nameOf.apply(each)).equals(loose)).toList();
    }
    return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
  }

  public static Optional<String> find(String name, Collection<String> candidates) {
    return find(name, candidates, Function.identity());
  }
}
