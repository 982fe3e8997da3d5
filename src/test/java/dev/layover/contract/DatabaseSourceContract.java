package dev.layover.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.Rows;
import dev.layover.testing.TestProject;
import java.util.List;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a source does that has types of its own. */
interface DatabaseSourceContract extends SourceContract, OnEngine {
  @Override
  default String sourceWith(String columns, Rows rows) {
    return engine().make("create table t (" + columns + ");" + rows.inserts("t")).url();
  }

  @Override
  default boolean isDatabase() {
    return true;
  }

  @Override
  default boolean isDestinationToo() {
    return engine() != Engine.H2;
  }

  /** Fault 18. */
  @Test
  default void anUnderscoreInATableNameIsNoWildcard() {
    Database source = engine().make("create table job_log (a int); create table job1log (b int)");

    TestProject project =
        TestProject.reading(source.url(), "job_log: {}\n  job1log: {}").backedUp();

    assertThat(
            project
                .staging()
                .rows(
                    "select table_name, column_name from information_schema.columns where table_schema = 'stage' and length(column_name) = 1"))
        .containsExactlyInAnyOrder("job_log|a", "job1log|b");
  }

  @Test
  default void keysAndReferencesAreFoundAndMadeAgain() {
    Database source =
        engine()
            .make(
                """
            create table office (a int, b int, primary key (a, b)); create table person (id int primary key, boss int references person, a int, b int, foreign key (a, b) references office (a, b));
            insert into office values (7, 11); insert into person values (5, null, 7, 11); insert into person values (3, 5, null, null)""");
    Database destination = Database.postgres("");

    TestProject.init(source, destination).backedUp().ok("restore", "--create-tables");

    assertThat(destination.rows("select * from person order by id"))
        .containsExactly("3|5|∅|∅", "5|∅|7|11");
    assertThat(
            destination.rows(
                "select pg_get_constraintdef(oid) from pg_constraint where conrelid = 'person'::regclass and contype in ('p', 'f')"))
        .containsExactlyInAnyOrder(
            "PRIMARY KEY (id)",
            "FOREIGN KEY (boss) REFERENCES person(id)",
            "FOREIGN KEY (a, b) REFERENCES office(a, b)");
  }

  @Test
  default void aQueryCannotWrite() {
    Database source = engine().make("create table t (n int); insert into t values (1)");

    for (String query : List.of("delete from t", "select 1 as n; delete from t")) {
      TestProject.reading(source.url(), "q: {from: {query: '" + query + "'}}")
          .run("backup")
          .refused("\"q\" cannot be read");
    }

    assertThat(source.number("select count(*) from t")).isEqualTo(1);
  }

  /**
   * Each zone has a seed of its own, and 02:30 on the days among the values is skipped in one of
   * them.
   */
  @ParameterizedTest
  @ValueSource(strings = {"Europe/Berlin", "America/St_Johns", "Pacific/Kiritimati"})
  default void randomValuesOfEveryTypeComeBackAsTheyWere(String zone) {
    RandomTable table = new RandomTable(engine(), zone.hashCode());
    Database source = table.filled();
    Database destination = table.emptyTwin();
    TimeZone usual = TimeZone.getDefault();
    try {
      TimeZone.setDefault(TimeZone.getTimeZone(zone));
      TestProject.init(source, destination).set("chunk_rows: 7").backedUp().ok("restore");
    } finally {
      TimeZone.setDefault(usual);
    }

    table.assertSame(source, destination);
  }
}
