package dev.layover.mapping;

import static dev.layover.postgres.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.Kind;
import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.staging.StagedTable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@link KeyValues} from staging. */
record StagedKeyValues(Sql sql, Map<String, StagedTable> tables) implements KeyValues {
  @Override
  public List<String> sample(String table, String column, @Nullable String expression) {
    String value = requireNonNullElse(expression, quote(column)) + "::text";
    try {
      return sql.tentatively(
          () ->
              sql.texts(
                  "select distinct v from (select left("
                      + value
                      + ", 100) as v from "
                      + stage(table)
                      + " where coalesce(row_exclusion, '') = '' and "
                      + value
                      + " not in ('', '0', '-1') limit "
                      + ROWS
                      + ") s limit "
                      + SAMPLE));
    } catch (SqlFailure e) {
      if (expression == null || ServerErrors.isPassing(e.reason())) {
        throw e;
      }
      return sample(table, column, null);
    }
  }

  @Override
  public Collection<String> find(String table, String column, Set<String> values) {
    String type = requireNonNull(tables.get(table)).type(column);
    List<String> plain = values.stream().map(KeyValues::plain).distinct().toList();
    boolean whole = Kind.ofStaged(type) == Kind.INTEGER;
    return sql.texts(
        "select distinct "
            + quote(column)
            + "::text from "
            + stage(table)
            + " where "
            + (whole
                ? quote(column) + "::int8 = any (?::int8[])"
                : "ltrim(lower(layover.unpadded("
                    + quote(column)
                    + "::text)), '0') = any (?::text[])"),
        plain.stream().filter(value -> !whole || value.matches("-?\\d{1,18}")).toList());
  }

  @Override
  public boolean hasLinks(String table) {
    return tables.containsKey(table)
        && sql.exists(
            "select from "
                + stage(table)
                + " where row_merged_into is not null or (result_id <> '' and result_entry is null)");
  }

  @Override
  public boolean areEqual(String table, String column, String other) {
    return !sql.exists(
        "select from (select "
            + quote(column)
            + "::text as one, "
            + quote(other)
            + "::text as other from "
            + stage(table)
            + " where "
            + quote(column)
            + "::text <> '' limit "
            + ROWS
            + ") s where one is distinct from other");
  }

  private String stage(String table) {
    return requireNonNull(tables.get(table)).stage();
  }
}
