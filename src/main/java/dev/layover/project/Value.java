package dev.layover.project;

import dev.layover.connector.Kind;
import org.jspecify.annotations.Nullable;

/**
 * A value with its type.
 *
 * @param type by its name in {@code pg_type}
 * @param text spelt as {@link Kind} says; null for no value
 */
public record Value(String type, @Nullable String text) {
  public static final Value NULL = new Value("text", null);

  public Kind kind() {
    return Kind.ofStaged(type);
  }
}
