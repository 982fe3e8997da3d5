package dev.layover.contract;

import dev.layover.testing.Engine;
import dev.layover.testing.Extended;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = "LAYOVER_TEST_SQLSERVER_URL", matches = ".+")
@Extended
class SqlServerTest implements DatabaseSourceContract, DestinationContract {
  @Override
  public Engine engine() {
    return Engine.SQLSERVER;
  }

  @Test
  @Override
  public void byteZeroArrivesWhereItCanAndElsewhereFailsItsRow() {
    Babelfish.skip("keeps text as PostgreSQL does, without byte 0");
    DestinationContract.super.byteZeroArrivesWhereItCanAndElsewhereFailsItsRow();
  }

  @Test
  @Override
  public void createdTablesHoldTheValuesAndEnforceTheReferences() {
    Babelfish.skip("cannot check a foreign key between columns with a collation of their own");
    DestinationContract.super.createdTablesHoldTheValuesAndEnforceTheReferences();
  }
}
