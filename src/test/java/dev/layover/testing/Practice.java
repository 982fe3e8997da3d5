package dev.layover.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;

/**
 * Contacts and their matters: a source with its own keys, and a stricter destination that makes
 * others.
 */
public record Practice(Database source, Database destination, TestProject project) {
  private static final String LINKED =
      "select c.name, m.title from contacts c left join matters m on m.contact_id = c.id";

  /**
   * Three matters for each contact. Nothing in the destination is unique, so a row sent twice would
   * be there twice.
   */
  public static Practice of(Engine system, int contacts) {
    Database source =
        Database.postgres(
            """
        create table contacts (id int primary key, name text, email text);
        create table matters (id int primary key, contact_id int references contacts, title text);
        insert into contacts select 100 + i, 'contact ' || i, i || '@example.org' from generate_series(1, ROWS) i;
        insert into matters select 5000 + i, 101 + i % ROWS, 'matter ' || i from generate_series(1, 3 * ROWS) i"""
                .replace("ROWS", Integer.toString(contacts)));
    Database destination =
        system.make(
            """
        create table contacts (id serial primary key, name text not null, email text, constraint has_at check (email like '%@%'));
        create table matters (id serial primary key, contact_id int not null references contacts, title text not null)""");
    return new Practice(source, destination, TestProject.init(source, destination).backedUp());
  }

  public void assertEveryRowArrivedOnce() {
    assertThat(destination.rows(LINKED).stream().sorted().toList())
        .isEqualTo(source.rows(LINKED).stream().sorted().toList());
    for (String table : List.of("contacts name", "matters title")) {
      String[] parts = table.split(" ", -1);
      assertThat(
              Set.copyOf(
                  project
                      .staging()
                      .rows("select result_id, " + parts[1] + " from stage." + parts[0])))
          .isEqualTo(Set.copyOf(destination.rows("select id, " + parts[1] + " from " + parts[0])));
    }
  }
}
