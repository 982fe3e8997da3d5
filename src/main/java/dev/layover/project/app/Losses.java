package dev.layover.project.app;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a destination's application cannot take of one model table.
 *
 * @param title the application's name
 * @param ofTable why it takes no row at all; null if it takes the table
 * @param ofFiles why it takes none of the table's files; null if it takes them, or there are none
 * @param reasons the columns that are never sent, each with its reason
 * @param defaulted the columns in which the application gives a null some value
 * @param untilRestored the value that a column must have until the rows that refer to its row are
 *     restored
 */
public record Losses(
    String title,
    @Nullable String ofTable,
    @Nullable String ofFiles,
    Map<String, String> reasons,
    List<Partial> partial,
    List<String> defaulted,
    Map<String, String> untilRestored) {
  /** A column that is lost or changed only in the rows that meet an SQL condition. */
  public record Partial(String column, String reason, String where) {}

  /** Returns why a column that has nowhere to go is left behind. */
  public String reasonFor(String column) {
    return reasons.getOrDefault(column, title + " has no place for it");
  }
}
