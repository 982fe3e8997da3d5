package dev.layover.setup.app;

import static java.util.Objects.requireNonNullElse;

import dev.layover.spi.app.FieldDefinition;
import java.security.SecureRandom;
import java.time.LocalDate;
import java.time.ZoneOffset;

/** Makes up the values of a probe's records. Each text holds a mark that no real record has. */
final class ProbeValues {
  private final String mark = Long.toString(new SecureRandom().nextLong() >>> 24, 36);
  private int count;

  /** Returns a value that suits the column's name and type. Each text differs from the last. */
  String of(FieldDefinition field) {
    String word = "probe" + mark + ++count;
    return switch (field.type()) {
      case "bool" -> requireNonNullElse(field.untilRestored(), "false");
      case "numeric" -> "30";
      case "date" -> LocalDate.now(ZoneOffset.UTC).toString();
      case "timestamptz" -> LocalDate.now(ZoneOffset.UTC) + " 12:00:00+00";
      case "jsonb" -> "{}";
      default ->
          switch (field.name()) {
            case "email", "address" -> word + "@example.com";
            case "colour" -> "#336699";
            case "currency" -> "USD";
            case "website" -> "https://example.com/" + word;
            case "recurrence" -> "FREQ=DAILY;COUNT=2";
            default -> word;
          };
    };
  }
}
