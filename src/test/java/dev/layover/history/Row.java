package dev.layover.history;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.TreeMap;

/** An entity's values by field. A reference holds its parent's tag, and a null is empty. */
record Row(String tag, Map<String, String> values) {
  Row {
    values = new TreeMap<>(values);
  }

  Table table() {
    return Table.of(tag);
  }

  String get(String field) {
    return values.getOrDefault(field, "");
  }

  String parent() {
    return get(table().reference);
  }

  Row with(String field, String value) {
    Map<String, String> changed = new TreeMap<>(values);
    changed.put(field, value);
    return new Row(tag, changed);
  }

  /** The statement that inserts it, under its {@code id} if it has one. */
  String insert() {
    return "insert into %s (tag, %s) values ('%s', %s)"
        .formatted(
            table(),
            String.join(", ", values.keySet()),
            tag,
            values.keySet().stream()
                .map(field -> field.equals("id") ? get(field) : table().sql(field, get(field)))
                .collect(joining(", ")));
  }

  /** The statement that sets a field of an entity. */
  static String update(String tag, String field, String value) {
    Table table = Table.of(tag);
    return "update %s set %s = %s where tag = '%s'"
        .formatted(table, field, table.sql(field, value), tag);
  }

  static String delete(String tag) {
    return "delete from " + Table.of(tag) + " where tag = '" + tag + "'";
  }

  @Override
  public String toString() {
    return tag + values;
  }
}
