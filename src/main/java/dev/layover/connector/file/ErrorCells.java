package dev.layover.connector.file;

import dev.layover.connector.file.format.FileFormatException;
import dev.layover.spi.FileOptions;
import dev.layover.text.Messages;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts and reports the cells of a table that show a spreadsheet error, such as #N/A. */
final class ErrorCells {
  private static final Set<String> ERRORS =
      Set.of(
          "#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!");
  private static final int MAX_NAMED = 5;
  private static final String CHOICES =
      "\"error_cells: empty\" to stage them as null, or \"error_cells: text\" to stage what they show.";

  private final FileOptions.@Nullable Errors setting;
  private final List<String> named = new ArrayList<>();
  private final Map<Integer, Long> byColumn = new TreeMap<>();
  private long total;

  ErrorCells(FileOptions.@Nullable Errors setting) {
    this.setting = setting;
  }

  /** Returns whether a text is a spreadsheet error as it is saved in a CSV file. */
  static boolean isError(String text) {
    return text.startsWith("#") && ERRORS.contains(text);
  }

  void add(String error, int column, String place) {
    byColumn.merge(column, 1L, Long::sum);
    if (total++ < MAX_NAMED) {
      named.add(error + " " + place);
    }
  }

  /** Returns how many error cells are read as null, by column name. */
  Map<String, Long> emptied(Header header) {
    Map<String, Long> counts = new LinkedHashMap<>();
    if (setting == FileOptions.Errors.EMPTY) {
      byColumn.forEach((column, cells) -> counts.merge(header.name(column), cells, Long::sum));
    }
    return counts;
  }

  Optional<String> note() {
    return total == 0 || setting == FileOptions.Errors.TEXT
        ? Optional.empty()
        : Optional.of(
            "it has "
                + listed()
                + (setting == null ? ". Give the table " + CHOICES : ". They are staged as null."));
  }

  /** Refuses the table if it has error cells and no {@code error_cells:} key. */
  void requireSettled() {
    if (total > 0 && setting == null) {
      throw new FileFormatException(
          "has " + listed() + ".\nCorrect those cells, or give the table " + CHOICES);
    }
  }

  private String listed() {
    return "errors in place of values: "
        + String.join(", ", named)
        + (total > MAX_NAMED ? " and " + Messages.number(total - MAX_NAMED) + " more" : "");
  }
}
