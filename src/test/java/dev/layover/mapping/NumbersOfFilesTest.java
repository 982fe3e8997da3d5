package dev.layover.mapping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.testing.Workbooks;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A workbook's numbers, on their way to columns that hold no numbers. */
class NumbersOfFilesTest {
  private static TestProject project(Database destination, List<List<Object>> rows) {
    Path file = Workbooks.write(Scratch.folder().resolve("t.xlsx"), Map.of("t", rows));
    return TestProject.init(Database.at(file.toString()), destination).backedUp();
  }

  @Test
  void aCountOfDaysIsNoDateEvenInSqlite() {
    Database destination = Database.sqlite("create table t (id integer primary key, ordered date)");
    TestProject project =
        project(
            destination,
            List.of(List.of("id", "ordered"), List.of(1, 45306), List.of(2, 20240115)));
    project.run("restore").expect(1);
    assertThat(destination.rows("select ordered from t")).containsExactly("2024-01-15");
    assertThat(project.staging().one("select status_subject from t where id = 1"))
        .contains("45306", "format those cells as dates");
  }

  @Test
  void minusOneIsYes() {
    Database destination =
        Database.postgres("create table t (id int primary key, a boolean, b boolean)");
    project(destination, List.of(List.of("id", "a", "b"), List.of(1, -1, 0), List.of(2, 0, 1)))
        .ok("restore");
    assertThat(destination.rows("select a, b from t order by id")).containsExactly("t|f", "f|t");
  }

  @Test
  void initWritesTheMarkThatAnotherColumnProves() {
    Database destination =
        Database.postgres("create table t (id int primary key, qty int, total numeric)");
    assertThat(
            TestProject.ofFiles(destination, "t.csv", "id;qty;total\n1;1,500;1,234.50\n")
                .read("layover.yml"))
        .contains("decimal_mark: {qty: \".\"}");
  }
}
