package dev.layover.connector;

import java.util.List;

/** A condition on a source's rows that means the same to every connector. */
public sealed interface Filter {

  /** Parts between {@code and}, or between {@code or}. */
  record Join(String operator, List<Filter> parts) implements Filter {}

  /** The opposite; as in SQL, unknown stays unknown. */
  record Not(Filter part) implements Filter {}

  /** A field, then a comparison, {@code like}, {@code in} or {@code is null}, then its values. */
  record Test(String field, String operator, List<Value> values) implements Filter {}

  /** A comparison of two fields. */
  record Pair(String field, String operator, String other) implements Filter {}

  /**
   * A constant, spelt as {@link Kind} says; or a variable's name, which no connector is ever given.
   */
  record Value(String text, Kind kind, boolean isVariable) {
    public Value(String text, Kind kind) {
      this(text, kind, false);
    }

    public static Value variable(String name) {
      return new Value(name, Kind.OTHER, true);
    }
  }
}
