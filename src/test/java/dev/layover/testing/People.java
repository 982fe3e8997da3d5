package dev.layover.testing;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/**
 * Four staged people, a destination for them, and a project that says what a test wants of its one
 * table.
 */
public record People(Database source, Database destination, TestProject project) {

  /** The YAML goes under the table. What goes nowhere is omitted. */
  public static People of(Engine engine, String yaml) {
    Database source =
        Database.sqlite(
            """
            create table people (id integer primary key, "Full Name" text, email text, priority text, user_data text);
            create table teams (code text, label text);
            insert into teams values ('sal', 'Sales'), ('eng', 'Engineering');
            insert into people values
              (1, 'Ann', 'ann@x', '1', '{"department": {"name": "sales"}}'), (2, 'Bo', '', '5', '{"department": {"name": "Engineering"}}'),
              (3, 'Cy', 'cy', '9', '{}'), (4, 'Di', null, 'high', null)""");
    Database destination =
        engine.make(
            """
            create table teams (id serial primary key, code text, label text);
            create table people (id serial primary key, full_name text, email text, a text, b text, n int, team int references teams)""");
    String tables =
        "tables:\n  people:\n    omit: [priority, user_data]\n" + yaml.indent(4) + "  teams: {}\n";
    return new People(source, destination, TestProject.of(source, destination, tables).backedUp());
  }

  public static People of(String yaml) {
    return of(Engine.SQLITE, yaml);
  }

  /** These columns of the destination, by name. */
  public List<String> sent(String columns) {
    return destination.rows("select " + columns + " from people order by full_name");
  }

  /** Each row's code, or else its state. */
  public String states() {
    return String.join(
        " ",
        project
            .staging()
            .rows(
                "select coalesce(status_referencecode, layover.state(people)) from people order by row_id"));
  }

  public List<String> log(int run) {
    return project
        .ok("runs", Integer.toString(run), "--json")
        .json()
        .get("log")
        .valueStream()
        .map(JsonNode::asText)
        .toList();
  }

  public void edit(String sql) {
    project.staging().run(sql);
  }
}
