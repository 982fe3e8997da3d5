package dev.layover.api.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.api.result.ResultRows;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;

/** A file format that rows can be exported in. */
public enum ExportFormat {
  CSV,
  XLSX,
  JSON;

  /** Writes all the rows, and leaves the stream open. */
  public void write(ResultRows rows, OutputStream out) throws IOException {
    Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
    switch (this) {
      case CSV -> CsvExport.write(rows, text);
      case JSON -> JsonExport.write(rows, text);
      case XLSX -> new WorkbookExport(rows).write(out);
    }
    text.flush();
  }
}
