package dev.layover.history;

import dev.layover.testing.Database;
import dev.layover.testing.Engine;
import dev.layover.testing.TestProject;
import dev.layover.testing.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.file.PathUtils;

/** The three databases and the project of one history. */
final class World implements AutoCloseable {
  private static final String SCHEMA =
      """
      create table staff (id serial primary key, tag text not null, name text, note text);
      create table clients (id serial primary key, tag text not null, name text, note text, staff_id int references staff%s);
      create table invoices (id serial primary key, tag text not null, name text, note text, client_id int not null references clients%s, amount int, status text);
      """;

  private static final String POSTGRES_TRIGGERS =
      """
      create function keep_balance() returns trigger language plpgsql as $$ begin
        update clients set balance = balance - old.amount where id = old.client_id;
        update clients set balance = balance + new.amount where id = new.client_id;
        return null; end $$;
      create trigger balance after insert or update or delete on invoices for each row execute function keep_balance();
      """;

  private static final String SQLITE_TRIGGERS =
      """
      create trigger added after insert on invoices begin %1$s end;
      create trigger changed after update on invoices begin %2$s %1$s end;
      create trigger deleted after delete on invoices begin %2$s end;
      """
          .formatted(
              "update clients set balance = balance + new.amount where id = new.client_id;",
              "update clients set balance = balance - old.amount where id = old.client_id;");

  private static final String PROJECT =
      """
      chunk_rows: %d
      tables:
        staff: {match: {by: [tag], then: link}}
        clients: {}
        invoices: {filter: "[status] = 'open'", totals: [{sum: amount, by: client_id}]}
      """;

  /** Everything that was done, a line for each statement and command. */
  final List<String> transcript = new ArrayList<>();

  final boolean sourceReusesKeys;
  final boolean destinationReusesKeys;
  final TestProject project;
  final Client source;
  final Client staging;
  final Client destination;
  private final List<Database> databases;

  World(Dice dice, Engine destinationEngine) {
    destinationReusesKeys = destinationEngine == Engine.SQLITE;
    String triggers = destinationReusesKeys ? SQLITE_TRIGGERS : POSTGRES_TRIGGERS;
    Database from =
        make("source", dice.oneIn(4) ? Engine.POSTGRESQL : Engine.SQLITE, SCHEMA.formatted("", ""));
    sourceReusesKeys = from.url().startsWith("sqlite:");
    Database to =
        make(
            "destination",
            destinationEngine,
            SCHEMA.formatted(
                    ", balance int not null default 0", dice.oneIn(2) ? " on delete cascade" : "")
                + (dice.oneIn(2) ? triggers : ""));
    String yaml = PROJECT.formatted(2 + dice.below(5));
    transcript.add("layover.yml:\n" + yaml.strip());
    project = TestProject.of(from, to, yaml);
    databases = List.of(from, to, project.staging());
    source = new Client("source", from, transcript);
    destination = new Client("destination", to, transcript);
    staging = new Client("staging", project.staging(), transcript);
    if (destinationReusesKeys) {
      destination.change("pragma foreign_keys = on");
    }
  }

  private Database make(String name, Engine engine, String script) {
    transcript.add(name + " (" + engine + "):\n" + engine.spell(script).strip());
    return engine.make(script);
  }

  @Override
  public void close() throws IOException {
    List.of(source, staging, destination).forEach(Client::close);
    for (Database database : databases) {
      if (database.url().startsWith("sqlite:")) {
        PathUtils.deleteDirectory(
            Path.of(database.url().substring("sqlite:".length())).getParent());
      } else {
        Database.at(TestServer.url("postgres"))
            .run("drop database " + database.one("select current_database()") + " with (force)");
      }
    }
    PathUtils.deleteDirectory(project.folder);
  }
}
