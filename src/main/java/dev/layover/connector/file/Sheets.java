package dev.layover.connector.file;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

/** Reads the cells of one kind of workbook. */
interface Sheets {
  /** Returns the names of the sheets that are not empty. */
  List<String> names(Path file) throws IOException;

  /** Returns a sheet's merged ranges, sorted from the top down. */
  List<CellRange> merged(Path file, String sheet) throws IOException;

  /** Passes on the rows that are not empty. Returns whether it reached the end. */
  boolean scan(
      Path file, String sheet, List<CellRange> merged, Predicate<? super SheetRow> receiver)
      throws IOException;
}
