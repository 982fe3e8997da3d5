package dev.layover.check;

import dev.layover.restore.plan.PlanTable;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Constraints;
import dev.layover.spi.schema.Table;
import dev.layover.sql.DatabaseErrors;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.text.SqlTemplate;
import dev.layover.value.ColumnType;
import dev.layover.value.ValueKind;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the rows that break a destination's check constraints. If the destination has a scratch
 * table, its own engine has evaluated them already. Otherwise a constraint is evaluated in staging
 * if it is simple enough to mean the same there, and is reported as untested if it is not.
 */
record CheckConstraintValidator(Sql sql, OutgoingValues values, Findings findings) {
  /**
   * The words that may stand before an opening parenthesis. The constraint's text comes from the
   * destination, which must not be able to call any other function in staging.
   */
  private static final Set<String> ALLOWED_CALLS =
      Set.of(
          "and",
          "or",
          "not",
          "in",
          "any",
          "all",
          "between",
          "when",
          "then",
          "else",
          "like",
          "ilike",
          "lower",
          "upper",
          "length",
          "char_length",
          "trim",
          "btrim",
          "ltrim",
          "rtrim",
          "abs",
          "round",
          "coalesce",
          "nullif",
          "position",
          "strpos",
          "substring",
          "substr",
          "left",
          "right",
          "num_nonnulls",
          "num_nulls",
          "numeric",
          "varying",
          "character");

  /** Matches text that could hide a statement or a subquery, or that reads the session's state. */
  private static final Pattern FORBIDDEN =
      Pattern.compile("(?i);|\\\\|\\$|--|/\\*|\\bselect\\b|\\bcurrent_");

  /** Matches a string literal, a cast, or a name with the parenthesis that makes it a call. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "'(?:[^']|'')*+'|::\\w+|(?:\"(?<quoted>[^\"]++)\"|(?<bare>[\\p{L}_][\\p{L}\\p{N}_]*+))(?<call>\\s*\\()?");

  /** {@code offset 0} makes PostgreSQL drop the rows with invalid values before it casts any. */
  private static final String FAILING_ROWS =
      """
      select {id}
      from (select {id}{columns} from (select * from {rows} s where {isUncovered} offset 0) s) v
      where not ({condition}
      )""";

  void run(Constraints constraints, ScratchTableValidator scratch) {
    constraints
        .checks()
        .forEach(
            (name, condition) -> {
              CheckedColumns columns = CheckedColumns.of(values, condition);
              Optional<String> failingRows =
                  constraints.scratch() != null
                      ? Optional.ofNullable(scratch.failingRows().get(name))
                      : failingRowsInStaging(condition, columns);
              if (failingRows.isEmpty() || !tryToAdd(name, columns, failingRows.get())) {
                findings.addUntested(values.mapping(), "the check " + name);
              }
            });
    findings.withdrawForSkippedRows(values.mapping().staged());
  }

  /** Adds a constraint's failing rows. Returns false if staging cannot run their query. */
  private boolean tryToAdd(String name, CheckedColumns columns, String failingRows) {
    Cause cause =
        Cause.of(
            values.mapping().staged(),
            Cause.Kind.CHECK_CONSTRAINT,
            "the check " + name + " is not met");
    try {
      return sql.withSavepoint(
          () -> {
            findings.addForFields(cause, values.mapping(), columns.fields(), failingRows, null);
            return true;
          });
    } catch (SqlFailure e) {
      if (DatabaseErrors.isTransient(e.reason())) {
        throw e;
      }
      return false;
    }
  }

  /** Returns a query for the rows that break a constraint, or empty if staging cannot tell. */
  private Optional<String> failingRowsInStaging(String condition, CheckedColumns columns) {
    if (FORBIDDEN.matcher(condition.replaceAll("'(?:[^']|'')*+'", "")).find()
        || !columns.areKnown(false)
        || columns.dependsOnCollation()) {
      return Optional.empty();
    }
    Table table = values.mapping().target().table();
    Set<String> selected = new LinkedHashSet<>();
    StringBuilder translated = new StringBuilder();
    Matcher token = TOKEN.matcher(condition);
    while (token.find()) {
      String word = token.group("quoted") != null ? token.group("quoted") : token.group("bare");
      if (word == null) {
        continue;
      }
      if (token.group("call") != null) {
        if (!ALLOWED_CALLS.contains(word.toLowerCase(Locale.ROOT))) {
          return Optional.empty();
        }
        continue;
      }
      Optional<String> column =
          table.columnNames().stream().filter(word::equalsIgnoreCase).findFirst();
      if (column.isPresent()) {
        String alias = "k" + table.columnNames().indexOf(column.get());
        selected.add(", " + typedValue(table.column(column.get())) + " as " + alias);
        token.appendReplacement(translated, alias);
      }
    }
    token.appendTail(translated);
    return Optional.of(
        SqlTemplate.fill(
            FAILING_ROWS,
            Map.of(
                "id", PlanTable.ROW_ID,
                "columns", String.join("", selected),
                "rows", values.relation(),
                "isUncovered", Findings.isUncovered(values.mapping().staged(), columns.fields()),
                "condition", translated)));
  }

  /** Returns SQL for the value that a destination column would get, cast to that column's type. */
  private String typedValue(Column column) {
    int field = values.field(column.name());
    ColumnType type = column.type();
    if (field < 0) {
      return "null::" + type.staged();
    }
    String value = values.value(field);
    if (values.mapping().isReference(field) || type.kind() == ValueKind.OTHER) {
      return value;
    }
    if (values.type(field).equals("bool") && type.kind().isNumber()) {
      return value + "::int::" + type.staged();
    }
    return value + (type.kind() == ValueKind.INTEGER ? "::numeric::" : "::text::") + type.staged();
  }
}
