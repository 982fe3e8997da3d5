package dev.layover.connector.file;

import dev.layover.connector.Column;
import dev.layover.connector.Kind;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the staging type that holds all the values of a column whose file knows their types. */
final class ValueTypes {
  private final Set<Kind> seen = EnumSet.noneOf(Kind.class);
  private @Nullable String first;

  /** The kind of a number. */
  static Kind ofNumber(String text) {
    boolean whole =
        text.length() <= 18
            && text.chars().allMatch(c -> c == '-' || Character.isDigit(c))
            && text.lastIndexOf('-') <= 0;
    return whole ? Kind.INTEGER : Kind.DECIMAL;
  }

  void see(Kind kind, @Nullable String value) {
    seen.add(kind);
    first = first == null ? value : first;
  }

  Column column(String name) {
    return Format.column(name, staged(), first);
  }

  String staged() {
    if (seen.contains(Kind.JSON)) {
      return "jsonb";
    }
    if (seen.size() == 1
        || seen.equals(Set.of(Kind.INTEGER, Kind.DECIMAL))
        || seen.equals(Set.of(Kind.DATE, Kind.TIMESTAMP))
        || seen.equals(Set.of(Kind.TIME, Kind.INTERVAL))) {
      // Of each pair, the later kind holds the earlier.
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
