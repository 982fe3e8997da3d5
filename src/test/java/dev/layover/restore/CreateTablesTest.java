package dev.layover.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;

class CreateTablesTest {

  @Test
  void filesGetTablesWithTheKeysAndReferencesThatTheProjectNames() {
    Database destination =
        Database.postgres("create table offices (id serial primary key, name text)");
    TestProject project =
        TestProject.of(
                Database.at("in"),
                destination,
                """
                tables:
                  offices: {key: id}
                  people: {key: id, ids: generate, references: {office: offices}, fields: {full_name: name, born: {sql: "layover.plain_date(born, 'dmy')::date"}}, omit: junk}
                  notes: {references: {author: people, about: {table: people, columns: name}}}
                """)
            .write("in/offices.csv", "id,name\nN,north\n")
            .write("in/people.csv", "id,name,office,born,junk\np7,Lee,N,15.01.1980,x\n")
            .write("in/notes.csv", "author,about\np7,Lee\n");

    project.backedUp().ok("restore", "--create-tables");

    assertThat(destination.one("select * from people")).isEqualTo("1|Lee|1|1980-01-15");
    assertThat(destination.one("select * from notes")).isEqualTo("1|Lee");
    assertThat(destination.number("select count(*) from pg_constraint where contype = 'f'"))
        .isEqualTo(3);
    destination.run("drop table notes");
    project.run("restore", "--create-tables").refused("layover reset");
  }

  @Test
  void anOpenQuestionStopsTheRestoreBeforeATableIsCreated() {
    Database destination = Database.postgres("select 1");
    TestProject project =
        TestProject.of(
                Database.sqlite(
                    "create table staff(id integer primary key); create table job(id integer primary key, staff_id integer); insert into staff values (5); insert into job values (1, 5)"),
                destination,
                "tables:\n  staff: {ids: generate}\n  job: {}\n")
            .backedUp();

    project
        .run("restore", "--create-tables")
        .refused("job.staff_id seems to refer to staff", "Nothing was written.");
    assertThat(destination.number("select count(*) from pg_tables where schemaname = 'public'"))
        .isZero();

    project.edit("job: {}", "job: {references: {staff_id: staff}}");
    project
        .run("restore", "--create-tables", "--only", "job: nonsense")
        .refused("The missing tables were created. No row was written.");
    project.ok("restore");
    assertThat(destination.number("select staff_id from job")).isEqualTo(1);
  }
}
