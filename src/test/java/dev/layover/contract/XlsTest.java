package dev.layover.contract;

import dev.layover.testing.LegacyFiles;
import dev.layover.testing.Rows;
import java.io.IOException;
import java.nio.file.Path;

class XlsTest implements FileSourceContract {
  @Override
  public void save(Rows rows, Path folder) throws IOException {
    LegacyFiles.xls(folder.resolve("book.xls"), rows);
  }

  @Override
  public boolean hasEmptyText() {
    return false;
  }
}
