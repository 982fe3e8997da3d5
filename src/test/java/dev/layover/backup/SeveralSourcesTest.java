package dev.layover.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import java.util.List;
import org.junit.jupiter.api.Test;

class SeveralSourcesTest {
  private final Database east =
      Database.sqlite(
          "create table contacts (id integer primary key, name text); create table matters (id integer primary key, contact_id references contacts, title text);"
              + "insert into contacts values (1, 'east one'), (2, 'east two'); insert into matters values (1, 1, 'east matter')");
  private final Database destination =
      Database.postgres(
          "create table contacts (id serial primary key, name text, phone text); create table matters (id serial primary key, contact_id int not null references contacts, title text)");
  private final TestProject project =
      TestProject.of(east, destination, "tables: {contacts: {key: id}, matters: {key: id}}")
          .edit("source: old", "  west: west\nsource: [old, west]")
          .write("west/Contacts.csv", "ID,Name,Phone\n1,west one,555\n")
          .write("west/Matters.csv", "ID,Contact ID,Title\n1,1,west matter\n2,2,west orphan\n");

  private List<String> links() {
    return destination.rows(
        "select name, title from contacts c join matters m on m.contact_id = c.id order by 2");
  }

  @Test
  void collidingKeysStayApartAndReferencesResolveWithinASource() {
    project.backedUp().run("restore").expect(1);
    assertThat(links()).containsExactly("east one|east matter", "west one|west matter");

    project.write("west/Contacts.csv", "id;name;phone\n1;west 1;555\n2;west two;\n").ok("delta");

    assertThat(links())
        .containsExactly("east one|east matter", "west 1|west matter", "west two|west orphan");
  }

  @Test
  void aSourceThatIsNoLongerReadHasLostNoRows() {
    project.backedUp();
    east.run("delete from contacts where id = 2");

    project.edit("[old, west]", "old").ok("backup");

    assertThat(
            project
                .staging()
                .rows("select row_source, name from contacts where row_gone is not null"))
        .containsExactly("old|east two");
  }

  @Test
  void aSourceCanBeAddedLaterButNotRenamedAmongOthers() {
    project.edit("[old, west]", "old").backedUp().ok("restore");

    project.edit("source: old", "source: [old, west]").run("delta").expect(1);

    assertThat(links()).containsExactly("east one|east matter", "west one|west matter");
    project
        .edit("  west: west", "  other: west")
        .edit("[old, west]", "[old, other]")
        .run("backup")
        .refused("\"west\"", "staged twice");
  }
}
