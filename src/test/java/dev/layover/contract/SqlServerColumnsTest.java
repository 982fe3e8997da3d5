package dev.layover.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.Extended;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The types and counters that are SQL Server's own. */
@EnabledIfEnvironmentVariable(named = "LAYOVER_TEST_SQLSERVER_URL", matches = ".+")
@Extended
class SqlServerColumnsTest {
  /** Fault 91. */
  @Test
  void checkFindsTheRowsThatRestoreFails() {
    Database destination =
        Engine.SQLSERVER.make(
            "create table t (id int primary key, tiny tinyint, at datetime, day smalldatetime, latin varchar(9), cash smallmoney, pair nvarchar(2))");
    TestProject project =
        TestProject.of(
                Database.postgres(
                    """
        create table t (id int primary key, tiny int, at timestamp, day date, latin text, cash int, pair text);
        insert into t values (1, 255, '1753-01-01', '2079-06-06', 'é€', 214748, '😀');
        insert into t (id, tiny) values (2, -5), (3, 256);
        insert into t (id, at) values (4, '1700-01-01');
        insert into t (id, day) values (5, '1899-12-31');
        insert into t (id, latin) values (6, '漢');
        insert into t (id, cash) values (7, 214749);
        insert into t (id, pair) values (8, 'a😀')"""),
                destination,
                "tables: {t: {}}")
            .backedUp();

    assertThat(project.run("check").expect(1).out())
        .contains(
            "range of tinyint",
            "range of datetime",
            "range of smalldatetime",
            "code page",
            "range of smallmoney",
            "more bytes");
    assertThat(project.staging().rows("select row_id from layover.finding order by 1"))
        .containsExactly("2", "3", "4", "5", "6", "7", "8");

    project.run("restore").expect(1);
    assertThat(destination.rows("select id, tiny, latin, pair from t"))
        .containsExactly("1|255|é€|😀");
  }

  /** Fault 90. */
  @Test
  void aVariantIsReadAndWrittenOnlyAsText() {
    Database server =
        Engine.SQLSERVER.make(
            """
        create table words (id int primary key, v sql_variant); insert into words values (1, cast('one' as nvarchar(9)));
        create table mixed (id int primary key, v sql_variant); insert into mixed values (1, cast(1 as int))""");

    TestProject.reading(server.url(), "mixed: {}")
        .run("backup")
        .refused("v is a sql_variant", "cast([v] as nvarchar(4000))");
    assertThat(
            TestProject.reading(
                    server.url(),
                    "words: {}\n  mixed: {from: {query: 'select cast([v] as nvarchar(4000)) as v from mixed'}}")
                .backedUp()
                .staging()
                .rows("select v from words union all select v from mixed"))
        .containsExactly("one", "1");
    TestProject.of(
            Database.postgres(
                "create table words (id int primary key, v int); insert into words values (2, 2)"),
            server,
            "tables: {words: {}}")
        .backedUp()
        .run("restore")
        .refused("v is a sql_variant", "omit:");
  }

  /** Fault 68. The only row fails, so nothing but the move can have brought the identity there. */
  @ParameterizedTest
  @CsvSource({
    "'', 41",
    "insert into t (n) values (1), 41",
    "'dbcc checkident (t, reseed, 90); insert into t (n) values (1)', 91"
  })
  void anIdentityMovesPastTheKeptKeysAndNeverBack(String before, int next) {
    Database destination =
        Engine.SQLSERVER.make("create table t (id serial primary key, n tinyint); " + before);

    TestProject.of(
            Database.postgres(
                "create table t (id int primary key, n int); insert into t values (40, -1)"),
            destination,
            "tables: {t: {ids: keep}}")
        .backedUp()
        .run("restore")
        .expect(1);

    assertThat(
            destination.run("insert into t (n) values (7)").number("select id from t where n = 7"))
        .isEqualTo(next);
  }

  @Test
  void aKeyFromADefaultIsPairedWithItsRow() {
    Database destination =
        Engine.SQLSERVER.make(
            "create table t (id uniqueidentifier primary key default newid(), n int)");
    TestProject project =
        TestProject.of(
                Database.postgres(
                    "create table t (id int primary key, n int); insert into t values (1, 1), (2, 2)"),
                destination,
                "tables: {t: {}}")
            .backedUp();

    project.ok("restore");

    assertThat(project.staging().rows("select upper(result_id), n from t order by n"))
        .isEqualTo(destination.rows("select id, n from t order by n"));
  }

  @Test
  void aDayThatTheJulianCalendarLacksIsReadAsItIsOrRefused() {
    Database source =
        Engine.SQLSERVER
            .make("")
            .run(
                "create table t (id int primary key, at datetimeoffset); insert into t values (1, '1582-10-10 00:00 +05:45'), (2, '1500-03-01 01:00 +05:45'), (3, '0001-01-01 00:00 +00:00')");

    assertThat(
            TestProject.reading(
                    source.url(),
                    "t: {}\n  q: {from: {query: 'select at from t where id = 3 order by id'}}")
                .backedUp()
                .staging()
                .rows("select at from t union all select at from q"))
        .containsExactly(
            "1582-10-10 00:00:00+05:45",
            "1500-03-01 01:00:00+05:45",
            "0001-01-01 00:00:00+00:00",
            "0001-01-01 00:00:00+00:00");
    assertThat(
            TestProject.reading(source.url(), "q: {from: {query: 'select at from t where id = 1'}}")
                .run("backup")
                .err())
        .contains("convert(varchar(40), [at], 121)");
  }
}
