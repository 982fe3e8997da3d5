package dev.layover.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.Extended;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A value that is very deep or very large works in every command, or its row alone fails before it
 * is sent.
 */
@Extended
class ExtremeValuesTest {

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, jsonb", "POSTGRESQL, json", "SQLITE, text"})
  void deepJsonStopsNoCommand(Engine engine, String type) {
    String deep = "(repeat('{\"bb\": 1.0, \"a\": [', 550) || '%d' || repeat(']}', 550))::json";
    Database source =
        Database.postgres(
            "create table t (id serial primary key, j json); insert into t (j) values ('1'), ("
                + deep.formatted(1)
                + "), ((repeat('[', 10000) || repeat(']', 10000))::json)");
    Database destination = engine.make("create table t (id serial primary key, j " + type + ")");
    TestProject project = TestProject.init(source, destination).backedUp();
    int status = engine == Engine.SQLITE ? 0 : 1;

    project.run("check").expect(status);
    project.run("restore").expect(status);
    assertThat(project.staging().rows("select status_referencecode from t order by id"))
        .containsExactly("∅", "∅", status == 0 ? "∅" : "TOO_LARGE");
    project.ok("sql", "update t set row_exclusion = 'too deep' where result_id is null");
    source.run("update t set j = " + deep.formatted(77) + " where id = 2");
    for (String command :
        List.of(
            "delta", "verify", "report", "trace t 2", "trace t 2 --json", "preview", "conflicts")) {
      project.ok(command.split(" ", -1));
    }
    assertThat(destination.one("select j from t where id = 2")).contains("[77]");

    destination.run(
        "update t set j = replace(cast(j as text), '77', '78')"
            + (status == 0 ? "" : "::" + type)
            + " where id = 2");
    project.run("verify").expect(1);
    destination.run(
        "update t set j = replace(cast(j as text), '78', '77')"
            + (status == 0 ? "" : "::" + type)
            + " where id = 2");
    project.ok("undo", "--yes");
    project.ok("undo", "--yes");
    assertThat(destination.number("select count(*) from t")).isZero();
  }

  @Test
  void aRowThatLaterCommandsCouldNotHoldFailsAlone() {
    String schema = "create table t (id serial primary key, v text);";
    Database destination = Database.postgres(schema);
    TestProject project =
        TestProject.init(
                Database.postgres(
                    schema + "insert into t (v) values ('small'), (repeat('x', 16000000))"),
                destination)
            .backedUp();
    List<String> small = List.of("-Xmx64m");

    project.spawn(small, "restore").finish().expect(1);
    project.ok("sql", "update t set v = repeat('y', 16000000) where id = 1");
    project.spawn(small, "tweak", "--all-batches").finish().expect(1);

    assertThat(project.staging().rows("select status_referencecode from t"))
        .containsExactly("TOO_LARGE", "TOO_LARGE");
    assertThat(destination.rows("select v from t")).containsExactly("small");
    project.spawn(small, "verify").finish().expect(0);
  }
}
