package dev.layover.api.export;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import dev.layover.api.result.ResultRows;
import dev.layover.value.ValueKind;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes rows as CSV. A null is an empty cell, and an empty string is written in quotes. */
final class CsvExport {
  /**
   * Matches values that a spreadsheet would run as a formula. A plain signed number is harmless,
   * and does not match.
   */
  private static final Pattern FORMULA =
      Pattern.compile("(?s)[\\t\\r].*|\\s*[=@].*|\\s*[-+](?!\\d+(\\.\\d+)?$).*");

  private CsvExport() {}

  public static void write(ResultRows rows, Writer out) throws IOException {
    CsvWriter csv = CsvWriter.builder().quoteStrategy(QuoteStrategies.EMPTY).build(out);
    csv.writeRecord(rows.names().stream().map(CsvExport::asText).toList());
    while (rows.next()) {
      List<@Nullable String> cells = new ArrayList<>();
      for (int i = 0; i < rows.names().size(); i++) {
        String value = rows.value(i);
        cells.add(
            value == null || rows.isNumber(i, value)
                ? value
                : rows.kinds().get(i) == ValueKind.BOOLEAN
                    ? Boolean.toString(value.equals("t"))
                    : asText(value));
      }
      // A lone null would be an empty line, which readers skip.
      csv.writeRecord(cells.size() == 1 && cells.get(0) == null ? List.of("") : cells);
    }
    csv.flush();
  }

  private static String asText(String value) {
    return FORMULA.matcher(value).matches() ? "'" + value : value;
  }
}
