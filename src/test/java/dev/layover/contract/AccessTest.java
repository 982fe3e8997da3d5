package dev.layover.contract;

import dev.layover.testing.Rows;
import dev.layover.testing.LegacyFiles;
import java.nio.file.Path;
import java.io.IOException;
class AccessTest implements FileSourceContract {
  @Override
  public void save(Rows rows, Path folder) throws IOException {
LegacyFiles.access(folder.resolve("firm.accdb"), rows);
  }
}
