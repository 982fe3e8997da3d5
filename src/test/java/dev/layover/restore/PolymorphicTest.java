package dev.layover.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;

class PolymorphicTest {
  @Test
  void aTypeColumnPicksTheTableAndAnUnknownTypeSendsNothing() {
    String schema =
        "create table contacts (id integer primary key, name text); create table matters (id integer primary key, name text); create table notes (id integer primary key, kind text, owner int not null);";
    Database destination =
        Database.sqlite(
            schema
                + "insert into contacts values (100, 'there'); insert into matters values (200, 'there')");
    TestProject project =
        TestProject.of(
                Database.sqlite(
                    schema
                        + "insert into contacts values (1, 'c'); insert into matters values (1, 'm'); insert into notes values (1, 'Contact', 1), (2, 'matter', 1), (3, 'Invoice', 1), (4, null, 1), (5, 'Matter', 9), (6, 'Matter', 1)"),
                destination,
                "tables: {notes: {references: {owner: {by: kind, tables: {Contact: contacts, Matter: matters}}}}, contacts: {}, matters: {}}")
            .backedUp();

    project.run("restore").expect(1);

    assertThat(destination.rows("select kind, owner from notes order by id"))
        .containsExactly("matter|201", "Matter|201", "Contact|101");
    assertThat(
            project
                .staging()
                .rows(
                    "select layover.cause(status_subject) from notes where result_id is null order by id"))
        .containsExactly(
            "owner has a type for which its reference names no table",
            "owner has a type for which its reference names no table",
            "owner refers to no row of matters");
    project.staging().run("update notes set kind = 'Matter' where id = 1");
    project.run("tweak").expect(1);
    assertThat(destination.one("select kind, owner from notes where id = 3"))
        .isEqualTo("Matter|201");
  }
}
