package dev.layover.contract;

import dev.layover.testing.Engine;

class SqliteTest implements DatabaseSourceContract, DestinationContract {
  @Override
  public Engine engine() {
    return Engine.SQLITE;
  }
}
