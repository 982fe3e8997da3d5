package dev.layover.connector;

import org.jspecify.annotations.Nullable;

/**
 * Which rows of a table to read, and how.
 *
 * @param limit the most rows to give, or {@link #ALL}
 * @param pageRows the most rows to ask a database for at once
 * @param pageBytes about the most bytes
 */
public record Request(
    @Nullable Filter filter, long limit, int pageRows, long pageBytes, FileOptions file) {
  public static final long ALL = Long.MAX_VALUE;

  /** Every row of a file. */
  public static Request whole(FileOptions file) {
    return new Request(null, ALL, 1, 1, file);
  }
}
