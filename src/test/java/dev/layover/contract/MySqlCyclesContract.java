package dev.layover.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Cycles of mandatory references into MariaDB and MySQL, which check each row's foreign keys at
 * once.
 */
interface MySqlCyclesContract extends OnEngine {
  String SHOPS =
      """
      create table shop (id integer primary key, name, boss references clerk);
      create table clerk (id integer primary key, name, shop references shop);
      insert into shop values (5, 'north', 8), (6, 'south', 7);
      insert into clerk values (7, 'ann', 6), (8, 'bob', 5)""";
  String STAFF =
      "select s.name, c.name from shop s join clerk c on c.id = s.boss and c.shop = s.id order by 1";

  private static Database ring() {
    return Database.sqlite(
        "create table t (id integer primary key, name, buddy references t, changed); insert into t (id, name, buddy) values (1, 'a', 2), (2, 'b', 3), (3, 'c', 1), (4, 'd', 4), (5, 'e', 1); update t set changed = '2010-01-01 10:00:00'");
  }

  private Database people(String buddy) {
    return engine()
        .make(
            "create table t (id serial primary key, name text, "
                + buddy
                + ", changed datetime default current_timestamp on update current_timestamp)");
  }

  private static void assertLinked(Database destination) {
    assertThat(
            destination.rows(
                "select t.name, b.name, year(t.changed) from t join t b on b.id = t.buddy order by 1"))
        .containsExactly("a|b|2010", "b|c|2010", "c|a|2010", "d|d|2010", "e|a|2010");
  }

  @Test
  default void aCycleWithinATableGoesWithTheKeptKeysThatItsRefusalAsksFor() {
    Database destination = people("buddy int not null references t");
    TestProject project =
        TestProject.of(ring(), destination, "tables: {t: {ids: generate}}").backedUp();
    project.run("restore").refused("ids: keep");
    project.edit("ids: generate", "ids: keep").ok("restore");
    assertLinked(destination);
    project.ok("verify");
    project.ok("tweak");
    assertLinked(destination);
  }

  @Test
  default void aCycleWithNoForeignKeyGoesWithNewKeys() {
    Database destination =
        people("buddy int unsigned not null").run("alter table t auto_increment = 100");
    TestProject project =
        TestProject.of(ring(), destination, "tables: {t: {ids: generate}}").backedUp();
    project.ok("restore");
    assertLinked(destination);
    project.ok("verify");
    project.ok("undo", "--yes");
    assertThat(destination.rows("select * from t")).isEmpty();
  }

  @Test
  default void aCycleOfTablesGoesIfOneOfItsReferencesHasNoForeignKey() {
    for (String key :
        List.of(
            "shop add foreign key (boss) references clerk (id)",
            "clerk add foreign key (shop) references shop (id)")) {
      Database destination =
          engine()
              .make(
                  "create table shop (id serial primary key, name text, boss int not null unique); create table clerk (id serial primary key, name char(3), shop int not null unique); alter table "
                      + key);
      TestProject project = TestProject.init(Database.sqlite(SHOPS), destination).backedUp();
      project.staging().run("update clerk set name = 'robert' where id = 8");
      project.run("restore").expect(1);
      assertThat(destination.rows(STAFF)).containsExactly("south|ann");
      assertThat(destination.number("select count(*) from shop")).isEqualTo(1);
      project.staging().run("update clerk set name = 'bob' where id = 8");
      project.ok("retry");
      assertThat(destination.rows(STAFF)).containsExactly("north|bob", "south|ann");
    }
  }

  @Test
  default void aCycleOfForeignKeysIsRefusedWithARemedyThatWorks() {
    Database destination =
        engine()
            .make(
                "create table shop (id serial primary key, name text, boss int not null); create table clerk (id serial primary key, name text, shop int not null references shop); alter table shop add foreign key (boss) references clerk (id)");
    TestProject project = TestProject.init(Database.sqlite(SHOPS), destination).backedUp();
    assertThat(project.run("restore").refused("Make one of those columns nullable").err())
        .doesNotContain("ids: keep");
    project.edit("ids: generate", "ids: keep").run("restore").refused("whatever the keys are");
    destination.run("alter table shop modify boss int null");
    project.ok("restore");
    assertThat(destination.rows(STAFF)).containsExactly("north|bob", "south|ann");
  }

  @Test
  default void aCycleOverAUniqueForeignKeyIsRefused() {
    Database destination =
        people("buddy int not null references t").run("alter table t add unique (buddy)");
    TestProject project = TestProject.of(ring(), destination, "tables: {t: {}}").backedUp();
    assertThat(project.run("restore").refused("whatever the keys are").err())
        .doesNotContain("ids: keep");
  }
}
