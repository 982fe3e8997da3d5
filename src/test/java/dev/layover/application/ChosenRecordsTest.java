package dev.layover.application;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;

class ChosenRecordsTest {
  private final Database destination =
      Database.postgres(
          "create table users (id serial primary key, email text, name text); insert into users (email) values ('ann@new'), ('bo@both'), ('former@new')");

  private final TestProject project =
      TestProject.of(
              Database.sqlite(
                  "create table users (id integer primary key, email text, name text); insert into users values (1, 'Ann@old', 'a'), (2, 'bo@both', 'b'), (3, 'cy@old', 'c'), (4, null, 'd'), (5, 'former@new', 'e')"),
              destination,
              "tables:\n  users: {match: {by: [email], ignore_case: true, pairs: {ann@old: ann@new}, otherwise: former@new}}\n")
          .backedUp();

  @Test
  void rowsGetTheRecordsThatTheProjectNames() {
    project.ok("check");
    project.ok("restore");

    assertThat(project.staging().rows("select result_id from users order by id"))
        .containsExactly("1", "2", "3", "3", "3");
    assertThat(destination.number("select count(*) from users")).isEqualTo(3);
    project.ok("verify");
  }

  @Test
  void aNamedRecordThatIsMissingFailsItsRowsAsCheckSays() {
    destination.run("delete from users where email = 'ann@new'");
    assertThat(project.run("check").expect(1).out()).contains("no record has that email");
    project.run("restore").expect(1);

    assertThat(
            project
                .staging()
                .rows("select id || status_referencecode from users where result_id is null"))
        .containsExactly("1NO_MATCH");
    assertThat(destination.number("select count(*) from users")).isEqualTo(2);
  }
}
