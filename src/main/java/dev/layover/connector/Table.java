package dev.layover.connector;

import java.util.List;

/**
 * A table or view as its system's catalogue describes it.
 *
 * @param schema empty where the system has none
 * @param qualified whether it takes its schema to name it: it is not in the default one
 * @param key the primary key, or else a unique one that cannot be null; may be empty
 */
public record Table(
    String schema,
    String name,
    boolean qualified,
    boolean view,
    List<Column> columns,
    List<String> key,
    List<ForeignKey> foreignKeys) {

  /** Columns that refer to those of the table whose {@link Table#fullName} is given. */
  public record ForeignKey(List<String> columns, String table, List<String> referred) {}

  public String fullName() {
    return schema.isEmpty() ? name : schema + "." + name;
  }

  /** The shortest name that is certain to find it. */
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
}
