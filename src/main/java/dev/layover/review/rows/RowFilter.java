package dev.layover.review.rows;

import static dev.layover.sql.Quoting.literal;

import dev.layover.run.RefusedException;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns what a user types above a column into SQL, in which the value is always a literal. It is
 * {@code null}, {@code not null}, a comparison such as {@code >= 5}, or else a value: a number or a
 * state to equal, or any other text to contain.
 */
final class RowFilter {
  private static final Pattern COMPARISON = Pattern.compile("(?s)(<=|>=|<>|!=|=|<|>) ?(.*)");

  private RowFilter() {}

  static String sql(GridColumn column, String typed) {
    String filter = typed.strip();
    Matcher comparison = COMPARISON.matcher(filter);
    if (filter.matches("(?i)(is )?(not )?null")) {
      return column.sql() + (filter.matches("(?i).*not.*") ? " is not null" : " is null");
    }
    if (comparison.matches()) {
      String operator =
          comparison.group(1).matches("<>|!=") ? "is distinct from" : comparison.group(1);
      return compared(column, operator, comparison.group(2));
    }
    return column.kind().isNumber()
            || column.type().equals("bool")
            || column.name().equals(GridColumn.STATE)
        ? compared(column, "=", filter)
        : asShown(column)
            + "::text ilike "
            + literal("%" + filter.replaceAll("[\\\\%_]", "\\\\$0") + "%");
  }

  private static String compared(GridColumn column, String operator, String value) {
    requireUnambiguous(column, value);
    return (column.type().equals("timestamptz") && !hasOffset(value)
            ? asShown(column)
            : column.orderedSql())
        + " "
        + operator
        + " "
        + literal(column.name().equals(GridColumn.STATE) ? value.toLowerCase(Locale.ROOT) : value);
  }

  /** The grid shows instants in UTC, whatever zone the project names for SQL. */
  private static String asShown(GridColumn column) {
    return column.type().equals("timestamptz")
        ? "(" + column.sql() + " at time zone 'UTC')"
        : column.sql();
  }

  static boolean hasOffset(String time) {
    return time.strip().matches(".*:\\d\\d(\\.\\d+)? ?(Z|[+-][\\d:]+)( BC)?|-?infinity");
  }

  /**
   * Refuses a time that PostgreSQL would guess at or cut short: it reads 01/02/2020 as January, and
   * drops a time from a date and an offset from a local time.
   */
  static void requireUnambiguous(GridColumn column, String value) {
    String date = "\\d{4,}-\\d\\d-\\d\\d";
    String time = "\\d\\d?:\\d\\d(:\\d\\d(\\.\\d{1,6})?)?";
    Map.Entry<String, String> form =
        switch (column.type()) {
          case "date" -> Map.entry(date, "2027-01-31");
          case "time" -> Map.entry(time, "14:30:00");
          case "timestamp" -> Map.entry(date + "([ T]" + time + ")?", "2027-01-31 14:30:00");
          case "timestamptz" ->
              Map.entry(date + "([ T]" + time + " ?(Z|[+-][\\d:]+)?)?", "2027-01-31 14:30:00+01");
          default -> null;
        };
    if (form != null && !value.strip().matches("-?infinity|" + form.getKey() + "( BC)?")) {
      throw new RefusedException(
          "Write a value of " + column.name() + " in this form: " + form.getValue());
    }
  }
}
