package dev.layover.web;

import static dev.layover.testing.ServedConsole.get;
import static dev.layover.testing.ServedConsole.post;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.ServedConsole;
import dev.layover.testing.TestProject;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sensitive values that were backed up into other columns than those that the project marks. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WatcherCopiesTest {
  private TestProject project;
  private ServedConsole console;

  @BeforeAll
  void serve() {
    Database source =
        Database.postgres(
            """
            create table card (id int primary key, number text);
            create table person (ssn text primary key, surname text);
            create table patient (nhs text primary key);
            create table scan (of_patient text primary key, image bytea);
            insert into card values (1, 'Q-renamed');
            insert into person values ('Q-key', 'Q-extra');
            insert into patient values ('Q-owner');
            insert into scan values ('Q-owner', 'x')""");
    project =
        TestProject.reading(
                source.url(),
                """
                card: {}
                  contacts: {from: person, columns: {phone: ssn, name: {sql: "upper(surname)"}}, sensitive: [phone, name]}
                  patient: {sensitive: [nhs]}
                  scan: {references: {of_patient: patient}, attachments: {from: {blob: image}}}""")
            .set("model: practice")
            .backedUp();
    project
        .staging()
        .run("alter table card rename number to whole; alter table card add number text");
    console = new ServedConsole(project.edit("card: {}", "card: {sensitive: [whole]}"));
  }

  @AfterAll
  void stop() {
    console.close();
  }

  private static String firstRow(URI console, String table) {
    return post(console.resolve("rows/page"), Map.of("table", table, "rowIds", List.of(1)))
        + get(console.resolve("record?key=%231&table=" + table))
        + get(console.resolve("profile/table?table=" + table));
  }

  @ParameterizedTest
  @CsvSource({
    "card, Q-renamed",
    "contacts, Q-key",
    "contacts, Q-extra",
    "scan_attachments, Q-owner"
  })
  void areMaskedForThoseWhoWatch(String table, String value) {
    assertThat(firstRow(console.url, table)).contains(value);
    assertThat(firstRow(console.watching, table))
        .contains("•••")
        .doesNotContain(value, "The reason is withheld");
  }

  @Test
  void areMaskedInTheProfileOfAModelsTable() {
    assertThat(project.ok("profile", "contacts", "--json").out())
        .contains("extra")
        .doesNotContain("Q-extra");
  }

  @Test
  void attachmentsAreStillCounted() {
    assertThat(get(console.watching.resolve("profile/table?table=scan_attachments")))
        .contains("Files of scan");
  }
}
