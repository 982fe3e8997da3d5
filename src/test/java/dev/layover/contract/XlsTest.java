package dev.layover.contract;

import dev.layover.testing.Rows;
import dev.layover.testing.LegacyFiles;
import java.nio.file.Path;
import java.io.IOException;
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
