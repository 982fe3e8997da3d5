package dev.layover.connector.file.format;

/**
 * Thrown when a file's contents are wrong. The message is shown after the file's name, and gives
 * the next step.
 */
public final class FileFormatException extends RuntimeException {
  public static final String WRONG_ENCODING =
      "has bytes that are not text in the encoding that it is read in, which is UTF-8 unless a byte-order mark or \"encoding:\" names another.\nGive the table or its connection the key \"encoding:\": windows-1252 for what Excel saves as CSV in Western Europe and America, utf-16le for what Windows calls Unicode.";

  private static final long serialVersionUID = 1;

  public FileFormatException(String message) {
    super(message);
  }

  public FileFormatException(String message, Throwable cause) {
    super(message, cause);
  }
}
