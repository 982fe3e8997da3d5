package dev.layover.contract;

import dev.layover.testing.Engine;

class PostgresTest implements DatabaseSourceContract, DestinationContract {
  @Override
  public Engine engine() {
    return Engine.POSTGRESQL;
  }
}
