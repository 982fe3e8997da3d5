package dev.layover.connector.file;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row of a sheet, whose cells have types. */
final class SheetRow extends GridRow {
  private final List<@Nullable SheetCell> values;
  private final boolean mergedWithAbove;
  private final List<CellRange> merged;

  /** Creates a row. {@code merged} has the merged ranges that reach into it. */
  SheetRow(long line, List<@Nullable SheetCell> values, List<CellRange> merged) {
    super(line, new String[values.size()]);
    this.values = values;
    this.merged = merged;
    mergedWithAbove = merged.stream().anyMatch(range -> range.top() < line);
    for (int i = 0; i < cells.length; i++) {
      SheetCell value = values.get(i);
      cells[i] = value == null ? null : value.text();
    }
  }

  @Nullable SheetCell value(int index) {
    return index < values.size() ? values.get(index) : null;
  }

  @Override
  boolean isMergedWithAbove() {
    return mergedWithAbove;
  }

  @Override
  boolean isMergedWithLeft(int index) {
    return merged.stream().anyMatch(range -> range.left() < index && index <= range.right());
  }
}
