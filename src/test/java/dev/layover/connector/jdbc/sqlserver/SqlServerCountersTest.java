package dev.layover.connector.jdbc.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import org.junit.jupiter.api.Test;

/** The statements only: no server is needed. */
class SqlServerCountersTest {
  @Test
  void anIdentityIsReseededOnlyForwards() {
    assertThat(SqlServerCounters.reseed("[dbo].[é'clock]", BigInteger.valueOf(70), BigInteger.TEN))
        .contains(
            "if @last < 70 begin",
            "dbcc checkident (N'[dbo].[é''clock]', reseed, 70)",
            "reseed, 80)");
    assertThat(SqlServerCounters.reseed("[t]", BigInteger.valueOf(-70), BigInteger.valueOf(-1)))
        .contains("if @last > -70 begin", "reseed, -71)");
  }

  @Test
  void aSequenceGivesUpItsValuesAndIsNotRestarted() {
    assertThat(SqlServerCounters.takeRange("[dbo].[s]", BigInteger.valueOf(70)))
        .contains(
            "(70 - cast(current_value",
            "if @size > 0 exec sys.sp_sequence_get_range '[dbo].[s]', @size")
        .doesNotContain("restart");
  }
}
