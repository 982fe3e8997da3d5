package dev.layover.connector;

/** A difference between two texts that a column's collation overlooks. */
public enum Fold {
  CASE,
  ACCENTS,
  END_SPACES,
  /** In a file: spaces at either side, and ".0" after a whole number. */
  PADDING
}
