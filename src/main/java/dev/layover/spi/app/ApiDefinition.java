package dev.layover.spi.app;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An application's web API.
 *
 * @param path what the paths of its calls start with, such as {@code /api/v1}; may be empty
 * @param me reads the record of the connection's user
 * @param variables the template of each variable's value
 * @param unread what the application holds and no table reads
 * @param hasTextIds whether ids are JSON strings even where they look like numbers
 */
public record ApiDefinition(
    String title,
    String path,
    @Nullable Call me,
    Map<String, String> variables,
    List<ErrorRule> errors,
    List<String> unread,
    boolean hasTextIds,
    Map<String, TableDefinition> tables) {
  /**
   * What some of the application's replies mean.
   *
   * @param statuses empty for any error status
   * @param text what the reply's body contains; may be empty
   * @param retries whether the call had no effect, and is to be made again later
   * @param advice what to add to the row's error; may be empty
   */
  public record ErrorRule(List<Integer> statuses, String text, boolean retries, String advice) {
    public boolean covers(int status, Supplier<String> body) {
      return (statuses.isEmpty() ? status >= 400 : statuses.contains(status))
          && (text.isEmpty() || body.get().contains(text));
    }
  }
}
