package dev.layover.project;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;

/** A project's errors come at once, and before the source's rows are read. */
class AllErrorsTest {
  private static final String SCHEMA =
      "create table clients (id integer primary key, name text); create table matters (id integer primary key, title text, fee numeric)";
  private static final String WRONG_NAMES =
      """
      tables:
        clients:
          fields: {nmae: name}
        matters:
          fields:
            title: subject
            fee: {sql: "fees * 2"}
      """;

  private final Database old = Database.sqlite(SCHEMA + "; insert into clients values (1, 'Ann')");
  private final Database fresh = Database.sqlite(SCHEMA);

  @Test
  void mistakesInTheFileComeAtOnce() {
    TestProject.of(
            old,
            fresh,
            "treads: 2\ntables:\n  clients: {omitt: [name], ids: kept}\n  matters: {fields: {title: {lookup: {by: name}}}}\n")
        .run("backup")
        .refused("There are 4 things to correct", "treads", "omitt", "kept", "lookup");
  }

  @Test
  void wrongNamesOfAllTablesComeAtOnce() {
    TestProject.of(old, fresh, WRONG_NAMES)
        .backedUp()
        .run("restore")
        .refused("nmae", "subject", "fees");
  }

  @Test
  void checkFindsThemWithNothingStaged() {
    TestProject project = TestProject.of(old, fresh, WRONG_NAMES);

    project.run("check").refused("nmae", "subject", "fees");

    assertThat(
            project.staging().number("select count(*) from pg_tables where schemaname = 'stage'"))
        .isZero();
  }

  @Test
  void aDeltaFindsAWrongDestinationNameBeforeItReads() {
    TestProject project =
        TestProject.of(old, fresh, "tables: {clients: {}, matters: {}}\n")
            .backedUp()
            .edit(
                "clients: {}, matters: {}",
                "clients: {to: client_list}, matters: {fields: {titel: title}}");

    assertThat(project.run("delta").refused("client_list", "titel").err())
        .doesNotContain("Reading");
  }

  @Test
  void aTableThatThePlaybookMakesHasLayoversColumnsWithinIt() {
    Database labels = Database.sqlite("create table labels (id integer primary key, name text)");
    TestProject project =
        TestProject.of(
                old,
                labels,
                "tables:\n  clients: {restore: false}\n  labels: {source: playbook, key: [id]}\n")
            .backedUp()
            .write(
                "playbook/10.sql",
                """
            create table labels as select id, name from clients;
            insert into labels values (2, 'test'), (3, 'first');
            update labels set row_exclusion = 'test data' where name = 'test';
            update labels set batch_group = -1 where name = 'first';""");

    project.ok("playbook");
    project.backedUp().ok("restore");

    assertThat(labels.rows("select name from labels order by id")).containsExactly("first", "Ann");
  }
}
