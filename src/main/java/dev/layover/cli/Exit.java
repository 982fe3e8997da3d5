package dev.layover.cli;

/** Exit statuses. */
final class Exit {
  static final int DONE = 0;
  static final int ROWS_IN_TROUBLE = 1;
  static final int REFUSED = 2;
  static final int STOPPED = 3;

  private Exit() {}
}
