package dev.layover.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.testing.Rows;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;

class GzipTest implements FileSourceContract {
  @Override
  public void save(Rows rows, Path folder) throws IOException {
    try (OutputStream out =
        new GZIPOutputStream(Files.newOutputStream(folder.resolve("t.json.gz")))) {
      out.write(rows.json().getBytes(UTF_8));
    }
  }
}
