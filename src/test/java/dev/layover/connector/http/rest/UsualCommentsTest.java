package dev.layover.connector.http.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import dev.layover.testing.api.RestSimulator;
import dev.layover.testing.api.Simulator;
import dev.layover.text.Json;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Fault 107, for a comment that arrives while Layover writes the ticket's other children. */
class UsualCommentsTest {
  /** With 403, Layover may not read the comment. Under /remarks, only the count shows it. */
  @ParameterizedTest
  @CsvSource({
    "comments, 200, /comments",
    "comments, 403, /comments",
    "remarks, 200, comments_count"
  })
  void undoLeavesOnlyTheTicketThatHasAComment(String list, int status, String reason) {
    try (RestSimulator api = new RestSimulator()) {
      Database source =
          Database.sqlite(
              """
              create table tickets (id integer primary key, title text);
              create table hours (id integer primary key, ticket_id int not null references tickets, minutes int);
              insert into tickets values (1, 'discussed'), (2, 'quiet');
              insert into hours values (1, 1, 10), (2, 2, 20)""");
      TestProject project =
          TestProject.between(
                  Json.write(source.url()),
                  api.connection("settle_time: 0s"),
                  "tables: {tickets: {to: /tickets}, hours: {to: /hours}}")
              .backedUp();
      api.before =
          asked -> {
            if (asked.method().equals("POST") && asked.path().equals("/tickets")) {
              ObjectNode ticket =
                  ((ObjectNode) asked.json()).put("updated_at", "1").put("comments_count", 0);
              return Simulator.Answer.of(201, api.add("/tickets", ticket));
            }
            if (status != 200 && asked.path().equals("/tickets/501/comments")) {
              return Simulator.Answer.of(status, Json.object());
            }
            if (asked.method().equals("POST")) {
              int id = asked.json().get("ticket_id").asInt();
              ObjectNode ticket = api.all("/tickets").get(id - 501).put("updated_at", "2");
              if (id == 501) {
                api.add("/tickets/501/" + list, Json.object().put("text", "Theirs"));
                ticket.put("comments_count", 1);
              }
            }
            return null;
          };
      project.ok("restore", "--threads", "1");

      assertThat(project.run("undo", "--yes").expect(1).out()).contains(reason);

      assertThat(api.all("/tickets"))
          .extracting(each -> each.get("title").asText())
          .containsExactly("discussed");
    }
  }

  @ParameterizedTest
  @CsvSource({"/hours, false, true", "/hours, true, false", "/comments, false, false"})
  void undoLeavesAParentThatItsChildMovedUnlessItCanLookForComments(
      String children, boolean listsComments, boolean isLeft) {
    try (RestSimulator api = new RestSimulator()) {
      Database source =
          Database.sqlite(
              """
              create table tickets (id integer primary key, title text);
              create table child (id integer primary key, ticket_id int not null references tickets);
              insert into tickets values (1, 'parent'), (2, 'alone');
              insert into child values (1, 1)""");
      TestProject project =
          TestProject.between(
                  Json.write(source.url()),
                  api.connection("settle_time: 0s"),
                  "tables: {tickets: {to: /tickets}, child: {to: " + children + "}}")
              .backedUp();
      api.before =
          asked -> {
            if (asked.is("POST", "/tickets")) {
              return Simulator.Answer.of(
                  201, api.add("/tickets", ((ObjectNode) asked.json()).put("updated_at", "1")));
            }
            if (asked.is("POST", children)) {
              api.all("/tickets").get(0).put("updated_at", "2");
            }
            return asked.path().matches("/tickets/\\d+/.*")
                ? listsComments ? Simulator.Answer.of(200, "[]") : Simulator.Answer.of(404, "")
                : null;
          };
      project.ok("restore", "--threads", "1");

      String out = project.run("undo", "--yes").expect(isLeft ? 1 : 0).out();

      if (isLeft) {
        assertThat(out).contains("assume_no_comments: true");
        assertThat(api.all("/tickets"))
            .extracting(each -> each.get("title").asText())
            .containsExactly("parent");
        project
            .edit("settle_time: 0s", "settle_time: 0s, assume_no_comments: true")
            .ok("undo", "--run", "2", "--yes");
      }
      assertThat(api.all("/tickets")).isEmpty();
    }
  }
}
