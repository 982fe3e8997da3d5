package dev.layover.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;

class NoParentValuesTest {
  private static final String PAGES =
      "create table page (id integer primary key, parent integer not null default 0, title text);";

  @Test
  void initNoticesThatZeroMeansNoParent() {
    Database source =
        Database.sqlite(
            PAGES + "insert into page values (5, 0, 'root'), (4, 5, 'child'), (7, -1, 'loose')");
    Database destination = Database.sqlite(PAGES);
    TestProject project = TestProject.init(source, destination).backedUp();
    assertThat(project.read("layover.yml")).contains("parent: {table: page, none: [-1, 0]}");
    project.ok("check");
    project.ok("restore");
    String tree =
        "select c.title, coalesce(p.title, c.parent) from page c left join page p on p.id = c.parent order by 1";
    assertThat(destination.rows(tree)).containsExactly("child|root", "loose|-1", "root|0");
    project.ok("verify", "--source");

    source.run("update page set parent = 0 where id = 4; update page set parent = 5 where id = 7");
    project.ok("delta");
    assertThat(destination.rows(tree)).containsExactly("child|0", "loose|root", "root|0");
    project.ok("verify");
    project.ok("undo", "--yes");
    project.ok("undo", "--yes");
    assertThat(destination.rows(tree)).isEmpty();
  }

  @Test
  void aForeignKeyGetsNullAndAnOrphanStillFails() {
    Database source =
        Database.postgres(
            """
        create table team (id int primary key, name text);
        create table task (id int primary key, team_id numeric(5, 1) not null, kind text, about text not null);
        insert into team values (8, 'red');
        insert into task values (1, 0, null, ''), (2, 8, 'Team', '8'), (3, 9, 'Team', '')""");
    Database destination =
        Database.postgres(
            """
        create table team (id serial primary key, name text);
        create table task (id serial primary key, team_id int references team, kind text, about text not null)""");
    TestProject project =
        TestProject.of(
                source,
                destination,
                """
        tables:
          team: {}
          task:
            references:
              team_id: {table: team, none: 0}
              about: {by: kind, tables: {Team: team}, none: [""]}
        """)
            .backedUp();
    project.run("restore").expect(1);
    assertThat(destination.rows("select team_id, about from task order by 1"))
        .containsExactly("1|1", "∅|");
    assertThat(project.staging().one("select status_referencecode from task where id = 3"))
        .isEqualTo("PARENT_MISSING");
  }

  @Test
  void zeroIsAKeyWhereARowHasIt() {
    Database source =
        Database.sqlite(PAGES + "insert into page values (5, 0, 'child'), (0, 5, 'zero')");
    assertThat(TestProject.init(source, Database.sqlite(PAGES)).read("layover.yml"))
        .contains("parent: page")
        .doesNotContain("none:");
  }
}
