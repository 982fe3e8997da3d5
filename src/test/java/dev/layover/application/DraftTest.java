package dev.layover.application;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Database;
import dev.layover.testing.PublicData;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.testing.api.RestSimulator;
import dev.layover.testing.app.Projects;
import dev.layover.text.Json;
import org.junit.jupiter.api.Test;

/** Definitions that {@code app new} drafts must work as they are. */
class DraftTest {
  private static final String OPEN_API =
      """
      openapi: 3.0.0
      info: {title: Desk}
      paths:
        /tickets:
          get: {responses: {"200": {content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Ticket"}}}}}}}
          post: {requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}}}
        /tickets/{ticket}: {get: {}, patch: {}, delete: {}}
        /tickets/{ticket}/replies:
          get: {responses: {"200": {content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Reply"}}}}}}}
          post: {requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}}}
        /tickets/{ticket}/replies/{reply}: {get: {}, put: {}, delete: {}}
      components:
        schemas:
          Ticket: {required: [subject], properties: {id: {}, subject: {}, dueDate: {}, mood: {}}}
          Reply: {properties: {id: {}, text: {}}}
      """;

  private static final String CLIENTS =
      "create table Client (ClientNo integer primary key, FullName text, Kind text);";

  @Test
  void oneFromOpenApiPassesItsProbe() {
    try (RestSimulator api = new RestSimulator()) {
      TestProject project =
          Projects.connected(api.connection("").replace("type: rest", "type: ./desk"), null)
              .write("openapi.yml", OPEN_API);
      project.ok("app", "new", "desk", "--openapi", "openapi.yml");

      assertThat(project.read("desk/app.yml"))
          .contains(
              "model: service-desk",
              "title: {name: subject, required: true}",
              "GET /tickets/{incident_id}/replies",
              "# Also in a record: mood");
      assertThat(project.ok("app", "probe", "old", "--yes").out())
          .contains(
              "Came back: title, due_on",
              "comments: create ok, read ok, find ok, update ok, delete ok");
      project.run("app", "new", "desk", "--openapi", "openapi.yml").refused("is there already");
    }
  }

  @Test
  void oneFromCliosDescriptionIsValid() {
    TestProject project = new TestProject(Scratch.folder());
    project.ok(
        "app",
        "new",
        "firm",
        "--openapi",
        PublicData.folder("clio").resolve("openapi.json").toString());
    assertThat(project.ok("app", "list", "./firm").out())
        .contains("in the model practice", "contacts", "matters", "tasks");
  }

  @Test
  void oneFromAProjectServesTheNextClientOnBothSides() {
    Database first = Database.sqlite(CLIENTS + "insert into Client values (1, 'Alder', 'C')");
    TestProject finished =
        TestProject.of(
            first,
            Database.sqlite(CLIENTS),
            """
            model: practice
            tables:
              contacts:
                from: {query: "select * from Client where FullName <> ''"}
                columns: {id: ClientNo, name: FullName, is_company: {from: Kind, map: {C: true, P: false}}}
                to: Client
                fields: {FullName: name, Kind: {sql: "case when is_company then 'C' else 'P' end"}}
            """);
    finished.ok("app", "new", "reads", "--connection", "old");
    finished.ok("app", "new", "writes", "--connection", "new");
    assertThat(finished.read("reads/app.yml")).doesNotContain("sqlite");

    Database next =
        Database.sqlite(
            CLIENTS + "insert into Client values (7, 'Birch', 'C'), (8, '', 'C'), (9, 'Di', 'P')");
    Database destination = Database.sqlite(CLIENTS);
    TestProject project =
        Projects.connected(
                "{type: ./reads, url: " + Json.write(next.url()) + "}",
                "{type: ./writes, url: " + Json.write(destination.url()) + "}")
            .write("reads/app.yml", finished.read("reads/app.yml"))
            .write("writes/app.yml", finished.read("writes/app.yml"));
    Projects.init(project);
    project.backedUp().ok("restore");
    assertThat(destination.rows("select FullName || Kind from Client order by 1"))
        .containsExactly("BirchC", "DiP");
  }
}
