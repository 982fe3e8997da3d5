package dev.layover.api.export;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.layover.api.result.ResultRows;
import dev.layover.project.StagedNames;
import dev.layover.value.ValueKind;
import java.io.IOException;
import java.io.Writer;
import java.util.List;

/** Writes rows as a JSON array of objects. */
final class JsonExport {
  private JsonExport() {}

  public static void write(ResultRows rows, Writer out) throws IOException {
    List<String> names = StagedNames.distinct(rows.names(), name -> name, List.of());
    try (JsonGenerator json =
        new JsonFactory()
            .createGenerator(out)
            .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
            .disable(JsonGenerator.Feature.AUTO_CLOSE_JSON_CONTENT)
            .useDefaultPrettyPrinter()) {
      json.writeStartArray();
      while (rows.next()) {
        json.writeStartObject();
        for (int i = 0; i < names.size(); i++) {
          String value = rows.value(i);
          ValueKind kind = rows.kinds().get(i);
          json.writeFieldName(names.get(i));
          if (value != null && kind == ValueKind.BOOLEAN) {
            json.writeBoolean(value.equals("t"));
          } else if (value != null && (kind == ValueKind.JSON || rows.isNumber(i, value))) {
            json.writeRawValue(value);
          } else {
            json.writeString(value);
          }
        }
        json.writeEndObject();
      }
      json.writeEndArray();
    }
    out.write('\n');
  }
}
