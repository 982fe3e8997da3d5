package dev.layover.procedure;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Chinook;
import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.TestProject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A rehearsal on Chinook from start to end, while people work in both systems. */
class StoryTest {
  @Test
  void everyonesEditsAreKeptAndEveryRunCanBeTakenBack() {
    Database source = Chinook.sqlite();
    Database destination =
        Chinook.empty(Engine.POSTGRESQL)
            .run("insert into genre (name) values ('Rock'), ('Theirs alone')");
    List<String> first = dump(destination);
    TestProject project =
        TestProject.init(source, destination)
            .edit("    to: genre\n", "    to: genre\n    match: {by: name}\n")
            .backedUp();
    project
        .write("playbook/1.sql", "update artist set name = name || '!' where name like 'A%'")
        .ok("playbook");
    project.ok("restore");
    Database staging = project.staging();
    String customers =
        "select city, phone from customer where customer_id < 5005 order by customer_id";

    source.run(
        """
        update Customer set City = 'source' where CustomerId in (1, 2, 3, 5); update Artist set Name = 'Abba' where ArtistId = 1;
        insert into Artist values (900, 'Arrival'); insert into Album values (900, 'Late', 900); delete from InvoiceLine where InvoiceLineId = 1""");
    staging.run(
        "update customer set city = 'hand' where customer_id in (2, 4, 5); update customer set phone = 'hand' where customer_id <= 5");
    List<String> theirs =
        destination.rows(
            "select format('update customer set city = %L, fax = %L where customer_id = %s', city, fax, customer_id) from customer where customer_id in (5000, 5002)");
    destination.run(
        "update customer set city = 'user' where customer_id in (5002, 5003, 5004); update customer set fax = 'user' where customer_id = 5000");

    JsonNode delta = project.run("delta", "--json").expect(1).json();

    Map<String, String> changes = new HashMap<>();
    delta
        .get("changes")
        .forEach(
            each ->
                changes.put(
                    each.get("table").asText(),
                    Stream.of("new", "changed", "gone", "in_conflict")
                        .map(key -> each.get(key).asText())
                        .collect(joining(" "))));
    assertThat(changes)
        .containsAllEntriesOf(
            Map.of(
                "customer",
                "0 4 0 4",
                "artist",
                "1 1 0 0",
                "album",
                "1 0 0 0",
                "invoice_line",
                "0 0 1 0"));
    assertThat(
            destination.rows(
                "select name from artist join album using (artist_id) where title = 'Late' or artist_id = 5000 group by 1 order by 1"))
        .containsExactly("Abba!", "Arrival!");
    List<String> conflicts = new ArrayList<>();
    project
        .ok("conflicts", "--json")
        .json()
        .get("conflicts")
        .forEach(
            each ->
                conflicts.add(
                    Stream.of("row_id", "field", "source", "staging", "destination")
                        .map(key -> each.get(key).asText())
                        .collect(joining("|"))));
    assertThat(conflicts)
        .containsExactly(
            "2|city|source|hand|Stuttgart",
            "3|city|source|source|user",
            "4|city|Oslo|hand|user",
            "5|city|source|hand|user");

    project
        .run("conflicts", "customer", "--where", "customer_id in (2, 5)", "--take", "source")
        .expect(1);
    project
        .run("conflicts", "customer", "--where", "customer_id = 3", "--take", "destination")
        .expect(1);
    project.ok("conflicts", "--take", "staging");
    assertThat(destination.rows(customers))
        .containsExactly("source|hand", "source|hand", "user|hand", "hand|hand", "source|hand");
    assertThat(destination.one("select fax from customer where customer_id = 5000"))
        .isEqualTo("user");

    List<String> settled = dump(destination);
    assertThat(project.ok("delta").out()).contains("nothing to send");
    assertThat(dump(destination)).isEqualTo(settled);

    for (int run = 0; run < 3; run++) {
      project.ok("undo", "--yes");
    }
    assertThat(destination.rows(customers))
        .extracting(row -> row.substring(0, row.indexOf('|')))
        .containsExactly("São José dos Campos", "Stuttgart", "user", "user", "user");
    // The users take their edits back, or undo would rightly leave those records.
    destination.run(
        String.join(";", theirs)
            + "; update customer set city = 'Oslo' where customer_id = 5003; update customer set city = 'Prague' where customer_id = 5004");
    project.ok("undo", "--yes");
    assertThat(dump(destination)).isEqualTo(first);
  }

  private static List<String> dump(Database database) {
    return database
        .rows("select tablename from pg_tables where schemaname = 'public' order by 1")
        .stream()
        .flatMap(table -> database.rows("select t::text from " + table + " t order by 1").stream())
        .toList();
  }
}
