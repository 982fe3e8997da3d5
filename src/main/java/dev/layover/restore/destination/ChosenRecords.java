package dev.layover.restore.destination;

import dev.layover.project.TableSpec;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.schema.Target;
import dev.layover.text.Json;
import dev.layover.value.Numbers;
import dev.layover.value.ValueKind;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Applies a match's {@code pairs:} and {@code otherwise:}, by which a project names a row's record
 * itself. Any number of rows may share such a record.
 *
 * @param field the one field that the table is matched by
 */
public record ChosenRecords(TableSpec.Match match, Target.Field field) {
  /**
   * Returns the key of the record that the project names for a row with this key. A row that has
   * such a record's own key shares it too.
   */
  public Optional<String> pairOf(String key) {
    String text = isJson() ? Json.read(key).asText() : key;
    Predicate<String> isKey =
        value -> match.ignoreCase() ? value.equalsIgnoreCase(text) : value.equals(text);
    return match.pairs().entrySet().stream()
        .filter(pair -> isKey.test(pair.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .or(
            () ->
                Stream.concat(match.pairs().values().stream(), Stream.ofNullable(match.otherwise()))
                    .filter(isKey)
                    .findFirst())
        .map(this::spelt);
  }

  /** Returns the key of the record that stands for the rows with no match. */
  public Optional<String> fallback() {
    return Optional.ofNullable(match.otherwise()).map(this::spelt);
  }

  /** Returns why a row fails whose record is named, and not found exactly once. */
  public Rejection rejection(String key, int found) {
    return new Rejection(
        found == 0 ? StatusCodes.NO_MATCH : StatusCodes.MATCH_AMBIGUOUS,
        "\"match:\" names its record, and "
            + (found == 0 ? "no record has" : "several have")
            + " that "
            + field.column().name()
            + ": \""
            + key
            + "\"");
  }

  private String spelt(String text) {
    return isJson() && (field.kind() == ValueKind.TEXT || Numbers.parse(text) == null)
        ? Json.write(text)
        : text;
  }

  private boolean isJson() {
    return field.column().type().kind() == ValueKind.MEMBER;
  }
}
