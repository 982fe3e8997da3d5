package dev.layover.script;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.Kind;
import dev.layover.connector.Numbers;
import dev.layover.project.Value;
import dev.layover.text.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Values as they cross to and from Python: null, or a letter for the type and then the text. */
final class Wire {
  private static final String LETTERS = "sidfbxjDTZtI";
  private static final List<String> TYPES =
      List.of(
          "text",
          "int8",
          "numeric",
          "float8",
          "bool",
          "bytea",
          "json",
          "date",
          "timestamp",
          "timestamptz",
          "time",
          "interval");
  private static final List<Kind> KINDS = TYPES.stream().map(Kind::ofStaged).toList();

  private Wire() {}

  static @Nullable String encode(Value value) {
    String text = value.text();
    if (value.equals(Value.JSON_NULL) || value.type().equals(Value.JSON_STRING)) {
      return "j" + (text == null ? "null" : Json.write(text));
    }
    if (text != null && value.kind() == Kind.MIXED) {
      return text.startsWith("'")
          ? "s" + text.substring(1)
          : (text.startsWith("\\x")
                  ? "x"
                  : text.matches("-?\\d+") ? "i" : Numbers.parse(text) != null ? "f" : "s")
              + text;
    }
    return text == null ? null : LETTERS.charAt(Math.max(0, KINDS.indexOf(value.kind()))) + text;
  }

  static Value decode(JsonNode coded) {
    String text = coded.textValue();
    if ("jnull".equals(text)) {
      return Value.JSON_NULL;
    }
    if (text != null && text.startsWith("j\"")) {
      return new Value(Value.JSON_STRING, Json.read(text.substring(1)).textValue());
    }
    return text == null
        ? Value.NULL
        : new Value(TYPES.get(LETTERS.indexOf(text.charAt(0))), text.substring(1));
  }

  static ObjectNode encodeAll(Map<String, Value> values) {
    ObjectNode coded = Json.object();
    values.forEach((name, value) -> coded.put(name, encode(value)));
    return coded;
  }

  static Map<String, Value> decodeAll(JsonNode coded) {
    Map<String, Value> values = new LinkedHashMap<>();
    coded.properties().forEach(entry -> values.put(entry.getKey(), decode(entry.getValue())));
    return values;
  }
}
