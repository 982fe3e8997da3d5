package dev.layover.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;

class PilotTest {
  private static final String SCHEMA =
      """
      create table contacts (id serial primary key, name text);
      create table matters (id serial primary key, contact_id int not null references contacts, status text);
      create table tasks (id serial primary key, matter_id int not null references matters, helper_id int references contacts);""";
  private static final String COUNTS =
      "select (select count(*) from contacts), (select count(*) from matters), (select count(*) from tasks)";

  private final Database destination = Database.postgres(SCHEMA);
  private final TestProject project =
      TestProject.init(
              Database.postgres(
                  SCHEMA
                      + """
      insert into contacts select i, 'contact ' || i from generate_series(1, 10) i;
      insert into matters select i, 1 + i % 10, case when i % 2 = 0 then 'open' else 'closed' end from generate_series(1, 30) i;
      insert into tasks select i, 1 + i % 30, 10 from generate_series(1, 60) i"""),
              destination)
          .backedUp();

  @Test
  void takesTheRowsTheirDescendantsAndTheAncestorsThatTheyNeed() {
    project.ok("restore", "--only", "matters: status = 'open'", "--limit", "2");

    assertThat(destination.rows("select name from contacts"))
        .containsExactlyInAnyOrder("contact 3", "contact 5", "contact 10");
    assertThat(destination.one(COUNTS)).isEqualTo("3|2|4");
    assertThat(
            project
                .staging()
                .number(
                    "select count(*) from matters where batch_number = 0 and status_description is null"))
        .isEqualTo(28);

    project.ok("undo", "--yes");
    assertThat(destination.one(COUNTS)).isEqualTo("0|0|0");

    project.ok("sql", "update matters set batch_number = 1000 where id = 6");
    project.ok("restore", "--only", "matters: id in (6, 7)", "--limit", "1");
    assertThat(destination.one(COUNTS)).isEqualTo("2|1|2");
    project.ok("sql", "update matters set batch_number = 0 where id = 6");
    project.ok("restore");
    assertThat(destination.one(COUNTS)).isEqualTo("10|30|60");
  }

  @Test
  void aWrongConditionIsRefusedAndNothingIsSent() {
    project.run("restore", "--only", "maters: id = 1").refused("matters");
    project.run("restore", "--only", "matters: colour = 1").refused("colour");
    project.run("restore", "--limit", "3").refused("--only");

    assertThat(destination.one(COUNTS)).isEqualTo("0|0|0");
  }

  @Test
  void traceShowsOneRecordFromEndToEnd() {
    project.ok("sql", "update matters set status = 'won' where id = 2");
    project.ok("restore");

    assertThat(project.ok("trace", "matters", "2").out())
        .containsPattern("status +open +won")
        .contains("created", "contacts", "tasks");
    project.run("trace", "matters", "99").refused("99");
  }
}
