package dev.layover.connector.http.rest;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.http.rest.table.FieldSpellings;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Operation;
import dev.layover.spi.record.StoredRecord;
import dev.layover.text.Json;
import dev.layover.text.JsonPaths;
import java.util.Map;

/** Sends some of a record's columns, with as much else as the API needs to keep the rest. */
record RecordUpdate(RestTable table, RestRecordReader reader) {
  void send(StoredRecord record, ObjectNode values) {
    ObjectNode current = (ObjectNode) Json.read(record.json());
    ObjectNode all = current.deepCopy();
    current
        .path(FieldSpellings.DEFAULTS)
        .forEachEntry((name, value) -> all.set(name, all.hasNonNull(name) ? all.get(name) : value));
    all.setAll(values);
    boolean isWhole =
        table.definition().call(Operation.UPDATE).filter(call -> call.is(Call.WHOLE)).isPresent();
    // A whole record must not have as null what the API has merely left out.
    ObjectNode base = isWhole ? reader.readAsShown(record) : current;
    base.remove(reader.nestedColumns());
    if (!isWhole) {
      // Many servers replace a nested object whole, so its unchanged members are sent too.
      base.retain(
          values.properties().stream()
              .map(Map.Entry::getKey)
              .filter(reader.nestedColumns()::contains)
              .map(name -> JsonPaths.plain(name).replaceFirst("\\..*", ""))
              .toList());
    }
    ObjectNode columns = values.deepCopy();
    if (isWhole) {
      table.columnNames().stream()
          .filter(all::hasNonNull)
          .forEach(name -> columns.set(name, all.get(name)));
    }
    table
        .writes()
        .update(
            record.resultId(),
            all,
            known -> table.spellings().written(base, columns, known, false));
  }
}
