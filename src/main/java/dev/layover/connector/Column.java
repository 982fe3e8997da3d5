package dev.layover.connector;

/**
 * A column of a source or a destination.
 *
 * @param caseBlind whether its system takes values that differ only in case for equal
 */
public record Column(
    String name, ColumnType type, boolean nullable, Filled filled, boolean caseBlind) {

  /** What fills the column when an insert leaves it out. */
  public enum Filled {
    NEVER,
    BY_DEFAULT,
    /** With a new value for each row, from a sequence or the like. */
    BY_GENERATOR,
    /** Always: nobody may set it. */
    COMPUTED
  }

  public Column withType(ColumnType newType) {
    return new Column(name, newType, nullable, filled, caseBlind);
  }
}
