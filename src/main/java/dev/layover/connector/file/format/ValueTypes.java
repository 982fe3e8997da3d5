package dev.layover.connector.file.format;

import dev.layover.spi.FileOptions;
import dev.layover.spi.schema.Column;
import dev.layover.value.ValueKind;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the staging type that holds all the values of a column, in a file whose values have types.
 */
public final class ValueTypes {
  private static final Pattern WITH_COMMA = Pattern.compile("\\P{L}*\\d,\\d\\P{L}*");
  private static final Pattern LIKE_THOUSANDS = Pattern.compile("-?[1-9]\\d{0,2}\\.\\d{3}");

  private final Set<ValueKind> seen = EnumSet.noneOf(ValueKind.class);
  private @Nullable String first;
  private boolean typedCommas;

  /** Returns whether a number is an integer or a decimal. */
  public static ValueKind ofNumber(String text) {
    boolean whole =
        text.length() <= 18
            && text.chars().allMatch(c -> c == '-' || Character.isDigit(c))
            && text.lastIndexOf('-') <= 0;
    return whole ? ValueKind.INTEGER : ValueKind.DECIMAL;
  }

  public void see(ValueKind kind, @Nullable String value) {
    seen.add(kind);
    first = first == null ? value : first;
    typedCommas |=
        kind == ValueKind.TEXT
            && value != null
            && value.length() < 60
            && WITH_COMMA.matcher(value).matches();
  }

  /**
   * Returns a number's text. In a column that also has texts with decimal commas, 1.234 becomes
   * 1.2340, so that it is not later read as 1234.
   */
  public String number(String value, FileOptions options) {
    return (typedCommas || options.decimalCommas())
            && seen.contains(ValueKind.TEXT)
            && LIKE_THOUSANDS.matcher(value).matches()
        ? value + "0"
        : value;
  }

  public Column column(String name) {
    return FileFormat.column(name, staged(), first);
  }

  public String staged() {
    if (seen.contains(ValueKind.JSON)) {
      return "jsonb";
    }
    if (seen.size() == 1
        || seen.equals(Set.of(ValueKind.INTEGER, ValueKind.DECIMAL))
        || seen.equals(Set.of(ValueKind.DATE, ValueKind.TIMESTAMP))
        || seen.equals(Set.of(ValueKind.TIME, ValueKind.INTERVAL))) {
      // In each of these pairs, the later kind can hold the earlier.
      return switch (Collections.max(seen)) {
        case INTEGER -> "int8";
        case DECIMAL -> "numeric";
        case BOOLEAN -> "bool";
        case DATE -> "date";
        case TIMESTAMP -> "timestamp";
        case TIME -> "time";
        case INTERVAL -> "interval";
        default -> "text";
      };
    }
    return "text";
  }
}
