package dev.layover.web;

import dev.layover.testing.BrowserWindow;
import dev.layover.testing.Database;
import dev.layover.testing.Extended;
import dev.layover.testing.ServedConsole;
import dev.layover.testing.TestProject;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** Gives each test a small firm on PostgreSQL with its console, and each class a browser. */
@Extended
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ScreenTestBase {
  static final String TABLES =
      """
      create table client (id serial primary key, name text, email text %s, since date);
      create table matter (id serial primary key, client_id int not null references client, title text);""";

  /** Clients 2 and 4 have no email, which the destination requires. Each client has two matters. */
  static final String ROWS =
      """
      insert into client values (1, 'Ann', 'ann@example.org', '2020-01-31'), (2, 'Bo', null, null), (3, 'Cy', 'cy@example.org', null), (4, 'Di', null, null);
      insert into matter select i, (i + 1) / 2, 'Matter ' || i from generate_series(1, 8) i;""";

  BrowserWindow window;
  Database source;
  Database destination;
  TestProject project;
  ServedConsole console;

  @BeforeAll
  void openBrowser() {
    window = new BrowserWindow();
  }

  @AfterAll
  void closeBrowser() {
    if (window != null) {
      window.close();
    }
  }

  @AfterEach
  void stopConsole() {
    if (console != null) {
      window.open(URI.create("about:blank"));
      console.close();
      console = null;
    }
    window.requireNoErrors();
  }

  /** Makes the firm, backs it up and serves it. */
  void serveFirm(String yaml) {
    serve(TABLES.formatted("") + ROWS, TABLES.formatted("not null"), yaml);
  }

  void serveFirm() {
    serveFirm("tables: {client: {}, matter: {}}\n");
  }

  void serve(String from, String to, String yaml) {
    source = Database.postgres(from);
    destination = Database.postgres(to);
    project = TestProject.of(source, destination, yaml).backedUp();
    console = new ServedConsole(project);
  }

  BrowserWindow open(String path) {
    return window.open(console.url.resolve(path));
  }

  /** Agrees to the command whose page is open, once that has named the destination. */
  BrowserWindow agreeToWrite() {
    return window
        .showsIn("#stage", "This writes to: new postgresql://")
        .press("Yes, write to new")
        .showsIn("#stage", "Done");
  }

  List<String> staged(String query) {
    return project.staging().rows(query);
  }
}
