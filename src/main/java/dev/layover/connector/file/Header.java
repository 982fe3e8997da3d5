package dev.layover.connector.file;

import dev.layover.connector.file.format.FileFormatException;
import dev.layover.spi.FileOptions;
import dev.layover.text.Messages;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The header of a CSV file or a sheet, and the rules for finding it.
 *
 * @param row the names, at the header's last line. With no header, it has line 0 and no cells
 * @param written the header's rows as they are in the file
 * @param below the first non-empty rows after the header
 * @param notes for the user: what was guessed in finding the header, and later what reading leaves
 *     out
 */
record Header(GridRow row, List<GridRow> written, List<GridRow> below, Set<String> notes) {
  private static final int SAMPLE_ROWS = 100;
  private static final int SAMPLE_CHARACTERS = 1 << 20;
  private static final int MAX_TITLES = 20;

  /** Passes on the rows of a file until the receiver returns false. */
  interface Grid {
    void scan(Predicate<GridRow> receiver) throws IOException;
  }

  /**
   * Finds the header at the line that the project states, or else at the first line that is not a
   * title.
   */
  static Header find(Grid grid, FileOptions options) throws IOException {
    Integer stated = options.headerLine();
    List<GridRow> sample = new ArrayList<>();
    long[] characters = {0};
    grid.scan(
        row -> {
          if (row.end() > 0 && (stated == null || row.line >= stated)) {
            sample.add(row);
            characters[0] += row.characters();
          }
          return sample.size() < SAMPLE_ROWS && characters[0] < SAMPLE_CHARACTERS;
        });
    if (sample.isEmpty() && stated == null) {
      throw new FileFormatException(
          "is empty: it has not even a header.\nExport it again, or take its table out of layover.yml.");
    }
    if (stated != null && stated == 0) {
      return new Header(new GridRow(0, new String[0]), List.of(), sample, new LinkedHashSet<>());
    }
    if (stated != null && (sample.isEmpty() || sample.get(0).line != stated)) {
      throw new FileFormatException(
          "has no header on line " + stated + ".\nCorrect the table's \"header_line:\".");
    }
    int at = stated == null ? afterTitles(sample) : 0;
    GridRow header = sample.get(at);
    Set<String> notes = new LinkedHashSet<>();
    if (stated == null) {
      requireCertain(sample.subList(at, sample.size()));
      if (at > 0 || mayBeTitle(sample) || !header.looksLikeNames()) {
        notes.add(
            "line "
                + header.line
                + " is taken for the header"
                + (at == 0 ? "" : ", and what stands above it for a title")
                + ". If that is wrong, set \"header_line:\".");
      }
    }
    List<GridRow> rest = sample.subList(at, sample.size());
    int rows =
        options.headerRows() != null
            ? Math.min(options.headerRows(), rest.size())
            : HeaderRows.count(rest);
    GridRow names = HeaderRows.join(rest.subList(0, rows));
    if (rows > 1 && options.headerRows() == null) {
      notes.add(
          "lines "
              + header.line
              + " to "
              + names.line
              + " are taken for the header, as cells are merged across them. If that is wrong, set \"header_rows:\".");
    }
    return new Header(names, rest.subList(0, rows), rest.subList(rows, rest.size()), notes);
  }

  /**
   * Returns whether a row repeats the header, as in concatenated exports, and adds a note if so.
   */
  boolean isRepeatedBy(GridRow other) {
    boolean same = false;
    for (GridRow candidate : written) {
      same |= candidate.cells.length > 1 && Arrays.equals(candidate.cells, other.cells);
    }
    if (same && notes.size() < MAX_TITLES) {
      notes.add("line " + other.line + " repeats the header, and is left out.");
    }
    return same;
  }

  String name(int column) {
    return row.isFilled(column)
        ? String.valueOf(row.cell(column)).strip()
        : "column_" + (column + 1);
  }

  /** Returns the columns from the first to the last that has a name or is in {@code used}. */
  int[] columns(BitSet used) {
    BitSet kept = (BitSet) used.clone();
    IntStream.range(0, row.cells.length).filter(row::isFilled).forEach(kept::set);
    return IntStream.range(Math.max(0, kept.nextSetBit(0)), kept.length()).toArray();
  }

  @Nullable String firstValue(int column) {
    return below.stream()
        .filter(candidate -> candidate.isFilled(column))
        .findFirst()
        .map(candidate -> candidate.cell(column))
        .orElse(null);
  }

  Map<String, String> settings() {
    long line = written.isEmpty() ? 0 : written.get(0).line;
    return line > 1 ? Map.of("header_line", Long.toString(line)) : Map.of();
  }

  private static int afterTitles(List<GridRow> sample) {
    long widest = sample.stream().mapToLong(GridRow::filled).max().orElse(0);
    int at = 0;
    for (int next = 1; next < Math.min(sample.size(), MAX_TITLES); next++) {
      GridRow upper = sample.get(at);
      GridRow lower = sample.get(next);
      if (lower.filled() > upper.filled()) {
        boolean title =
            (upper.filled() == 1 && lower.filled() > 2)
                || (lower.looksLikeNames()
                    && (2 * upper.filled() <= lower.filled() || !upper.looksLikeNames()))
                || (upper.filled() == 1
                    && upper.isFilled(0)
                    && upper.cells.length > 1
                    && lower.line > upper.line + 1);
        if (title) {
          at = next;
        } else if (lower.filled() == widest) {
          break;
        }
      }
    }
    return at;
  }

  /**
   * Returns whether a one-column file may start with a title, which only an empty line after it
   * suggests. The line is still taken for the header, so no record is lost.
   */
  private static boolean mayBeTitle(List<GridRow> sample) {
    return sample.size() > 1
        && sample.get(1).line > sample.get(0).line + 1
        && sample.stream().allMatch(row -> row.filled() == 1);
  }

  /**
   * Refuses a first row that starts like a record, or that may belong to a block above the true
   * header.
   */
  private static void requireCertain(List<GridRow> rows) {
    GridRow first = rows.get(0);
    if (!new GridRow(0, new String[] {first.cell(0)}).looksLikeNames()) {
      throw new FileFormatException(
          "starts line "
              + first.line
              + " with \""
              + Messages.brief(String.valueOf(first.cell(0)), 40)
              + "\", which looks like no column's name.\nGive the table \"header_line: none\" if it has no header, or else the number of that line.");
    }
    int names = (int) rows.stream().takeWhile(GridRow::looksLikeNames).count();
    if (names > 1 && names < Math.min(rows.size(), 8)) {
      GridRow last = rows.get(names - 1);
      if (last.line > rows.get(names - 2).line + 1
          && last.filled() >= first.filled()
          && last.filled() > 1
          && rows.stream().skip(names).noneMatch(GridRow::looksLikeNames)) {
        throw new FileFormatException(
            "may have its header on line "
                + first.line
                + " or on line "
                + last.line
                + ".\nSay which with the table's \"header_line:\".");
      }
    }
  }
}
