package dev.layover.spi.file;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An optional part of a source that is one workbook, which gives its cells by their places. */
public interface Grid {
  /**
   * A row that is not empty.
   *
   * @param line its number, from 1
   * @param cells as text in staging's format for their kinds, from column A on
   */
  record Row(String sheet, long line, List<@Nullable String> cells) {}

  /**
   * Passes on the rows of every sheet. Throws a {@code RefusedException} if they cannot be read.
   */
  void readRows(Consumer<Row> receiver);
}
