package dev.layover.contract;

import dev.layover.testing.Engine;

class MariaDbTest implements DatabaseSourceContract, DestinationContract, MySqlFamilyContract {
  @Override
  public Engine engine() {
    return Engine.MARIADB;
  }
}
