package dev.layover.profile;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.layover.value.ValueKind;
import java.util.UUID;

/** What a column's values really are, whatever its type. */
public enum Content {
  EMPTY("empty"),
  TEXT("text"),
  PICK_LIST("pick list"),
  FLAG("yes or no"),
  WHOLE_NUMBER("whole numbers"),
  NUMBER("numbers"),
  DATE("dates"),
  TIME("times of day"),
  EMAIL("emails"),
  PHONE("phone numbers"),
  URL("web addresses"),
  UUID("UUIDs"),
  BYTES("bytes"),
  OTHER("structured values");

  private final String words;

  Content(String words) {
    this.words = words;
  }

  @JsonValue
  public String words() {
    return words;
  }

  public boolean isNumber() {
    return this == WHOLE_NUMBER || this == NUMBER;
  }

  /** Returns what a staging type says of its values. */
  static Content ofType(String type) {
    return ofKind(ValueKind.ofStaged(type));
  }

  public static Content ofKind(ValueKind kind) {
    return switch (kind) {
      case TEXT, MIXED -> TEXT;
      case INTEGER -> WHOLE_NUMBER;
      case DECIMAL, FLOAT -> NUMBER;
      case BOOLEAN -> FLAG;
      case DATE, TIMESTAMP, TIMESTAMPTZ -> DATE;
      case TIME, INTERVAL -> TIME;
      case UUID -> UUID;
      case BYTES -> BYTES;
      default -> OTHER;
    };
  }
}
