package dev.layover.spi.schema;

import dev.layover.value.ColumnType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * A table or view as its system's catalog describes it.
 *
 * @param schema empty if the system has no schemas
 * @param qualified whether the table is outside the default schema, so that its name needs the
 *     schema
 * @param key the primary key, or else a unique key that cannot be null; empty if there is neither
 */
public record Table(
    String schema,
    String name,
    boolean qualified,
    boolean view,
    List<Column> columns,
    List<String> key,
    List<ForeignKey> foreignKeys) {

  /**
   * Columns that refer to the {@code referred} columns of the table with this {@link
   * Table#fullName}.
   */
  public record ForeignKey(List<String> columns, String table, List<String> referred) {}

  /**
   * The key that Layover gives to the elements of a file which have rows under them, and no id. It
   * changes with anything in them.
   */
  public static final String DIGEST = "digest";

  public String fullName() {
    return schema.isEmpty() ? name : schema + "." + name;
  }

  /** Returns the shortest name that is certain to find this table. */
  public String shortName() {
    return qualified ? fullName() : name;
  }

  public Column column(String columnName) {
    return columns.stream()
        .filter(column -> column.name().equals(columnName))
        .findFirst()
        .orElseThrow();
  }

  public List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }

  /**
   * Returns a copy with a JSON member column added for each of these names that the table lacks.
   */
  public Table with(Collection<String> names) {
    List<Column> all = new ArrayList<>(columns);
    names.forEach(
        name -> {
          if (all.stream().noneMatch(column -> column.name().equals(name))) {
            all.add(Column.of(name, ColumnType.MEMBER));
          }
        });
    return having(all);
  }

  /**
   * Returns a copy with these columns instead, and without the foreign keys whose columns are gone.
   */
  public Table having(List<Column> newColumns) {
    List<String> names = newColumns.stream().map(Column::name).toList();
    return new Table(
        schema,
        name,
        qualified,
        view,
        newColumns,
        key,
        foreignKeys.stream()
            .filter(foreignKey -> names.containsAll(foreignKey.columns()))
            .toList());
  }

  /**
   * Returns a copy with the columns that the rows turned out to have. The copy has no foreign keys,
   * and keeps the key only if all its columns are present.
   */
  public Table asRead(List<Column> actualColumns) {
    return new Table(
        schema,
        name,
        qualified,
        view,
        actualColumns,
        actualColumns.stream().map(Column::name).toList().containsAll(key) ? key : List.of(),
        List.of());
  }
}
