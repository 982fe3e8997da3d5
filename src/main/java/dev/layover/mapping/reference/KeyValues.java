package dev.layover.mapping.reference;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Supplies the values by which {@link LikelyReferences} tests whether columns are references. They
 * come from the source during {@code init}, and from staging afterwards.
 */
public interface KeyValues {
  /** The maximum number of values in a sample. */
  int SAMPLE = 200;

  /** The approximate number of rows that a sample is taken from. */
  int ROWS = 20_000;

  /** The maximum length of a value in {@link Rows}. */
  int LONGEST = 200;

  /** Matches leading zeros, and a fraction of only zeros. */
  Pattern PADDING = Pattern.compile("^0+|\\.0+$");

  /**
   * Returns some distinct non-null values of a staged column, or of the SQL expression if one is
   * given.
   */
  List<String> sample(String table, String column, @Nullable String expression);

  /**
   * Returns the values of a column that may equal one of these once both are {@linkplain #normalize
   * normalized}.
   */
  Collection<String> find(String table, String column, Set<String> values);

  /**
   * Returns whether a column equals another wherever it has a value, judging by about {@link #ROWS}
   * rows.
   */
  boolean areEqual(String table, String column, String other);

  /**
   * Returns whether any of a table's rows is merged into another, or linked to a record by hand.
   */
  boolean hasLinks(String table);

  /**
   * Normalizes a value by removing case, padding and a zero fraction. Values that usually mean
   * "none", such as 0 and -1, become empty.
   */
  static String normalize(String value) {
    String lower = value.strip().toLowerCase(Locale.ROOT);
    String bare =
        lower.startsWith("0") || lower.contains(".0")
            ? PADDING.matcher(lower).replaceAll("")
            : lower;
    return bare.equals("-1") || bare.equals("null") || bare.equals("\\n") ? "" : bare;
  }

  /**
   * A sample of a table's rows.
   *
   * @param values each row's values, cut at {@link #LONGEST} characters
   * @param estimatedTotal the approximate number of rows that they represent
   * @param isWhole whether they are all of the table's rows
   * @param isSpread whether they come from the whole table, and not only from its start
   */
  record Rows(
      List<@Nullable String[]> values, long estimatedTotal, boolean isWhole, boolean isSpread) {}

  /** Returns these staged columns of about {@code most} rows. */
  Rows rows(String table, List<String> columns, int most);

  /** Returns the same as {@link #rows}, without the rows that are gone from the source. */
  default Rows presentRows(String table, List<String> columns, int most) {
    return rows(table, columns, most);
  }

  /**
   * Returns those {@linkplain #joined joined} values that some row has in these columns, or empty
   * if that cannot be looked up.
   */
  Collection<String> findTogether(String table, List<String> columns, Set<String> values);

  /** Joins several normalized values into one. */
  static String joined(List<String> values) {
    return String.join("\t", values);
  }
}
