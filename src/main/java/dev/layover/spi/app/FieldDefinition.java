package dev.layover.spi.app;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.spi.schema.Column;
import dev.layover.text.Jq;
import dev.layover.value.ColumnType;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How one column is spelt in an application's records.
 *
 * @param type its staging type
 * @param references the table whose ids it holds
 * @param read picks its value from a record
 * @param write its path in a request's body
 * @param search the query parameter that finds records by it
 * @param value the template of what is written in place of the bare value, or a missing node
 * @param cleared the template of the members that are written for a null, or a missing node
 * @param fallback the template of the value that stands in for a null, or a missing node
 * @param compare reduces a value to what must be equal
 * @param values the application's own spelling of each standard value
 * @param choices lists the allowed values, as records with a {@code name} and an {@code id}
 * @param untilRestored the value that it must have while other rows are restored
 */
public record FieldDefinition(
    String name,
    String type,
    @Nullable String references,
    @Nullable Jq read,
    @Nullable String write,
    @Nullable String search,
    JsonNode value,
    JsonNode cleared,
    JsonNode fallback,
    @Nullable Jq compare,
    Map<String, JsonNode> values,
    @Nullable Call choices,
    int maxLength,
    @Nullable String untilRestored,
    Set<Trait> traits) {
  /** Something that is true of a field. */
  public enum Trait {
    /** The application takes the column: in a body, a path or a header. */
    SENT,
    REQUIRED,
    /** A null gets a value: the fallback, or else the application's own default. */
    DEFAULTED,
    /** Only a step after the create can write it. */
    NOT_IN_CREATE,
    NOT_IN_UPDATE,
    /** Its value counts only if the table that it refers to lists it. */
    IF_LISTED,
    /** A record shows the id of its choice, and not the name. */
    READS_ID,
    /** The application takes any text besides its standard values. */
    OTHER_VALUES
  }

  public boolean is(Trait trait) {
    return traits.contains(trait);
  }

  public Column column() {
    return new Column(
        name,
        new ColumnType(type, type, type, maxLength, ColumnType.UNLIMITED),
        !is(Trait.REQUIRED),
        Column.Filled.NEVER,
        Set.of());
  }
}
