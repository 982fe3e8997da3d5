package dev.layover.backup.read;

import static dev.layover.sql.Quoting.literal;
import static java.util.Objects.requireNonNull;

import dev.layover.project.TableSpec;
import dev.layover.project.ValueSpec;
import dev.layover.sql.DatabaseErrors;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.staging.table.SourceSchema;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Computes a model's column from the source's: by a constant, by SQL, or through a map. */
final class ComputedColumn {
  private ComputedColumn() {}

  /** Returns the source column that a value takes whole, as it is or through a map. */
  static Optional<String> inputOf(ValueSpec value) {
    if (value instanceof ValueSpec.Mapped mapped) {
      return inputOf(mapped.from());
    }
    return value instanceof ValueSpec.Name name ? Optional.of(name.name()) : Optional.empty();
  }

  /**
   * Returns the conversion, and refuses SQL that fails on the rows that were read.
   *
   * @param input the column that {@link #inputOf} names, or null
   */
  static ModelConversion of(
      Sql sql,
      String relation,
      TableSpec spec,
      String column,
      ValueSpec value,
      SourceSchema.@Nullable SourceColumn input) {
    String type = requireNonNull(requireNonNull(spec.model()).types().get(column));
    String expression = sqlOf(value, input);
    try {
      sql.execute("select count(" + expression + "::" + type + ") from " + relation);
    } catch (SqlFailure e) {
      if (DatabaseErrors.isTransient(e.reason())) {
        throw e;
      }
      throw spec.refuse(
          "columns",
          "cannot compute "
              + column
              + ": "
              + DatabaseErrors.sentence(e.reason())
              + "\nIts SQL is PostgreSQL's, over the source's columns in lower snake case.");
    }
    return new ModelConversion(type, expression);
  }

  /**
   * A value that a map does not list stays as it is, because staging takes whatever it is given.
   */
  private static String sqlOf(ValueSpec value, SourceSchema.@Nullable SourceColumn input) {
    if (value instanceof ValueSpec.Mapped mapped) {
      String from = "(" + sqlOf(mapped.from(), input) + ")::text";
      StringBuilder cases = new StringBuilder("(case when " + from + " is null then null");
      mapped
          .entries()
          .forEach(
              (listed, result) ->
                  cases
                      .append(" when ")
                      .append(from)
                      .append(" = ")
                      .append(literal(listed))
                      .append(" then ")
                      .append(literal(result)));
      return cases
          + " else "
          + (mapped.otherwise() == null ? from : literal(mapped.otherwise().text()))
          + " end)";
    }
    if (value instanceof ValueSpec.Constant constant) {
      return literal(constant.text());
    }
    return value instanceof ValueSpec.Expression expression
        ? "(" + expression.sql() + "\n)"
        : ModelConversion.plain(requireNonNull(input));
  }
}
