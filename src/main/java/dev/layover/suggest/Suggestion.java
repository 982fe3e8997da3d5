package dev.layover.suggest;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.layover.text.Messages;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is proposed for one staged table.
 *
 * @param to the destination's or the model's table; null if none is proposed
 * @param match the destination columns by which its rows find records that are there already
 * @param unfilled the columns that need a value, and have no field that is sure
 * @param unplaced the staged columns for which no field is proposed
 */
public record Suggestion(
    String table,
    @Nullable String to,
    @Nullable Confidence confidence,
    String reason,
    List<Reference> references,
    List<Field> fields,
    List<String> match,
    List<Required> unfilled,
    List<String> unplaced) {
  /**
   * A reference that the project does not have yet.
   *
   * @param none the values that mean "no row"
   */
  public record Reference(
      List<String> columns,
      String table,
      List<String> none,
      Confidence confidence,
      String reason) {}

  /**
   * A destination column's value.
   *
   * @param from the staged columns that it is made from
   * @param values what each value becomes; empty if they go as they are
   * @param keys the field's other keys in {@code layover.yml}, with their values as YAML
   */
  public record Field(
      String field,
      List<String> from,
      Confidence confidence,
      String reason,
      List<Value> values,
      @JsonIgnore Map<String, String> keys) {}

  /**
   * One entry of a value map.
   *
   * @param to null if nothing is proposed, and then so is {@code confidence}
   */
  public record Value(
      String value,
      long rows,
      @Nullable String to,
      @Nullable Confidence confidence,
      String reason) {}

  /**
   * A column that the destination requires. {@code allowed} is empty if it has no list of values.
   */
  public record Required(String column, String type, List<String> allowed) {
    public String inWords() {
      return type + (allowed.isEmpty() ? "" : ", one of " + Messages.list(allowed));
    }
  }
}
