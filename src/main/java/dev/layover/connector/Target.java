package dev.layover.connector;

import dev.layover.text.Words;
import java.util.List;
import java.util.Optional;

/**
 * A destination table and the columns that a project writes to it.
 *
 * @param generated the key columns that are left to the destination
 */
public record Target(Table table, List<Field> fields, List<String> generated) {

  /** A column, and the kind of the values that it is given. */
  public record Field(Column column, Kind kind) {}

  /** The obstacle, if a column that must have a value is given none. */
  public Optional<String> unfilled() {
    List<String> sent = fieldNames();
    List<String> unfilled =
        table.columns().stream()
            .filter(column -> !column.nullable() && column.filled() == Column.Filled.NEVER)
            .map(Column::name)
            .filter(name -> !sent.contains(name) && !generated.contains(name))
            .toList();
    return unfilled.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "it needs a value for "
                + Words.list(unfilled)
                + ", and no staged column has that name. Give it one under \"fields:\", such as "
                + unfilled.get(0)
                + ": a_staged_column or "
                + unfilled.get(0)
                + ": {sql: \"'a value'\"}");
  }

  public List<String> fieldNames() {
    return fields.stream().map(field -> field.column().name()).toList();
  }
}
