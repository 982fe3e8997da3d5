package dev.layover.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.text.Json;
import org.junit.jupiter.api.Test;

class ModelTest {
  private static final String PLAYBOOK =
      "update matters set status = lower(status); update contacts set email = lower(email);";

  @Test
  void twoSourcesOfOtherShapesGoThroughOnePlaybookIntoOneDestination() {
    Database north =
        Database.postgres(
            """
        create table client (no int primary key, full_name text, mail text, shoe_size int);
        create table file (no int primary key, client_no int, title text, state text, opened date);
        insert into client values (1, 'Ada', 'ADA@N.example', 38);
        insert into file values (1, 1, 'Lease', 'OPEN', '2024-05-06')""");
    Database south =
        Database.sqlite(
            """
        create table cases (ref text, first text, last text, email text, person int, what text, closed int, since text);
        insert into cases values ('1', 'Bo', 'Li', 'BO@s.example', 1, 'Will', 1, '2023-01-31')""");
    Database destination =
        Database.postgres(
            """
        create table contacts (id serial primary key, name text not null, email text);
        create table matters (id serial primary key, contact_id int not null references contacts, title text, status text, opened_on date)""");
    TestProject project =
        new TestProject(Scratch.folder())
            .write(
                "layover.yml",
                """
        connections:
          north: %s
          south: %s
          new: %s
        source: [north, south]
        destination: new
        model: practice
        tables:
          contacts:
            per_source:
              north: {from: client, columns: {id: no, name: full_name, email: mail}}
              south: {from: {query: "select person as id, first || ' ' || last as name, email from cases"}}
            omit: [extra]
          matters:
            per_source:
              north: {from: file, columns: {id: no, contact_id: client_no, status: state, opened_on: opened}}
              south: {from: {query: "select ref as id, person as contact_id, what as title, iif(closed, 'Closed', 'Open') as status, since as opened_on from cases"}}
        """
                    .formatted(
                        Json.write(north.url()),
                        Json.write(south.url()),
                        Json.write(destination.url())))
            .write("playbook/01.sql", PLAYBOOK)
            .withSharedStaging()
            .backedUp();

    project.ok("playbook");
    project.ok("restore");

    String all =
        "select name, email, title, status, opened_on from matters m join contacts c on c.id = contact_id order by 1";
    assertThat(destination.rows(all))
        .containsExactly(
            "Ada|ada@n.example|Lease|open|2024-05-06", "Bo Li|bo@s.example|Will|closed|2023-01-31");
    assertThat(project.staging().one("select extra from contacts where name = 'Ada'"))
        .isEqualTo("{\"shoe_size\": 38}");
    north.run("update file set state = 'CLOSED'");
    project.ok("delta");
    assertThat(destination.rows("select distinct status from matters")).containsExactly("closed");
    project.ok("verify");
  }

  @Test
  void aValueThatDoesNotFitIsKeptAndChangesNoOtherRow() {
    Database source =
        Database.postgres(
            "create table tasks (id int, done text, minutes text, due_on text); insert into tasks values (1, 'yes', '5', '2024-01-01T19:00:00-05:00')");
    Database destination =
        Database.postgres(
            "create table tasks (id serial primary key, done boolean, minutes text, due_on timestamptz)");
    TestProject project =
        TestProject.of(source, destination, "model: practice\ntables: {tasks: {}}").backedUp();
    project.ok("restore");
    source.run("insert into tasks values (2, 'maybe', '0042', null)");

    assertThat(project.ok("backup", "--json").json().at("/tables/0/changed").asInt()).isZero();

    assertThat(
            project
                .staging()
                .rows("select done, minutes, pg_typeof(due_on) from original.tasks order by id"))
        .containsExactly("1|5|timestamp with time zone", "maybe|0042|timestamp with time zone");
  }

  @Test
  void aColumnOrATableThatTheModelLacksIsNamed() {
    Database source = Database.sqlite("create table contacts (id int, name text)");
    TestProject project =
        TestProject.of(
            source, source, "model: practice\ntables:\n  contacts: {columns: {emial: name}}");

    project.run("backup").refused("emial", "email");
    project.edit("emial: name", "email: mail").run("backup").refused("mail");
  }

  @Test
  void theIncidentsTemplateMovesOneIncidentAndAllThatBelongsToIt() {
    TestProject project = new TestProject(Scratch.folder());
    project.ok("init", "--template", "incidents");
    Database desk = Database.sqliteAt(project.folder.resolve("new.db"));
    String counts =
        "select (select count(*) from tickets), (select count(*) from comments), (select count(*) from attachments where content is not null), (select count(*) from users), (select count(*) from teams)";

    project
        .withSharedStaging()
        .ok("run", "Migrate Incidents", "--var", "IncidentNumber=INC0001002");

    assertThat(desk.one(counts)).isEqualTo("1|3|1|2|1");
    assertThat(project.run("run", "Migrate Incidents", "--var", "IncidentNumber=' or ''='").err())
        .contains("No row of incidents");
    assertThat(desk.one(counts)).isEqualTo("1|3|1|2|1");
    project.ok("restore");
    assertThat(desk.one(counts)).isEqualTo("20|60|10|10|2");
    project.ok("verify");
  }
}
