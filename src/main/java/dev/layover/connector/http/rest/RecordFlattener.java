package dev.layover.connector.http.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.connector.http.rest.table.Route;
import dev.layover.run.RefusedException;
import dev.layover.spi.Extract;
import dev.layover.spi.ExtractRequest;
import dev.layover.spi.TextOrigin;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.JsonValues;
import dev.layover.sql.CopyLine;
import dev.layover.text.JsonPaths;
import dev.layover.text.Messages;
import dev.layover.value.ColumnType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Turns an API's JSON records into rows. Each member becomes a column, of a type that holds all its
 * values. A definition names the columns and their types itself.
 */
final class RecordFlattener {
  private static final int MAX_MEMBERS = 5_000;

  private RecordFlattener() {}

  /**
   * Returns the rows. The records are read twice: once to find the columns, and once for the
   * values.
   */
  static Extract of(RestTable table, ExtractRequest request, Consumer<Consumer<JsonNode>> records) {
    Route route = table.route();
    Map<String, String> types = new LinkedHashMap<>();
    long[] rows = {0};
    records.accept(
        record -> {
          rows[0]++;
          record
              .properties()
              .forEach(
                  member ->
                      types.merge(
                          member.getKey(), typeOf(member.getValue()), RecordFlattener::wider));
          if (route.idOf(record) != null) {
            types.merge(
                route.id(), typeOf(JsonPaths.field(record, route.id())), RecordFlattener::wider);
          }
          if (types.size() > MAX_MEMBERS) {
            throw new RefusedException(
                "its records have more than "
                    + Messages.number(MAX_MEMBERS)
                    + " different members.\nCheck that \"records:\" names the right list.");
          }
        });
    if (table.isDescribed()) {
      types.clear();
      table
          .forReading()
          .columns()
          .forEach(column -> types.put(column.name(), column.type().staged()));
    } else if (rows[0] == 0) {
      table.forReading().columnNames().forEach(name -> types.put(name, ""));
    }
    List<Column> columns =
        types.entrySet().stream()
            .map(
                entry ->
                    Column.of(
                        entry.getKey(),
                        entry.getValue().isEmpty()
                            ? ColumnType.of("text", "text")
                            : ColumnType.of(entry.getValue(), entry.getValue())))
            .toList();
    long limit = request.limitBeforeFilter();
    Extract.Rows lines =
        (from, receiver) -> {
          CopyLine line = new CopyLine();
          long[] rowsGiven = {0};
          records.accept(
              record -> {
                if (rowsGiven[0]++ < limit) {
                  for (Column column : columns) {
                    JsonNode value =
                        column.name().equals(route.id())
                            ? JsonPaths.field(record, column.name())
                            : record.path(column.name());
                    line.add(JsonValues.staged(column, value));
                  }
                  receiver.accept(line.end());
                }
              });
        };
    return new Extract(
        columns,
        rows[0],
        false,
        "",
        lines,
        new Extract.Findings(Map.of("from", route.path()), List.of(), TextOrigin.API));
  }

  private static String typeOf(JsonNode value) {
    if (value.isNumber()) {
      return value.isIntegralNumber() && value.canConvertToLong() ? "int8" : "numeric";
    }
    return value.isNull()
        ? ""
        : value.isContainerNode() ? "jsonb" : value.isBoolean() ? "bool" : "text";
  }

  private static String wider(String one, String other) {
    if (one.equals(other) || one.isEmpty() || other.isEmpty()) {
      return one.isEmpty() ? other : one;
    }
    Set<String> both = Set.of(one, other);
    return both.contains("jsonb")
        ? "jsonb"
        : both.equals(Set.of("int8", "numeric")) ? "numeric" : "text";
  }
}
