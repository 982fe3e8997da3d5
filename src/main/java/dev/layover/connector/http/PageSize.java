package dev.layover.connector.http;

/**
 * How many records to ask for: few at first, and then as many as fit the project's rows and bytes.
 * For one thread.
 */
public final class PageSize {
  private static final int FIRST = 20;
  private static final int FEW = 500;

  private final int most;
  private final long bytes;
  private int ceiling;
  private int rows;

  /** For a lookup, whose few records should take one call. */
  public static PageSize few() {
    PageSize size = new PageSize(FEW, 2_000_000);
    size.rows = FEW;

    return size;
  }

  public PageSize(int most, long bytes) {
    this.most = most;
    this.bytes = bytes;
    ceiling = most;
    rows = Math.min(most, FIRST);
  }

  public int rows() {
    return rows;
  }

  /** After a page of so many records and bytes. */
  public void fit(int records, int size) {
    ceiling = Math.min(most, ceiling + 1 + ceiling / 20);
    long fitting = records == 0 ? ceiling : bytes * records / Math.max(1, size);
    rows = (int) Math.max(1, Math.min(Math.min(ceiling, 10L * rows), fitting));
  }

  /** After a page that was too much. Returns false if none can be smaller. */
  public boolean shrink() {
    boolean could = rows > 1;
    rows = Math.max(1, rows / 4);
    ceiling = rows;
    return could;
  }
}
