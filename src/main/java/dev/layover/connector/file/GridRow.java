package dev.layover.connector.file;

import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One row of a CSV file or a sheet, with its cells as text. */
class GridRow {
  private static final Pattern DATA =
      Pattern.compile("\\s*[-+($€£]?\\d[\\d\\s.,:/-]*\\)?\\s*|.*:\\s*");

  /** The line number from 1, as an editor or a spreadsheet shows it. */
  final long line;

  final @Nullable String[] cells;

  GridRow(long line, @Nullable String[] cells) {
    this.line = line;
    this.cells = cells;
  }

  @Nullable String cell(int index) {
    return index < cells.length ? cells[index] : null;
  }

  boolean isFilled(int index) {
    String cell = cell(index);
    return cell != null && !cell.isBlank();
  }

  /** Returns whether a merged cell reaches into this row from the row above. */
  boolean isMergedWithAbove() {
    return false;
  }

  boolean isMergedWithLeft(int index) {
    return false;
  }

  /**
   * Returns whether the cell is a number, a date or a label with a colon, and so is unlikely to be
   * a column's name.
   */
  boolean isData(int index) {
    String cell = cell(index);
    return cell != null && DATA.matcher(cell).matches();
  }

  /** Returns the position after the last filled cell, or 0 for an empty row. */
  int end() {
    int end = cells.length;
    while (end > 0 && !isFilled(end - 1)) {
      end--;
    }
    return end;
  }

  long filled() {
    return IntStream.range(0, cells.length).filter(this::isFilled).count();
  }

  long characters() {
    return Arrays.stream(cells).mapToLong(cell -> cell == null ? 1 : cell.length() + 1L).sum();
  }

  /** Returns whether every cell could be a column's name. */
  boolean looksLikeNames() {
    return IntStream.range(0, cells.length).noneMatch(this::isData);
  }
}
