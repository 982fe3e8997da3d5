package dev.layover.connector;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.text.Json;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Staged values as a JSON document holds them. */
public final class JsonValues {
  private JsonValues() {}

  /** Empty for what JSON cannot hold: NaN, infinity, and dates outside the years 0 to 9999. */
  public static Optional<String> of(Kind kind, String value) {
    return switch (kind) {
      case INTEGER, DECIMAL, FLOAT ->
          Optional.ofNullable(Numbers.parse(value))
              .map(number -> kind == Kind.FLOAT ? number.toString() : number.toPlainString());
      case BOOLEAN -> Flags.parse(value).map(String::valueOf);
      case JSON -> Optional.of(value);
      case BYTES ->
          Optional.of(
              Json.write(
                  Base64.getEncoder()
                      .encodeToString(HexFormat.of().parseHex(value, 2, value.length()))));
      case DATE, TIMESTAMP, TIMESTAMPTZ ->
          Moments.parse(value)
              .map(moment -> Json.write(value.replace(' ', 'T').replaceFirst("\\+00$", "Z")));
      case MIXED ->
          value.startsWith("'")
              ? of(Kind.TEXT, value.substring(1))
              : of(
                  value.matches("\\\\x(\\p{XDigit}{2})*+")
                      ? Kind.BYTES
                      : Numbers.parse(value) != null ? Kind.DECIMAL : Kind.TEXT,
                  value);
      default -> Optional.of(Json.write(value));
    };
  }

  /**
   * Whether two values are the same, though one may be a number and the other its text, or a moment
   * in another zone.
   */
  public static boolean same(@Nullable JsonNode one, @Nullable JsonNode other) {
    String first = Json.text(one);
    String second = Json.text(other);
    if (one == null || other == null || first == null || second == null || first.equals(second)) {
      return Objects.equals(first, second);
    }
    if (Json.isDeep(one) || Json.isDeep(other)) {
      return Json.digest(one.toString()).equals(Json.digest(other.toString()));
    }
    if (one.isContainerNode() || other.isContainerNode()) {
      return one.equals(
          (a, b) ->
              a.isNumber() && b.isNumber()
                  ? a.decimalValue().compareTo(b.decimalValue())
                  : a.equals(b) ? 0 : 1,
          other);
    }
    if (one.isNumber() || other.isNumber()) {
      BigDecimal number = Numbers.parse(first);
      BigDecimal otherNumber = Numbers.parse(second);
      return number != null
          && otherNumber != null
          && !Numbers.isCode(first)
          && !Numbers.isCode(second)
          && number.compareTo(otherNumber) == 0;
    }
    return first.length() < 40
        && Moments.parse(first)
            .flatMap(moment -> Moments.parse(second).filter(moment::isEqual))
            .isPresent();
  }

  /** A JSON value as staging takes it for a column. */
  public static @Nullable String staged(Column column, JsonNode value) {
    return column.type().kind() == Kind.JSON && value.isTextual()
        ? Json.write(value)
        : Json.text(value);
  }
}
