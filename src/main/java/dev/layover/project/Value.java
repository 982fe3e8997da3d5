package dev.layover.project;

import dev.layover.connector.Kind;
import dev.layover.text.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A value with its type.
 *
 * @param type by its name in {@code pg_type}
 * @param text spelt as {@link Kind} says; null for no value
 */
public record Value(String type, @Nullable String text) {
  public static final Value NULL = new Value("text", null);

  /** JSON's null as Python gives it back: that in a JSON column, and no value in any other. */
  public static final Value JSON_NULL = new Value("json null", null);

  /**
   * The type of a text that was a JSON string, and is one again in a JSON column whatever it
   * spells.
   */
  public static final String JSON_STRING = "json string";

  public Kind kind() {
    return Kind.ofStaged(type);
  }

  /** As people, and SQL's casts, read it. */
  public @Nullable String plainText() {
    return text != null && kind() == Kind.BOOLEAN ? Boolean.toString(text.equals("t")) : text;
  }

  /** Named values, from the JSON object that they were stored as. */
  public static Map<String, Value> readAll(String json) {
    Map<String, Value> values = new LinkedHashMap<>();
    Json.read(json)
        .properties()
        .forEach(
            entry ->
                values.put(entry.getKey(), Json.read(entry.getValue().toString(), Value.class)));
    return values;
  }
}
