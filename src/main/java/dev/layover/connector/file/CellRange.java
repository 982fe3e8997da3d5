package dev.layover.connector.file;

/** A block of cells, such as B2:C4. Rows are counted from 1 and columns from 0. */
record CellRange(long top, int left, long bottom, int right) {
  private static final int MAX_COLUMNS = 16_384;

  static CellRange of(String reference) {
    String first = reference.replaceFirst(":.*", "");
    String last = reference.replaceFirst(".*:", "");
    return new CellRange(row(first), column(first), row(last), column(last));
  }

  /** Returns the column of an address such as B2. */
  static int column(String address) {
    int column = 0;
    for (int i = 0; i < address.length() && column <= MAX_COLUMNS; i++) {
      char letter = Character.toUpperCase(address.charAt(i));
      column = letter >= 'A' && letter <= 'Z' ? column * 26 + letter - 'A' + 1 : column;
    }
    if (column == 0 || column > MAX_COLUMNS) {
      throw new NumberFormatException("No such cell");
    }
    return column - 1;
  }

  static long row(String address) {
    return Long.parseLong(address.replaceAll("\\D", ""));
  }

  boolean contains(long row, int column) {
    return top <= row && row <= bottom && left <= column && column <= right;
  }
}
