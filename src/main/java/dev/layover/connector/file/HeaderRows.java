package dev.layover.connector.file;

import static java.util.stream.Collectors.joining;

import dev.layover.connector.file.format.FileFormatException;
import dev.layover.text.Messages;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Detects and joins a header of several rows, such as "Billing" above "city" and "zip". */
final class HeaderRows {
  private static final int MAX_DETECTED_ROWS = 3;
  private static final Pattern PLACEHOLDER =
      Pattern.compile("(?i)\\W*(null|none|nan|n/?a|n|tb[acd]|unknown)\\W*|#.*|[\\s?.*\\p{Pd}]*");

  private HeaderRows() {}

  /**
   * Returns how many of the first rows belong to the header. Only merged cells prove that there are
   * several. If there are other signs of that, the file is refused until the project sets {@code
   * header_rows:}.
   */
  static int count(List<GridRow> rows) {
    if (rows.size() < 2 || rows.get(1).line > rows.get(0).line + 1) {
      return 1;
    }
    GridRow upper = rows.get(0);
    GridRow lower = rows.get(1);
    int merged = 1 + (int) rows.stream().skip(1).takeWhile(GridRow::isMergedWithAbove).count();
    boolean grouped = columns(lower).anyMatch(i -> upper.isMergedWithLeft(i) && lower.isFilled(i));
    if (merged > 1 && merged <= MAX_DETECTED_ROWS && (grouped || lower.looksLikeNames())) {
      return merged;
    }
    int first = columns(upper).filter(upper::isFilled).findFirst().orElse(0);
    if (merged > 1
        || (grouped && !lower.isFilled(first))
        || (lower.looksLikeNames()
            && (grouped || mayContinue(upper, lower, rows.subList(2, rows.size()))))) {
      throw new FileFormatException(
          "may have a header of two rows: line "
              + lower.line
              + " has \""
              + Messages.brief(
                  columns(lower)
                      .filter(lower::isFilled)
                      .mapToObj(lower::cell)
                      .collect(joining(" | ")),
                  60)
              + "\".\nGive the table \"header_rows: 2\" if those are names of columns, or \"header_rows: 1\" if they are a record.");
    }
    return 1;
  }

  /**
   * Joins header rows into one, with the last row's line number. Each column's names are joined
   * from the top down.
   */
  static GridRow join(List<GridRow> rows) {
    GridRow last = rows.get(rows.size() - 1);
    if (rows.size() == 1) {
      return last;
    }
    String[] names = new String[rows.stream().mapToInt(row -> row.cells.length).max().orElse(0)];
    for (int i = 0; i < names.length; i++) {
      Set<String> parts = new LinkedHashSet<>();
      for (GridRow row : rows) {
        int from = last.isFilled(i) ? groupStart(row, i, names.length) : i;
        if (row.isFilled(from)) {
          parts.add(String.valueOf(row.cell(from)).strip());
        }
      }
      names[i] = String.join(" ", parts);
    }
    return new GridRow(last.line, names);
  }

  /**
   * Returns the column where the name above this one starts. A name spans its merged cells or, in a
   * row without merges, reaches to the next name.
   */
  private static int groupStart(GridRow row, int column, int width) {
    boolean merges = IntStream.range(0, width).anyMatch(row::isMergedWithLeft);
    int start = column;
    while (start > 0 && !row.isFilled(start) && (!merges || row.isMergedWithLeft(start))) {
      start--;
    }
    return start;
  }

  /**
   * Returns whether the lower row looks like more header: it subdivides a name above it, or has
   * words where the records have numbers.
   */
  private static boolean mayContinue(GridRow upper, GridRow lower, List<GridRow> records) {
    int first = columns(upper).filter(upper::isFilled).findFirst().orElse(0);
    long words =
        columns(lower)
            .filter(i -> lower.isFilled(i) && !PLACEHOLDER.matcher(lower.cell(i)).matches())
            .filter(
                i ->
                    records.stream().anyMatch(row -> row.isData(i))
                        && records.stream().allMatch(row -> row.isData(i) || !row.isFilled(i)))
            .mapToObj(lower::cell)
            .distinct()
            .count();
    boolean startsUnlikeRecords =
        Objects.equals(lower.cell(first), upper.cell(first))
            || (!lower.isFilled(first) && records.stream().allMatch(row -> row.isFilled(first)));
    IntPredicate divided =
        i ->
            i > first
                && lower.isFilled(i)
                && lower.isFilled(i - 1)
                && upper.isFilled(i - 1)
                && (!upper.isFilled(i) || Objects.equals(upper.cell(i), upper.cell(i - 1)));
    int signs =
        (int) Math.min(words, records.size() > 1 ? 2 : 1)
            + (startsUnlikeRecords ? 1 : 0)
            + (int) columns(lower).filter(divided).count();
    return signs > 1 && !Arrays.equals(upper.cells, lower.cells);
  }

  private static IntStream columns(GridRow row) {
    return IntStream.range(0, row.cells.length);
  }
}
