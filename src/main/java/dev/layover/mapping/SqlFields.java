package dev.layover.mapping;

import static java.util.Objects.requireNonNull;

import dev.layover.connector.Column;
import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.postgres.SqlScript;
import dev.layover.project.TableSpec;
import dev.layover.staging.StagedTable;
import java.util.List;

/** Asks staging what a field's SQL reads and gives, without running it. */
final class SqlFields {
  private SqlFields() {}

  static Mapping.Field describe(
      Sql sql, StagedTable staged, Column destination, TableSpec.Field field) {
    String text = requireNonNull(field.sql());
    // The line break ends a comment that the user's SQL may end in.
    String expression = "(" + text + "\n)";
    List<SqlScript.Part> statements = SqlScript.split("select " + expression);
    if (statements.size() != 1 || text.strip().endsWith(";")) {
      throw field
          .place()
          .refuse(
              "the SQL of field \""
                  + field.name()
                  + "\" must be one expression, with no semicolon.");
    }
    try {
      return sql.inTransaction(
          () -> {
            // In a WHERE clause the server refuses what could add or merge rows: aggregates and
            // sets.
            sql.execute(
                "create temp view layover_field as select "
                    + expression
                    + " as value from "
                    + staged.stage()
                    + " where "
                    + expression
                    + " is null");
            String type =
                sql.text(
                        "select typname from pg_attribute join pg_type t on t.oid = atttypid where attrelid = 'layover_field'::regclass and attnum = 1")
                    .orElseThrow();
            List<String> read =
                sql.texts(
                    """
            select case when d.refobjid = ?::regclass then attname::text else '' end
            from pg_rewrite r join pg_depend d on d.classid = 'pg_rewrite'::regclass and d.objid = r.oid and d.refclassid = 'pg_class'::regclass
              join pg_attribute on attrelid = d.refobjid and attnum = d.refobjsubid
            where r.ev_class = 'layover_field'::regclass and d.refobjid <> r.ev_class order by attname""",
                    staged.stage());
            sql.execute("drop view layover_field");
            return new Mapping.Field(
                destination,
                expression,
                null,
                read.stream().filter(name -> !name.isEmpty()).toList(),
                read.contains(""),
                type);
          });
    } catch (SqlFailure e) {
      if (ServerErrors.isPassing(e.reason())) {
        throw e;
      }
      throw field
          .place()
          .refuse(
              "the SQL of field \""
                  + field.name()
                  + "\" does not work on stage."
                  + staged.name()
                  + ": "
                  + ServerErrors.inFull(e.reason()).replace(" in WHERE", " in a field"));
    }
  }
}
