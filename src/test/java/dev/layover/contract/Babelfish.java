package dev.layover.contract;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.layover.testing.Engine;

/** Babelfish for PostgreSQL, which can stand in for SQL Server in most tests. */
final class Babelfish {
  private Babelfish() {}

  /** Skips the test if that is what the server is. */
  static void skip(String gap) {
    assumeFalse(
        Engine.SQLSERVER.make("").one("select @@version").startsWith("Babelfish"),
        "Babelfish " + gap);
  }
}
