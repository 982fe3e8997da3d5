package dev.layover.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Promise 3: a value arrives as it was, or its row fails with the reason. */
interface TypesContract extends OnEngine {

  /** Faults 5 and 11, in a process whose zone and locale are its own from the start. */
  @Test
  default void aTimeInASpringGapAndTextsLikeNullAreUnchangedUnderAnyZoneAndLocale() {
    String schema = "create table t (id serial primary key, at timestamp, n numeric(6,1), v text);";
    Database source =
        Database.postgres(
            schema
                + "insert into t (at, n, v) select '2025-03-30 02:30:00.123456', 1234.5, unnest(array[null, '', ' ', 'NULL', '\\N', '\\.', 'a\tb\rc\nd', 'é😀''\"?{x}\b\013'])");
    Database destination = engine().make(schema);

    TestProject.init(source, destination)
        .spawn(
            List.of("-Duser.timezone=Europe/Berlin", "-Duser.language=tr", "-Duser.country=TR"),
            "delta")
        .finish()
        .expect(0);

    assertThat(destination.rows("select at, n, v from t order by id"))
        .doesNotHaveDuplicates()
        .isEqualTo(source.rows("select at, n, v from t order by id"));
  }

  /** Fault 14. SQLite enforces neither size, and so keeps both values. */
  @Test
  default void nothingIsRoundedOrCut() {
    Database destination =
        engine().make("create table t (id serial primary key, n numeric(5,2), v varchar(10))");
    TestProject project =
        TestProject.init(
                Database.postgres(
                    "create table t (id int primary key, n numeric, v text); insert into t values (1, 12.345, 'a'), (2, 1.25, 'abcdefghijkl'), (3, 1.25, 'abcdefghij  '), (4, 12.340, 'fits')"),
                destination)
            .backedUp();

    project.run("check").expect(engine() == Engine.SQLITE ? 0 : 1);
    project.run("restore").expect(engine() == Engine.SQLITE ? 0 : 1);
    project.ok("verify");

    assertThat(destination.rows("select n, v from t order by id"))
        .isEqualTo(
            engine() == Engine.SQLITE
                ? List.of("12.345|a", "1.25|abcdefghijkl", "1.25|abcdefghij  ", "12.34|fits")
                : List.of("12.34|fits"));
  }

  /** Fault 8. */
  @Test
  default void infinityAndNanReachPostgresAndFailElsewhere() {
    String schema =
        "create table t (id serial primary key, f double precision, n numeric(9,2), d timestamp);";
    Database source =
        Database.postgres(
            schema
                + "insert into t (f, n, d) values ('NaN', 1, null), ('-Infinity', 1, null), (1, 'NaN', null), (1, 1, 'infinity'), (0.1, 1, null)");
    Database destination = engine().make(schema);
    TestProject project = TestProject.init(source, destination).backedUp();

    project.run("check").expect(engine() == Engine.POSTGRESQL ? 0 : 1);
    project.run("restore").expect(engine() == Engine.POSTGRESQL ? 0 : 1);
    project.ok("verify");

    if (engine() == Engine.POSTGRESQL) {
      assertThat(destination.rows("select * from t order by id"))
          .isEqualTo(source.rows("select * from t order by id"));
      assertThat(
              project
                  .ok("sql", "--json", "select f, result_raw_content from t order by id")
                  .json()
                  .at("/0/result_raw_content/f")
                  .asText())
          .isEqualTo("NaN");
    } else {
      assertThat(destination.rows("select f from t")).containsExactly("0.1");
      assertThat(
              project
                  .staging()
                  .rows(
                      "select left(status_subject, 2) from t where result_id is null order by id"))
          .containsExactly("f:", "f:", "n:", "d:");
    }
  }

  /** Fault 1. */
  @Test
  default void byteZeroArrivesWhereItCanAndElsewhereFailsItsRow() {
    Database destination = engine().make("create table t (id serial primary key, v text)");
    TestProject project =
        TestProject.ofFiles(destination, "t.csv", "id,v\n1,é\n2,a\0b\n3,c\n")
            .set("chunk_rows: 1")
            .backedUp();

    project.run("restore", "--threads", "1").expect(engine() == Engine.POSTGRESQL ? 1 : 0);

    assertThat(destination.rows("select v from t order by id"))
        .isEqualTo(engine() == Engine.POSTGRESQL ? List.of("é", "c") : List.of("é", "a\0b", "c"));
    assertThat(project.staging().one("select status_subject from t where id = '2'"))
        .startsWith(engine() == Engine.POSTGRESQL ? "v: the value holds byte 0" : "∅");
  }

  @Test
  default void aFilesTextsBecomeTheColumnsTypes() {
    Database destination =
        engine()
            .make(
                "create table t (id serial primary key, n numeric(9,2), d date, paid "
                    + (engine() == Engine.SQLSERVER ? "bit" : "boolean")
                    + ")");

    TestProject.ofFiles(destination, "t.csv", "ID;N;D;Paid\n1;1.234,56;31.12.2024;Yes\n2; ;;no\n")
        .backedUp()
        .ok("restore");

    assertThat(
            destination.rows(
                "select n, d, cast(paid as "
                    + (engine() == Engine.MARIADB || engine() == Engine.MYSQL ? "signed" : "int")
                    + ") from t order by id"))
        .containsExactly("1234.56|2024-12-31|1", "∅|∅|0");
  }

  /** What goes there into tables of Layover's making comes back the same. */
  @Test
  default void createdTablesHoldTheValuesAndEnforceTheReferences() {
    String schema =
        "create table a (code varchar(8) primary key, n numeric(12,4), big bigint, at timestamp, d date, ok boolean, b bytea, v text); create table b (id int primary key, code varchar(8) references a, up int references b);";
    Database source =
        Database.postgres(
            schema
                + "insert into a values ('x', 1.2345, 9007199254740993, '2025-03-30 02:30:00.123456', '1582-10-10', true, '\\x00ff', '漢😀'), ('X', null, null, null, null, false, null, ''); insert into b values (40, 'X', 7), (7, 'x', 40)");
    Database middle = engine().make("");
    Database back = Database.postgres(schema);
    TestProject project = TestProject.init(source, middle).backedUp();
    project.run("restore").refused("--create-tables");
    assertThat(project.ok("restore", "--create-tables", "--dry-run").out())
        .contains("Tables to create: a, b");

    project.ok("restore", "--create-tables");

    TestProject.init(middle, back).backedUp().ok("restore");
    for (String table : List.of("a", "b")) {
      assertThat(back.rows("select * from " + table))
          .containsExactlyInAnyOrderElementsOf(source.rows("select * from " + table));
    }
    assertThat(TestProject.init(middle, Database.postgres("")).read("layover.yml"))
        .contains("key: [code]", "code: a", "up: b");
    assertThat(project.ok("restore", "--create-tables").out()).contains("nothing to send");
  }
}
