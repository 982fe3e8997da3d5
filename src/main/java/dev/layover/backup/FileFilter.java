package dev.layover.backup;

import static dev.layover.postgres.Quoting.quote;
import static java.util.Objects.requireNonNull;

import dev.layover.connector.Column;
import dev.layover.connector.ColumnType;
import dev.layover.connector.Filter;
import dev.layover.connector.FilterException;
import dev.layover.connector.FilterSql;
import dev.layover.connector.Kind;
import dev.layover.mapping.Readings;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.project.TableSpec;
import dev.layover.staging.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Filters the rows of a file once they are in an intake. A text that is compared with a number, a
 * date or a truth value is read as it would be on its way out; one that cannot be is unknown.
 */
final class FileFilter implements FilterSql.Terms {
  private final Map<Column, Shape.Part> parts = new HashMap<>();
  private final Readings readings;
  private final List<String> values = new ArrayList<>();

  private FileFilter(Readings readings) {
    this.readings = readings;
  }

  /**
   * Runs a statement that ends in a FROM with the intake's filter and limit, and returns its rows.
   */
  static long run(Sql sql, Intake intake, String statement) {
    TableSpec spec = intake.job.spec();
    Shape shape = intake.shape(sql);
    FileFilter terms =
        new FileFilter(new Readings(sql, intake.relation(), spec, shape, shape.names()));
    List<Column> columns = new ArrayList<>();
    for (Shape.Part part : shape.columns()) {
      Column column =
          Column.of(
              part.sourceName(),
              ColumnType.of(
                  part.declared(), part.type().equals("text") ? ColumnType.ANY : part.type()));
      columns.add(column);
      terms.parts.put(column, part);
    }
    try {
      String condition = FilterSql.of(requireNonNull(spec.supply().filter()), columns, terms);
      return sql.execute(
          statement + " where " + condition + " order by row_id limit " + spec.supply().limit(),
          terms.values.toArray());
    } catch (FilterException e) {
      throw spec.refuse("filter", String.valueOf(e.getMessage()));
    } catch (SqlFailure e) {
      throw e.is("22", "42")
          ? spec.refuse(
              "filter",
              "cannot be filtered: " + e.getMessage() + "\nCorrect the filter or the file.")
          : e;
    }
  }

  @Override
  public String column(Column column, Kind comparedWith) {
    Shape.Part part = requireNonNull(parts.get(column));
    if (!part.type().equals("text") || comparedWith == Kind.TEXT || comparedWith == Kind.OTHER) {
      return quote(part.name());
    }
    Readings.Wanted wanted = new Readings.Wanted(part.name(), comparedWith);
    String plain = readings.of(List.of(wanted)).get(wanted);
    return switch (comparedWith) {
      case DECIMAL -> "layover.number_in(" + plain + ")";
      case BOOLEAN -> "substring(" + plain + " from '^[01]$')::boolean";
      default -> "layover.moment_in(" + plain + ")";
    };
  }

  @Override
  public String value(Column column, Filter.Value value) {
    values.add(value.text());
    return value.kind() == Kind.DECIMAL
        ? "?::numeric"
        : value.kind() == Kind.TIMESTAMP ? "?::timestamp" : "?";
  }

  @Override
  public String pair(Column one, String operator, Column other) {
    if (!operator.matches("=|<>")
        && Stream.of(one, other)
            .anyMatch(column -> column.type().staged().equals(ColumnType.ANY))) {
      throw new FilterException(
          "compares ["
              + one.name()
              + "] with ["
              + other.name()
              + "], which in a file are texts, where 9 comes after 10. Back up all rows, and exclude some with SQL.");
    }
    return FilterSql.Terms.super.pair(one, operator, other);
  }
}
