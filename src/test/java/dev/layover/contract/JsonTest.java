package dev.layover.contract;

import dev.layover.testing.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

class JsonTest implements FileSourceContract {
  @Override
  public void save(Rows rows, Path folder) throws IOException {
    Files.writeString(folder.resolve("t.json"), rows.json());
  }
}
