package dev.layover.cli;

import static dev.layover.text.Words.count;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.layover.connector.Kind;
import dev.layover.project.StagedNames;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Prints a query's rows as they come, however many there are. */
final class RowPrinter {
  /** Columns are sized to a page, so that only a page is ever in memory. */
  private static final int PAGE_CHARACTERS = 1 << 20;

  private RowPrinter() {}

  static void print(ResultSet rows, boolean json, PrintWriter out) throws SQLException {
    ResultSetMetaData meta = rows.getMetaData();
    List<String> names = new ArrayList<>();
    List<Kind> kinds = new ArrayList<>();
    for (int i = 1; i <= meta.getColumnCount(); i++) {
      names.add(meta.getColumnLabel(i));
      kinds.add(
          meta.getColumnTypeName(i).endsWith("serial")
              ? Kind.INTEGER
              : Kind.ofStaged(meta.getColumnTypeName(i)));
    }
    if (json) {
      printJson(rows, StagedNames.distinct(names, name -> name, List.of()), kinds, out);
    } else {
      printTable(rows, names, kinds, out);
    }
  }

  private static void printTable(
      ResultSet rows, List<String> names, List<Kind> kinds, PrintWriter out) throws SQLException {
    TextTable table = new TextTable(names);
    IntStream.range(0, kinds.size())
        .filter(i -> kinds.get(i).isNumber())
        .forEach(table::alignRight);
    long total = 0;
    for (long characters = 0; rows.next(); total++) {
      Object[] cells = new Object[names.size()];
      for (int i = 0; i < cells.length; i++) {
        String value = requireNonNullElse(rows.getString(i + 1), "NULL");
        characters += value.length() + 16;
        cells[i] = value;
      }
      table.add(cells);
      if (characters > PAGE_CHARACTERS) {
        table.print(out);
        characters = 0;
        if (out.checkError()) {
          return;
        }
      }
    }
    table.print(out);
    out.println("(" + count(total, "row") + ")");
  }

  private static void printJson(
      ResultSet rows, List<String> names, List<Kind> kinds, PrintWriter out) throws SQLException {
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
          String value = rows.getString(i + 1);
          Kind kind = kinds.get(i);
          json.writeFieldName(names.get(i));
          if (value != null && kind == Kind.BOOLEAN) {
            json.writeBoolean(value.equals("t"));
          } else if (value != null
              && (kind == Kind.JSON
                  || (kind.isNumber() && Character.isDigit(value.charAt(value.length() - 1))))) {
            json.writeRawValue(value);
          } else {
            json.writeString(value);
          }
        }
        json.writeEndObject();
      }
      json.writeEndArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out.println();
  }
}
