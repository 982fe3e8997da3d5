package dev.layover.connector;

import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * What a project says of a file. What is null is found by looking at the file.
 *
 * @param quote {@link #NO_QUOTE} if quotes are part of the values
 * @param headerLine 0 if there is no header
 * @param footerLines how many of the last lines that are not empty are no data
 * @param nullText a cell that stands for no value
 * @param decimalCommas whether the project says that some column has them
 */
public record FileOptions(
    Charset encoding,
    @Nullable Character separator,
    char quote,
    @Nullable Integer headerLine,
    @Nullable Integer footerLines,
    @Nullable String nullText,
    boolean decimalCommas) {
  /** Unicode promises that no text has it. */
  public static final char NO_QUOTE = '\uFFFF';

  public static FileOptions in(Charset encoding) {
    return new FileOptions(encoding, null, '"', null, null, null, false);
  }
}
