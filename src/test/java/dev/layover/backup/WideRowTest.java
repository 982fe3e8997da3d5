package dev.layover.backup;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import dev.layover.text.Json;
import java.util.Collections;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows of short values that nearly fill a page of staging. */
class WideRowTest {

  private static String names(int columns, String suffix) {
    return IntStream.range(0, columns).mapToObj(i -> "c" + i + suffix).collect(joining(","));
  }

  private static Database destination(int columns) {
    return Database.sqlite(
        "create table w (id integer primary key, " + names(columns, " text") + ")");
  }

  private static TestProject project(int columns, Database destination) {
    return TestProject.between("in", Json.write(destination.url()), "tables: {w: {key: id}}")
        .write(
            "in/w.csv",
            "id," + names(columns, "") + "\n1" + ("," + "x".repeat(18)).repeat(columns) + "\n");
  }

  @ParameterizedTest
  @ValueSource(ints = {408, 424, 440})
  void oneWithNoRoomForItsResultRefusesEveryBackup(int columns) {
    TestProject project = project(columns, destination(1));

    project.run("backup").refused("\"w\"", "Split it into two tables");
    project.run("backup").refused("Split it into two tables");
  }

  @Test
  void theWidestThatIsStagedGoesAllTheWayUntilAnEditTakesItsRoom() {
    Database destination = destination(407);
    TestProject project = project(407, destination).backedUp();

    project.ok("restore");
    project.ok("verify");
    project.ok("delta");
    assertThat(destination.number("select count(*) from w")).isEqualTo(1);
    project.ok("undo", "--yes");
    project.ok("restore");
    project.ok("reset", "--yes");

    project
        .staging()
        .run(
            "update w set ("
                + names(20, "")
                + ") = ("
                + String.join(",", Collections.nCopies(20, "repeat('y', 23)"))
                + ")");
    project.run("restore").refused("row_id 1", "too wide");
  }
}
