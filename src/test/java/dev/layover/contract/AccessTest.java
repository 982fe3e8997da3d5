package dev.layover.contract;

import dev.layover.testing.LegacyFiles;
import dev.layover.testing.Rows;
import java.io.IOException;
import java.nio.file.Path;

class AccessTest implements FileSourceContract {
  @Override
  public void save(Rows rows, Path folder) throws IOException {
    LegacyFiles.access(folder.resolve("firm.accdb"), rows);
  }
}
