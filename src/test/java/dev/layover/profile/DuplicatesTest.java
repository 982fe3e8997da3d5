package dev.layover.profile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;

class DuplicatesTest {
  private final Database fresh =
      Database.postgres(
          "create table people (id serial primary key, name text, email text, phone text, town text); create table calls (id serial primary key, person_id int references people, note text)");
  private final TestProject project =
      TestProject.init(
              Database.sqlite(
                  """
      create table people (id integer primary key, name text, email text, phone text, town text);
      create table calls (id integer primary key, person_id integer references people, note text);
      insert into people values (1, 'Mrs Zoë Hart', 'zoe@example.org', null, 'Leeds'), (2, 'Hart, Mrs Zoe', 'zoe@example.org', '01632 960101', null),
        (3, 'John Smith', 'one@example.org', null, null), (4, 'John Smith', 'two@example.org', null, null),
        (5, 'Ann Lee', 'lees@example.org', null, null), (6, 'Tom Lee', 'LEES@example.org', null, null),
        (7, 'Bo Chen', 'bo@example.org', '111111', null), (8, 'Bo Chen', 'bo@example.org', '222222', null);
      insert into calls values (1, 2, 'rang'), (2, 2, 'Rang '), (3, 3, 'rang')"""),
              fresh)
          .backedUp();

  @Test
  void namesakesAndFamiliesAreNotDuplicates() {
    assertThat(project.ok("duplicates", "--json").json().get("groups"))
        .extracting(group -> group.get("table").asText() + group.findValuesAsText("id"))
        .containsExactlyInAnyOrder("people[1, 2]", "people[7, 8]", "calls[1, 2]");
  }

  @Test
  void aMergeFillsBlanksMovesChildrenAndLeavesContradictions() {
    assertThat(project.ok("duplicates", "people", "--merge", "--yes").out())
        .contains("Not merged", "phone");
    project.backedUp().ok("restore");

    assertThat(
            fresh.rows(
                "select name, email, phone, (select count(*) from calls where person_id = p.id) from people p where name ~* 'hart|chen' order by 1, 3"))
        .containsExactly(
            "Bo Chen|bo@example.org|111111|0",
            "Bo Chen|bo@example.org|222222|0",
            "Mrs Zoë Hart|zoe@example.org|01632 960101|2");
  }

  @Test
  void statedColumnsDecideAndBlanksCanStay() {
    project.ok("duplicates", "people", "--by", "email", "--merge", "--no-fill", "--yes");

    assertThat(
            project
                .staging()
                .rows(
                    "select id, row_merged_into from people where row_merged_into is not null order by 1"))
        .containsExactly("2|1", "6|5", "8|7");
  }

  @Test
  void rowsThatOnlyLookAlikeAreLeftForTheClient() {
    TestProject alike =
        TestProject.reading(
                Database.sqlite(
                        """
        create table names (id integer primary key, name text, email text, phone text);
        insert into names values (1, 'Mr J Smith', null, '111111'), (2, 'Mrs J Smith', null, '111111'), (3, 'Acme Ltd', null, null), (4, 'Acme Inc', null, null),
          (5, 'Lee Martin', 'lee@example.org', null), (6, 'Martin Lee', null, '222222'), (7, 'C', null, null), (8, 'C#', null, null);
        create table payments (id integer primary key, memo text, version int, created_at text);
        insert into payments values (1, 'rent', 1, '2024-01-01'), (2, 'rent', 1, '2024-02-01'), (3, 'will', 1, null), (4, 'will', 2, null)""")
                    .url(),
                "{names: {}, payments: {}}")
            .backedUp();

    for (String table : List.of("names", "payments")) {
      assertThat(alike.ok("duplicates", table, "--merge", "--yes").out()).contains("Not merged");
      assertThat(alike.staging().number("select count(row_merged_into) from " + table)).isZero();
    }
  }

  @Test
  void aRestoredRowIsNotMerged() {
    project.ok("restore");

    assertThat(project.ok("duplicates", "people", "--merge", "--yes").out())
        .contains("records of their own: 1 row");
    assertThat(project.staging().number("select count(row_merged_into) from people")).isZero();
  }

  @Test
  void badInputADryRunAndNoAgreementChangeNothing() {
    project.run("duplicates", "people", "--by", "emial", "--merge", "--yes").refused("email");
    project.run("duplicates", "--merge", "--yes").refused("one table at a time");
    project.run("duplicates", "people", "--merge").refused("--yes");
    project.ok("duplicates", "people", "--merge", "--dry-run");

    assertThat(project.staging().one("select count(row_merged_into), count(phone) from people"))
        .isEqualTo("0|3");
  }
}
