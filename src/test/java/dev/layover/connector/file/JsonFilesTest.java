package dev.layover.connector.file;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JsonFilesTest {

  private static TestProject reading(String name, String text, String tables) {
    return TestProject.reading(
        new TestProject(Scratch.folder()).write(name, text).folder.toString(), tables);
  }

  /** Fault 13. */
  @Test
  void numbersAreExactAndNestedValuesAreJsonb() {
    TestProject project =
        reading(
                "t.json",
                "\uFEFF[{\"id\": 9007199254740995, \"n\": 0.10, \"o\": {\"x\": [1.10, 12345678901234567890]}}, {\"o\": \"plain\", \"id\": 9007199254740996, \"n\": 2}]",
                "t: {}")
            .backedUp();

    assertThat(
            project
                .staging()
                .rows("select id, pg_typeof(id), n, o, pg_typeof(o) from t order by row_id"))
        .containsExactly(
            "9007199254740995|bigint|0.10|{\"x\": [1.10, 12345678901234567890]}|jsonb",
            "9007199254740996|bigint|2|\"plain\"|jsonb");
  }

  /** Fault 43. */
  @Test
  void aLateKeyAndALateTypeLoseNothing() {
    TestProject project =
        reading(
                "t.jsonl",
                "{\"v\":1}\n".repeat(50_000) + "\n{\"v\":\"tbd\",\"late\":true}",
                "t: {}")
            .backedUp();

    assertThat(project.staging().rows("select v, late, count(*) from t group by 1, 2 order by 1"))
        .containsExactly("1|∅|50000", "tbd|t|1");
  }

  /** Fault 1. */
  @Test
  void whatNoTextOrJsonbCanHoldIsStillStaged() {
    TestProject project =
        reading(
                "t.jsonl",
                "{\"v\": \"a\\u0000\", \"half\": \"\\ud83d\", \"o\": {\"k\": \"\\u0000\"}}",
                "t: {}")
            .backedUp();

    assertThat(project.staging().one("select v, half, o from t"))
        .isEqualTo("\\x6100|\\xeda0bd|{\"k\":\"\\u0000\"}");
  }

  @Test
  void anEmptyFileIsNoSignThatRowsAreGoneButAnEmptyListIs() throws IOException {
    Path file = Files.writeString(Scratch.folder().resolve("t.json"), "[{\"id\": 1}]");
    TestProject project = TestProject.reading(file.toString(), "t: {key: id}").backedUp();

    Files.writeString(file, "");
    project.run("backup").refused("t.json is empty");
    Files.writeString(file, "[]");
    project.ok("backup");

    assertThat(project.staging().one("select id, layover.state(t) from t")).isEqualTo("1|gone");
  }

  @Test
  void eachListOfAWrapperIsATable() {
    TestProject project =
        reading(
            "dump.json",
            "{\"total\": 2, \"users\": [{\"id\": 1}], \"tags\": [[], 1], \"posts\": [{\"id\": 2}]}",
            "users: {}\n  p: {from: dump.json/posts}");

    assertThat(project.ok("backup").err()).contains("are not read: total, tags");

    assertThat(project.staging().one("select users.id, p.id from users, p")).isEqualTo("1|2");
  }

  @Test
  void aBrokenOrBottomlessRecordIsRefusedWithItsLine() {
    Map.of(
            "{\"a\": 1",
            "not valid JSON",
            "{\"a\": 1, \"a\": 2}",
            "Duplicate field",
            "7",
            "not an object",
            "{\"a\": " + "[".repeat(100_000),
            "500 levels")
        .forEach(
            (line, message) ->
                reading("t.jsonl", "{\"a\": 0}\n" + line, "t: {}")
                    .run("backup")
                    .refused("t.jsonl line 2", message));
  }
}
