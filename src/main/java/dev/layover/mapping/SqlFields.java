package dev.layover.mapping;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.model.Expression;
import dev.layover.sql.DatabaseErrors;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.sql.SqlScript;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.SqlTemplate;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Asks staging for the type and the inputs of an SQL expression, without evaluating it. */
final class SqlFields {
  private static final String READ =
      """
      select case when d.refobjid = ?::regclass then attname::text else '' end
      from pg_rewrite r join pg_depend d on d.classid = 'pg_rewrite'::regclass and d.objid = r.oid and d.refclassid = 'pg_class'::regclass
      join pg_attribute on attrelid = d.refobjid and attnum = d.refobjsubid
      where r.ev_class = 'layover_field'::regclass and d.refobjid <> r.ev_class order by attname""";

  private static final Pattern VOLATILE =
      Pattern.compile(
          "(?i)\\b((now|today|utcnow|\\w+_timestamp|timeofday|age|current_setting|random\\w*|\\w*uuid\\w*|nextval)\\s*\\(|(current_(date|time|timestamp)|localtime(stamp)?|\\w+_execution_timestamp)\\b)");

  private static final String VIEW =
      """
      create temp view layover_field as
      select {expression} as value from {from} where {expression} is null""";

  private SqlFields() {}

  /** Returns whether the user's SQL, apart from its variables, reads the clock or random values. */
  static boolean isVolatile(String source) {
    String code =
        SqlScript.replaceVariables(source, name -> "null").replaceAll("'[^']*'|::\\w+", "");
    return VOLATILE.matcher(code).find();
  }

  /** An expression's type, the staged columns that it reads, and whether it reads other tables. */
  record Description(String type, List<String> columns, boolean readsTables) {}

  /**
   * Returns the user's SQL in parentheses. A line break before the closing one ends any trailing
   * comment.
   */
  static String enclosed(String text, ExpressionCompiler.Use use) {
    String expression = "(" + text + "\n)";
    if (SqlScript.split("select " + expression).size() != 1 || text.strip().endsWith(";")) {
      throw use.refuse("must be one expression, with no semicolon.");
    }
    return expression;
  }

  /**
   * Describes an expression over a staged table, and refuses SQL that PostgreSQL rejects.
   *
   * @param late the columns of {@link Expression#LATE} that the expression may read too
   */
  static Description describe(
      Sql sql,
      StagedTable staged,
      String expression,
      List<String> late,
      ExpressionCompiler.Use use) {
    String from =
        staged.stage()
            + late.stream()
                .map(column -> "null::text as " + column)
                .collect(joining(", ", ", (select ", ") " + Expression.LATE));
    try {
      return sql.withSavepoint(
          () -> {
            // Repeating the expression in WHERE makes PostgreSQL reject aggregates and set-
            // returning functions, which would change the number of rows.
            sql.execute(SqlTemplate.fill(VIEW, Map.of("expression", expression, "from", from)));
            String type = requireNonNull(StagedTable.columnsOf(sql, "layover_field").get("value"));
            List<String> read = sql.texts(READ, staged.stage());
            sql.execute("drop view layover_field");
            return new Description(
                type, read.stream().filter(name -> !name.isEmpty()).toList(), read.contains(""));
          });
    } catch (SqlFailure e) {
      if (DatabaseErrors.isTransient(e.reason())) {
        throw e;
      }
      throw use.refuse(
          "does not work on stage."
              + staged.name()
              + ": "
              + DatabaseErrors.inFull(e.reason()).replace(" in WHERE", " here"));
    }
  }
}
