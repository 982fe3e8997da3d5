package dev.layover.contract;

import dev.layover.testing.LegacyFiles;
import dev.layover.testing.Rows;
import java.io.IOException;
import java.nio.file.Path;

class DbfTest implements FileSourceContract {
  @Override
  public void save(Rows rows, Path folder) throws IOException {
    LegacyFiles.foxPro(folder.resolve("T.DBF"), rows);
  }

  @Override
  public boolean hasEmptyText() {
    return false;
  }

  @Override
  public boolean hasBlankText() {
    return false;
  }
}
