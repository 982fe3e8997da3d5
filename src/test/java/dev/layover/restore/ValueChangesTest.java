package dev.layover.restore;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ValueChangesTest {
  private static final String SCHEMA =
      "create table people (id integer primary key, name text, phone text)";

  private final Database old =
      Database.sqlite(
          SCHEMA
              + "; insert into people values (1, 'Ann', '111'), (2, 'Bo', null), (3, 'Cy', '333')");
  private final Database fresh = Database.sqlite(SCHEMA);
  private final TestProject project = TestProject.of(old, fresh, "tables: {people: {}}").backedUp();

  @BeforeEach
  void restore() {
    project.ok("restore");
  }

  @Test
  void aTweaksDryRunShowsOldAndNewValues() {
    project
        .staging()
        .run(
            "update people set phone = null where id = 1; update people set name = 'Bob', phone = '222' where id = 2");

    assertThat(changes("tweak", "--values"))
        .containsExactly("1 phone 111 null", "2 name Bo Bob", "2 phone null 222");
    assertThat(changes("tweak", "--values=1")).containsExactly("1 phone 111 null");
    assertThat(project.ok("tweak", "--dry-run", "--values").out())
        .containsPattern("name +\"?Bo\"? +\"?Bob");
    assertThat(fresh.rows("select name, phone from people"))
        .containsExactly("Ann|111", "Bo|∅", "Cy|333");
  }

  @Test
  void aDeltasDryRunShowsThemAndLeavesStaging() {
    old.run("update people set name = 'Cyril' where id = 3");

    assertThat(changes("delta", "--values")).containsExactly("3 name Cy Cyril");
    assertThat(project.staging().one("select name from people where id = 3")).isEqualTo("Cy");
  }

  @Test
  void aSensitiveValueIsMasked() {
    project
        .edit("people: {}", "people: {sensitive: [phone]}")
        .staging()
        .run("update people set phone = '999' where id = 1");

    assertThat(changes("tweak", "--values")).containsExactly("1 phone ••• •••");
  }

  @Test
  void valuesNeedADryRun() {
    project.staging().run("update people set name = 'Bob' where id = 2");

    project.run("tweak", "--values").refused("--dry-run");

    assertThat(fresh.rows("select name from people")).contains("Bo");
  }

  private List<String> changes(String command, String option) {
    List<String> changes = new ArrayList<>();
    project
        .ok(command, "--dry-run", "--json", option)
        .json()
        .get("values")
        .forEach(
            change ->
                changes.add(
                    Stream.of("row_id", "field", "old", "new")
                        .map(key -> change.get(key).asText())
                        .collect(joining(" "))));
    return changes;
  }
}
