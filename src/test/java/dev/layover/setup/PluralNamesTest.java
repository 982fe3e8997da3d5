package dev.layover.setup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.Ran;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import org.junit.jupiter.api.Test;

class PluralNamesTest {
  @Test
  void initPairsSingularsWithPluralsAndWritesTheReferencesOfTheRest() {
    Database source =
        Database.sqlite(
            """
 create table Matter(MatterID integer primary key, Title text);
 create table TimeEntry(EntryID integer primary key, MatterID int);
 create table Client(ClientID integer primary key);
 create table Ledger(TxID integer primary key, MatterID int, ClientID int);
 create table Base(id integer primary key); create table Bas(id integer primary key);
 insert into Matter values (5, 'five'), (9, 'nine'); insert into TimeEntry values (1, 9);
 insert into Client values (7); insert into Ledger values (1, 5, 7)""");
    Database destination =
        Database.sqlite(
            """
 create table matters(id integer primary key, title text);
 create table time_entries(id integer primary key, matter_id int);
 create table bases(id integer primary key)""");
    TestProject project = new TestProject(Scratch.folder());

    Ran init = project.ok("init", "--source", source.url(), "--destination", destination.url());
    project.withSharedStaging().backedUp().ok("restore");

    assertThat(init.out())
        .contains("2 paired", "singular and plural: Matter to matters, TimeEntry to time_entries.");
    assertThat(project.read("layover.yml"))
        .containsSubsequence("  ledger:", "matter_id: matter ", "client_id: client ", "  matter:");
    assertThat(
            destination.one(
                "select title from time_entries join matters on matters.id = matter_id"))
        .isEqualTo("nine");
  }
}
