package dev.layover.connector.jdbc.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import org.junit.jupiter.api.Test;

/** The statements only: no server is needed. */
class SqlServerCountersTest {
  @Test
  void anIdentityIsReseededOnlyForwards() {
    assertThat(SqlServerCounters.reseed("[dbo].[o'clock]", BigInteger.valueOf(70)))
        .contains(
            "@past decimal(38) = 70",
            "if (@past - @last) * sign(@step) > 0 begin",
            "dbcc checkident (N'[dbo].[o''clock]', reseed, @past)");
  }

  @Test
  void aSequenceGivesUpItsValuesAndIsNotRestarted() {
    assertThat(SqlServerCounters.takeRange("[dbo].[s]", BigInteger.valueOf(70)))
        .contains(
            "(70 - cast(current_value",
            "if @size > 0 exec sys.sp_sequence_get_range N'[dbo].[s]', @size")
        .doesNotContain("restart");
  }
}
