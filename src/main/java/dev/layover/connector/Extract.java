package dev.layover.connector;

import java.util.List;
import java.util.function.Consumer;

/**
 * The rows of one table or query, not yet read.
 *
 * @param estimatedRows a guess for the progress bar; 0 if there is none
 */
public record Extract(List<Column> columns, long estimatedRows, Rows rows) {

  /** Reads the rows. */
  public interface Rows {
    /**
     * Passes on every row, in the text format of COPY with its line end. A read never ends early in
     * silence: it throws an {@link UnavailableException}, or a {@code RefusedException} if trying
     * again will not help.
     */
    void read(Consumer<byte[]> receiver);
  }
}
