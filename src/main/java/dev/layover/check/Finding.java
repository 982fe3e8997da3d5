package dev.layover.check;

import static dev.layover.text.Messages.count;

import dev.layover.text.Messages;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one table that a restore would fail or skip for one cause.
 *
 * @param number identifies the cause in {@code layover.finding}
 * @param missingField the required field that the rows have no value for, or null for other causes
 * @param skips whether the rows would only be skipped, which does not count as a fault
 * @param blocks how many other rows would be blocked because they refer to these
 * @param example the full message of one row, or empty if it would only repeat the cause
 * @param sql a query that selects the rows in staging
 * @param columns the staged columns whose values are at fault; empty if that is not known
 */
public record Finding(
    int number,
    String table,
    String cause,
    @Nullable String missingField,
    boolean skips,
    long rows,
    long blocks,
    long exampleRow,
    String example,
    String sql,
    List<String> columns) {

  /** Returns a sentence such as "12 contacts have no email; they block 4,310 rows". */
  public String sentence() {
    String blocked =
        blocks == 0 ? "" : (rows == 1 ? "; it blocks " : "; they block ") + count(blocks, "row");
    return Messages.number(rows) + " " + fault() + blocked;
  }

  private String fault() {
    if (missingField == null) {
      return (rows == 1 ? "row of " : "rows of ") + table + ": " + cause;
    }
    return (rows == 1 ? "row of " + table + " has no " : table + " have no ") + missingField;
  }
}
