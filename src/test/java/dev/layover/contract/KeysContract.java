package dev.layover.contract;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.Practice;
import dev.layover.testing.Ran;
import dev.layover.testing.TestProject;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each row gets its own key, each child its own parent, and a bad row fails alone. */
interface KeysContract extends OnEngine {

  private static TestProject restored(Database source, Database destination) {
    TestProject project = TestProject.init(source, destination).backedUp();
    project.ok("restore");
    return project;
  }

  /** Fault 27. */
  @Test
  default void keptKeysArriveAndTheNextIsAboveThem() {
    Database destination = engine().make("create table t (id serial primary key, name text)");
    Database source =
        Database.sqlite(
            "create table t (id integer primary key, name); insert into t values (0, 'zero'), (40, 'forty')");

    TestProject.of(source, destination, "tables: {t: {ids: keep}}").backedUp().ok("restore");

    // SQL Server can move the identity of a table that never had a row only onto the next value,
    // which the first kept key then uses up.
    int next =
        engine() == Engine.SQLSERVER && destination.number("select ident_current('t')") == 41
            ? 42
            : 41;
    assertThat(
            destination
                .run("insert into t (name) values ('next')")
                .rows("select * from t order by id"))
        .containsExactly("0|zero", "40|forty", next + "|next");
  }

  @Test
  default void rowsThatNeedEachOthersNewKeysArriveTogetherOrAreRefused() {
    Database destination =
        engine().make("create table t (id serial primary key, buddy int not null references t)");
    TestProject project =
        TestProject.init(
                Database.sqlite(
                    "create table t (id integer primary key, buddy references t); insert into t values (7, 8), (8, 7)"),
                destination)
            .backedUp();

    Ran restore = project.run("restore");

    if (engine() == Engine.POSTGRESQL || engine() == Engine.SQLITE) {
      assertThat(destination.rows("select * from t order by id")).containsExactly("1|2", "2|1");
    } else {
      restore.refused("cycle of mandatory references", "Make one of those columns nullable");
    }
  }

  @Test
  default void compositeKeysThatWouldRunTogetherStayApart() {
    String schema =
        """
        create table numbers (a int, b int, name text, primary key (a, b));
        create table words (a text, b text, name text, primary key (a, b));
        create table children (id serial primary key, na int, nb int, wa text, wb text, foreign key (na, nb) references numbers (a, b), foreign key (wa, wb) references words (a, b));""";
    Database destination = engine().make(schema);

    TestProject project =
        restored(
            Database.postgres(
                schema
                    + """
        insert into numbers values (7, 11, 'first'), (71, 1, 'second'); insert into words values ('a,b', 'c', 'first'), ('a', 'b,c', 'second');
        insert into children values (8, 7, 11, 'a', 'b,c'), (9, 71, 1, 'a,b', 'c')"""),
            destination);

    assertThat(
            destination.rows(
                "select n.name, w.name from children join numbers n on n.a = na and n.b = nb join words w on w.a = wa and w.b = wb order by id"))
        .containsExactly("first|second", "second|first");
    assertThat(
            project
                .staging()
                .rows("select result_id from numbers union all select result_id from words"))
        .containsExactlyInAnyOrder("[7,11]", "[71,1]", "[\"a,b\",\"c\"]", "[\"a\",\"b,c\"]");
  }

  @Test
  default void identityAndComputedColumnsAreLeftToTheDestination() {
    String id =
        engine() == Engine.POSTGRESQL
            ? "id int generated always as identity primary key"
            : "id serial primary key";
    String twice =
        engine() == Engine.SQLSERVER
            ? "twice as (n * 2)"
            : "twice int generated always as (n * 2) stored";
    Database destination = engine().make("create table t (" + id + ", n int, " + twice + ")");

    TestProject project =
        restored(
            Database.postgres(
                "create table t (id int primary key, n int, twice int); insert into t values (70, 4, 999)"),
            destination);

    assertThat(destination.rows("select * from t")).containsExactly("1|4|8");
    assertThat(project.staging().one("select result_raw_content ->> 'twice' from t"))
        .isEqualTo("8");
  }

  /** Fault 30. */
  @Test
  default void aBadParentFailsAloneAndBlocksOnlyItsOwnChildren() {
    Practice practice = Practice.of(engine(), 3);
    if (engine() == Engine.POSTGRESQL) {
      practice.destination().run("alter sequence contacts_id_seq increment 3");
    } else if (engine() == Engine.MARIADB || engine() == Engine.MYSQL) {
      practice
          .project()
          .write(
              "layover.yml",
              practice
                  .project()
                  .read("layover.yml")
                  .replaceFirst(
                      "(destination: .url: \"[^\"?]*)\\??",
                      "$1?sessionVariables=auto_increment_increment%3D3&"));
    }
    Database staging =
        practice.project().staging().run("update contacts set email = 'none' where id = 102");

    practice.project().run("restore").expect(1);

    assertThat(staging.rows("select result_id, name from contacts where id <> 102"))
        .containsExactlyInAnyOrderElementsOf(
            practice.destination().rows("select id, name from contacts"));
    assertThat(
            staging.rows(
                "select distinct contact_id, layover.state(matters) from matters order by 1"))
        .containsExactly("101|created", "102|blocked", "103|created");
    staging.run("update contacts set email = '2@example.org' where id = 102");
    practice.project().ok("retry");
    practice.assertEveryRowArrivedOnce();
    assertThat(
            staging.one(
                "select batch_number, status_referencecode, status_subject, status_description from contacts where id = 102"))
        .matches("(?s)11\\|∅\\|∅\\|.*run 2: failed.*has_at.*\n.*run 3: created \\d+");
  }

  @Test
  default void aWideTableGoesInLargeChunks() {
    String schema =
        "create table wide (id serial primary key"
            + IntStream.range(0, 150).mapToObj(i -> ", c" + i + " int").collect(joining())
            + ");";
    Database source =
        Database.postgres(
            schema
                + "insert into wide select i"
                + ", i".repeat(150)
                + " from generate_series(1, 1000) i");
    Database destination = engine().make(schema);

    TestProject.init(source, destination).set("chunk_rows: 500").backedUp().ok("restore");

    assertThat(destination.rows("select * from wide order by id"))
        .isEqualTo(source.rows("select * from wide order by id"));
  }
}
