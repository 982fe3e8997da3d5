package dev.layover.contract;

import dev.layover.testing.Engine;
import dev.layover.testing.Extended;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = "LAYOVER_TEST_MYSQL_URL", matches = ".+")
@Extended
class MySqlTest implements DatabaseSourceContract, DestinationContract, MySqlFamilyContract {
  @Override
  public Engine engine() {
    return Engine.MYSQL;
  }
}
