package dev.layover.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.TestProject;
import dev.layover.testing.Watched;
import dev.layover.text.Json;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With "ids: keep", the application gets none of the keys that are still to come. */
class KeptKeysTest {
  private static final String TABLES =
      "create table p (id serial primary key, name text); create table c (id serial primary key, p_id int not null references p);";

  private static TestProject project(String destination) {
    return TestProject.between(
            Json.write(
                Engine.SQLITE
                    .make(
                        TABLES
                            + "insert into p values (1, 'a'), (70, 'b'), (99999999999, 'too large'); insert into c values (1, 1), (50, 70)")
                    .url()),
            Json.write(destination),
            "tables: {p: {ids: keep}, c: {ids: keep}}")
        .backedUp();
  }

  /** The application inserts just before Layover does. */
  private static void restoreBesideTheApplication(TestProject project, Database destination) {
    AtomicBoolean first = new AtomicBoolean(true);
    project
        .through(
            Watched.connectors(
                (method, arguments, call) -> {
                  if (method.equals("reserve") && first.getAndSet(false)) {
                    destination.run(
                        "insert into p (name) values ('app'); insert into c (p_id) select id from p");
                  }
                  return call.get();
                }))
        .run("restore");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"postgresql", "sqlite", "auto_increment", "sequence", "no right to alter"})
  void countersMoveBeforeTheFirstWriteAndNeverBack(String kind) {
    Database destination =
        switch (kind) {
          case "postgresql" -> Database.postgres(TABLES + "select setval('c_id_seq', 899)");
          case "sqlite" ->
              Database.sqlite(
                  TABLES.replace("serial primary key", "integer primary key autoincrement")
                      + "insert into sqlite_sequence values ('c', 899)");
          case "sequence" ->
              Engine.MARIADB.make(
                  "create sequence s; create sequence u start 900;"
                      + TABLES
                          .replaceFirst("serial", "int default nextval(s)")
                          .replaceFirst("serial", "int default nextval(u)"));
          default -> Engine.MARIADB.make(TABLES + "alter table c auto_increment = 900");
        };
    TestProject project =
        project(kind.startsWith("no") ? asPlainUser(destination) : destination.url());
    project
        .staging()
        .run(
            "update p set batch_number = 1000 where id = 70"
                + (kind.equals("sqlite") ? "; delete from p where id > 70" : ""));

    restoreBesideTheApplication(project, destination);

    assertThat(destination.rows("select id, name from p order by id"))
        .containsExactly("1|a", "71|app");
    assertThat(destination.rows("select id from c order by id")).containsExactly("1", "900");
  }

  @Test
  void withoutAWayToMoveACounterTheRefusalNamesTheRight() {
    Database destination =
        Engine.MARIADB.make(
            TABLES + "create trigger t before insert on c for each row set new.p_id = new.p_id");

    project(asPlainUser(destination))
        .run("restore")
        .refused("Grant this user ALTER", "auto_increment = 51");

    assertThat(destination.rows("select * from p")).isEmpty();
  }

  private static String asPlainUser(Database destination) {
    String user = "u" + System.nanoTime();
    destination.run(
        "create user "
            + user
            + "@'127.0.0.1' identified by 'x'; grant select, insert on "
            + destination.one("select database()")
            + ".* to "
            + user
            + "@'127.0.0.1'");
    return destination.url().replaceFirst("//([^@/]*@)?", "//" + user + ":x@");
  }
}
