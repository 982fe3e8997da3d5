package dev.layover.contract;

import dev.layover.testing.Engine;
import dev.layover.testing.Extended;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = "LAYOVER_TEST_SQLSERVER_URL", matches = ".+")
@Extended
class SqlServerTest implements DatabaseSourceContract, DestinationContract {
  @Override
  public Engine engine() {
    return Engine.SQLSERVER;
  }
}
