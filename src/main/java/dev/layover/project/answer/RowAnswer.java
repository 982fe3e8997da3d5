package dev.layover.project.answer;

import dev.layover.project.yaml.YamlLocation;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the client has decided about one row.
 *
 * @param row the row's key, as text by staged column
 * @param seen the fingerprint of the row that the client saw; empty to go by the key alone
 * @param place its file, and its line there, which is 0 if it has not been saved
 */
public record RowAnswer(
    String table, Map<String, String> row, String seen, Decision decision, YamlLocation place) {
  /** What happens to the row. */
  public sealed interface Decision {}

  /** The row stays, and is no duplicate to ask about again. */
  public record Keep() implements Decision {}

  /** The row is merged into another, and fills that row's blanks. */
  public record Merge(Map<String, String> into) implements Decision {}

  /** The row is left out with everything under it. */
  public record LeaveOut(String reason) implements Decision {}

  /** A column gets a value, for as long as it would otherwise have the one that the client saw. */
  public record Correct(String column, @Nullable String was, @Nullable String value)
      implements Decision {}

  /** Returns what the answer is about. A later answer about the same replaces it. */
  public List<Object> subject() {
    return List.of(
        table,
        row,
        decision instanceof Correct correct ? correct.column() : decision instanceof LeaveOut);
  }
}
