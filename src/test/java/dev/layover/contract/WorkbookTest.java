package dev.layover.contract;

import dev.layover.testing.Rows;
import dev.layover.testing.Workbooks;
import java.nio.file.Path;
import java.util.Map;

class WorkbookTest implements FileSourceContract {
  @Override
  public void save(Rows rows, Path folder) {
    Workbooks.write(folder.resolve("book.xlsx"), Map.of("T", rows.sheet()));
  }

  /** An empty cell has no value. */
  @Override
  public boolean hasEmptyText() {
    return false;
  }
}
