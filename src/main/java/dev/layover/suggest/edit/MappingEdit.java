package dev.layover.suggest.edit;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One change to a table's entry in {@code layover.yml}.
 *
 * @param version that of the file when the user saw it
 * @param subject the destination's column for a field, the staged column to omit or send, the table
 *     to go to, or a rule's position
 * @param field null to remove the field
 * @param rule its keys; null to remove it
 */
public record MappingEdit(
    String table,
    String version,
    Kind kind,
    String subject,
    @Nullable FieldForm field,
    @Nullable Map<String, String> rule) {
  /** What is changed. */
  public enum Kind {
    FIELD,
    OMIT,
    UNOMIT,
    TO,
    RULE
  }
}
