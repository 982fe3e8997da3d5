package dev.layover.mapping;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The values by which {@link LikelyReferences} tests what names suggest: the source's for {@code
 * init}, and staging's later.
 */
public interface KeyValues {
  /** The most values in a sample. */
  int SAMPLE = 200;

  /** About how many rows a sample is taken from. */
  int ROWS = 20_000;

  /** Some distinct values of a staged column, or of an SQL expression, none of them null. */
  List<String> sample(String table, String column, @Nullable String expression);

  /**
   * The values of a table's column that may equal one of these once both are {@linkplain #plain
   * plain}.
   */
  Collection<String> find(String table, String column, Set<String> values);

  /** Whether a column equals another in each of about {@link #ROWS} rows where it has a value. */
  boolean areEqual(String table, String column, String other);

  /** Whether some of a table's rows are merged into others, or linked to records by hand. */
  boolean hasLinks(String table);

  /**
   * A value without its case, its padding and a fraction of nothing. Empty for those that usually
   * mean "none".
   */
  static String plain(String value) {
    return value
        .strip()
        .toLowerCase(Locale.ROOT)
        .replaceFirst("^0+", "")
        .replaceFirst("\\.0+$", "")
        .replaceFirst("^(-1|null|\\\\n)$", "");
  }
}
