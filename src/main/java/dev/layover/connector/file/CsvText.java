package dev.layover.connector.file;

import static java.util.Objects.requireNonNullElse;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import dev.layover.connector.file.format.FileFormat;
import dev.layover.connector.file.format.FileFormatException;
import dev.layover.spi.FileOptions;
import dev.layover.text.Messages;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Splits text into rows of cells. An empty cell is null unless it is in quotes.
 *
 * @param padded whether spaces may stand between a separator and a quote, which is slower to read
 * @param spaced whether a space that is not part of the value follows every separator
 */
record CsvText(
    char separator, char quote, FileOptions.Escape escape, boolean padded, boolean spaced) {

  /** A row that also records whether all its cells were quoted. */
  static final class Row extends GridRow {
    final boolean allQuoted;

    Row(long line, @Nullable String[] cells, boolean allQuoted) {
      super(line, cells);
      this.allQuoted = allQuoted;
    }
  }

  /** Passes on each row until the receiver returns false. Returns whether it reached the end. */
  boolean scan(Reader text, Predicate<? super Row> receiver) throws IOException {
    Cells cells = new Cells();
    try (CsvReader<Row> rows =
        CsvReader.builder()
            .fieldSeparator(separator)
            .quoteCharacter(quote)
            .commentCharacter('\uFFFE')
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
            .allowUnclosedQuote(false)
            .trimWhitespacesAroundQuotes(padded)
            .maxBufferSize(FileFormat.LONGEST_VALUE)
            .build(
                cells,
                escape == FileOptions.Escape.NONE ? text : cells.backslashEscapes.masked(text))) {
      Iterator<Row> iterator = rows.iterator();
      while (hasNext(iterator, cells)) {
        if (!receiver.test(iterator.next())) {
          return false;
        }
      }
      return true;
    }
  }

  private boolean hasNext(Iterator<Row> rows, Cells cells) {
    try {
      return rows.hasNext();
    } catch (CsvParseException e) {
      if (e.getCause() instanceof FileFormatException fault) {
        throw fault;
      }
      if (e.getCause() instanceof OutOfMemoryError error) {
        throw error;
      }
      boolean tooLong =
          String.valueOf(requireNonNullElse(e.getCause(), e).getMessage()).contains("buffer size");
      throw new FileFormatException(
          "line "
              + cells.line
              + (tooLong
                  ? " has a value of more than "
                      + Messages.number(FileFormat.LONGEST_VALUE)
                      + " characters, or a quote that is never closed."
                  : " has a quote that is never closed, or text after a closing quote.")
              + "\nCorrect the line: a quote within quotes is written twice. If quotes are part of the values, give the table \"quote: none\". "
              + BackslashEscapes.advice(separator),
          e);
    }
  }

  private final class Cells extends CsvCallbackHandler<Row> {
    private static final long LONGEST_ROW = 4L * FileFormat.LONGEST_VALUE;

    private final List<@Nullable String> values = new ArrayList<>();
    private final BackslashEscapes backslashEscapes =
        new BackslashEscapes(escape, separator, quote);
    private long line;
    private long characters;
    private boolean allQuoted;

    @Override
    protected void beginRecord(long startingLine) {
      line = startingLine;
      values.clear();
      characters = 0;
      allQuoted = true;
    }

    @Override
    protected void addField(char[] text, int offset, int length, boolean quoted) {
      characters += length;
      if (values.size() == FileFormat.MAX_CELLS || characters > LONGEST_ROW) {
        throw new FileFormatException(
            "line "
                + line
                + " has more than "
                + Messages.number(FileFormat.MAX_CELLS)
                + " cells or "
                + Messages.number(LONGEST_ROW)
                + " characters.\nCheck that it is a CSV file with line ends.");
      }
      allQuoted &= quoted;
      int skipped =
          spaced && !quoted && !values.isEmpty() && length > 0 && text[offset] == ' ' ? 1 : 0;
      // A tab-separated dump writes null as \N, so an empty cell there is an empty text.
      boolean isNull =
          length == skipped
              && !quoted
              && !(escape == FileOptions.Escape.BACKSLASH && separator == '\t');
      String cell = isNull ? null : new String(text, offset + skipped, length - skipped);
      values.add(
          cell == null || escape == FileOptions.Escape.NONE || cell.indexOf('\\') < 0
              ? cell
              : backslashEscapes.decode(cell, line));
    }

    @Override
    protected Row buildRecord() {
      return new Row(line, values.toArray(new String[0]), allQuoted);
    }

    @Override
    protected RecordType getRecordType() {
      return values.isEmpty() ? RecordType.EMPTY : RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
      return values.size();
    }

    @Override
    protected void setEmpty() {
      values.clear();
    }

    @Override
    protected void setComment(char[] text, int offset, int length) {
      addField(text, offset, length, false);
    }
  }
}
