package dev.layover.connector.file;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes a sheet's rows from the top down, and repeats a value that is merged down several rows in
 * each.
 */
final class MergedCells {
  private final Deque<CellRange> below;

  /** The merged ranges that reach the current row, each with the value of its first cell. */
  private final Map<CellRange, @Nullable SheetCell> open = new LinkedHashMap<>();

  MergedCells(List<CellRange> ranges) {
    below = new ArrayDeque<>(ranges);
  }

  SheetRow row(long line, List<@Nullable SheetCell> cells) {
    while (!below.isEmpty() && below.element().top() <= line) {
      CellRange range = below.remove();
      open.put(range, range.top() == line ? get(cells, range.left()) : null);
    }
    open.keySet().removeIf(range -> range.bottom() < line);
    open.forEach(
        (range, value) -> {
          if (value != null && get(cells, range.left()) == null) {
            put(cells, range.left(), value);
          }
        });
    return new SheetRow(line, cells, List.copyOf(open.keySet()));
  }

  static void put(List<@Nullable SheetCell> cells, int column, SheetCell cell) {
    while (cells.size() <= column) {
      cells.add(null);
    }
    cells.set(column, cell);
  }

  private static @Nullable SheetCell get(List<@Nullable SheetCell> cells, int column) {
    return column < cells.size() ? cells.get(column) : null;
  }
}
