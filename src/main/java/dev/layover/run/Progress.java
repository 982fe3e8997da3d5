package dev.layover.run;

/** Tells the user what is happening. Safe for any thread. */
public interface Progress {
  /** One line that stands by itself. */
  void note(String line);

  /** Starts counting rows; {@code total} may be an estimate, or 0 where there is none. */
  Meter meter(String name, long total);

  /** The count of one piece of work. */
  interface Meter extends AutoCloseable {
    void advance(long rows);

    @Override
    void close();
  }
}
