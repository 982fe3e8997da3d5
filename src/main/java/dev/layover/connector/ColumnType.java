package dev.layover.connector;

/**
 * A column's type.
 *
 * @param declared as its own system shows it, for messages
 * @param base its own system's name for it without length or precision; the connector's to use
 * @param staged the staging type that holds all its values, by its name in {@code pg_type}; that of
 *     an array starts with an underscore
 * @param length the most characters of a text, or {@link #UNLIMITED}
 * @param scale the digits kept after the point of a number or a second, or {@link #UNLIMITED}
 */
public record ColumnType(String declared, String base, String staged, int length, int scale) {
  public static final int UNLIMITED = Integer.MAX_VALUE;

  /** A type with no stated limits. */
  public static ColumnType of(String declared, String staged) {
    return new ColumnType(declared, declared, staged, UNLIMITED, UNLIMITED);
  }

  public Kind kind() {
    return Kind.ofStaged(staged);
  }
}
