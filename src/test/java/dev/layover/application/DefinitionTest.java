package dev.layover.application;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Database;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.testing.api.RestSimulator;
import dev.layover.testing.api.Simulator;
import dev.layover.testing.app.Projects;
import dev.layover.text.Jq;
import dev.layover.text.Json;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a definition of one's own can describe, against a plain API. */
class DefinitionTest {
  private static final String TICKETS =
      """
      model: service-desk
      tables:
        incidents:
          list: GET /tickets
          item: /tickets/{id}
          create: POST /tickets
          identify: [title]
          fields:
            title: subject
      """;

  private final RestSimulator api = new RestSimulator();
  private final Database source =
      Database.sqlite(
          """
          create table incidents (id integer primary key, title text, status text);
          insert into incidents values (1, 'Same', 'open'), (2, 'Same', 'closed'), (3, 'Other', 'closed');
          create table comments (id integer primary key, incident_id integer, body text);
          insert into comments values (1, 1, 'First'), (2, 1, 'Second')""");

  @AfterEach
  void stop() {
    api.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"LOST_BEFORE", "LOST_AFTER", "ERROR_AFTER", "CUT"})
  void twinsWhoseRepliesAreLostArriveOnceEach(Simulator.Fault fault) {
    api.add("/tickets", Json.object().put("subject", "Same"));
    TestProject project = project(TICKETS, "", "incidents: {}");
    project.run("restore").refused("accept duplicates:incidents");
    project.ok("accept", "duplicates:incidents", "--reason", "They are others");
    api.script("POST", "/tickets", fault, fault, fault);
    project.ok("restore");

    assertThat(subjects()).containsExactlyInAnyOrder("Same", "Same", "Same", "Other");
    assertThat(project.staging().rows("select distinct result_id from incidents"))
        .hasSize(3)
        .doesNotContain("501");
  }

  @Test
  void withoutIdentifyALostReplyIsInDoubt() {
    TestProject project =
        project(TICKETS.replace("    identify: [title]\n", ""), "", "incidents: {}");
    api.script("POST", "/tickets", Simulator.Fault.LOST_AFTER);
    project.run("restore").expect(1);

    assertThat(
            project
                .staging()
                .number("select count(*) from incidents where status_referencecode = 'IN_DOUBT'"))
        .isOne();
    assertThat(subjects()).hasSize(3);
  }

  @Test
  void aLostReplyIsInDoubtIfTheApplicationRewritesWhatIdentifiesARecord() {
    TestProject project = project(TICKETS, "", "incidents: {}");
    api.before =
        asked ->
            asked.method().equals("POST")
                ? Simulator.Answer.of(
                    201,
                    api.add(
                        "/tickets",
                        Json.object()
                            .put("subject", "Re: " + asked.json().get("subject").asText())))
                : null;
    api.script("POST", "/tickets", Simulator.Fault.LOST_AFTER);
    project.run("restore", "--threads", "1").expect(1);

    assertThat(project.staging().one("select status_referencecode from incidents where id = '1'"))
        .isEqualTo("IN_DOUBT");
    assertThat(subjects()).hasSize(3);
  }

  @Test
  void aRecordThatSomeoneElseAddedMeanwhileIsNotTakenForTheLostOne() {
    source.run(
        "alter table incidents add description text; update incidents set description = 'Ours'");
    TestProject project = project(TICKETS + "      description: text\n", "", "incidents: {}");
    api.faults =
        asked -> {
          if (!asked.json().path("subject").asText().equals("Other")) {
            return Simulator.Fault.NONE;
          }
          api.add("/tickets", Json.object().put("subject", "Other").put("text", "Theirs"));
          return Simulator.Fault.ERROR_BEFORE;
        };
    project.run("restore").expect(1);

    assertThat(
            project
                .staging()
                .one(
                    "select status_description from incidents where id = '3' and result_id is null"))
        .contains("has another description");
  }

  @Test
  void aLostReplyAmongManyTwinsIsFoundByTheirIds() {
    source.run(
        "with recursive n(i) as (values (10) union all select i + 1 from n where i < 119) insert into incidents select i, 'Same', 'open' from n");
    TestProject project = project(TICKETS, "", "incidents: {}");
    api.pageSize = 100;
    AtomicInteger posts = new AtomicInteger();
    api.faults =
        asked ->
            asked.method().equals("POST") && posts.incrementAndGet() == 110
                ? Simulator.Fault.ERROR_AFTER
                : Simulator.Fault.NONE;
    project.ok("restore");

    assertThat(subjects()).hasSize(113);
    assertThat(project.staging().number("select count(distinct result_id) from incidents"))
        .isEqualTo(113);
  }

  @Test
  void aRefusedStepTakesItsRecordBack() {
    TestProject project =
        project(
            TICKETS.replace("POST /tickets", "{call: POST /tickets, then: [update]}")
                + "      status: {name: state, create: false}\n",
            "",
            "incidents: {}");
    api.before =
        asked ->
            asked.method().equals("PATCH") && asked.json().path("state").asText().equals("closed")
                ? Simulator.Answer.of(422, Map.of("error", "Not yet"))
                : null;
    project.run("restore").expect(1);
    assertThat(api.all("/tickets"))
        .singleElement()
        .satisfies(ticket -> assertThat(ticket.get("state").asText()).isEqualTo("open"));

    api.before = asked -> null;
    project.ok("retry");
    assertThat(api.all("/tickets"))
        .extracting(ticket -> ticket.get("state").asText())
        .containsExactlyInAnyOrder("open", "closed", "closed");
  }

  @Test
  void anEmbeddedListIsWrittenEditedReadAndEmptied() {
    String notes =
        """
          comments:
            id: [incident_id, body]
            embedded: {in: incident_id, list: notes}
            fields: {incident_id: {required: true}, body: text, internal: hidden}
        """;
    TestProject project = project(TICKETS + notes, "", "incidents: {}, comments: {}");
    project.ok("restore");
    project.staging().run("update comments set internal = true where body = 'Second'");
    project.ok("tweak");
    assertThat(
            api.all("/tickets").stream()
                .filter(ticket -> ticket.has("notes"))
                .map(ticket -> ticket.get("notes").toString()))
        .containsExactly("[{\"text\":\"First\"},{\"text\":\"Second\",\"hidden\":true}]");

    TestProject reader =
        Projects.connected(connection(""), null).write("desk/app.yml", TICKETS + notes);
    reader.ok("init", "--source", "old");
    assertThat(
            reader
                .backedUp()
                .staging()
                .rows(
                    "select title || ' ' || body from comments c join incidents i on i.id = c.incident_id order by c.row_id"))
        .containsExactly("Same First", "Same Second");

    project.ok("undo", "--yes");
    project.ok("undo", "--yes");
    assertThat(api.all("/tickets")).isEmpty();
  }

  @Test
  void aPutKeepsWhatItDoesNotChangeAndValuesKeepTheirTypes() {
    String notes =
        "  comments: {id: [incident_id, body], embedded: {in: incident_id, list: notes}, fields: {incident_id: {required: true}, body: text}}\n";
    source.run("insert into comments values (3, 1, 'First')");
    TestProject project =
        project(
            TICKETS
                + "      status: {name: \"phases[0]\", values: {open: 1, closed: 2}}\n    update_method: put\n"
                + notes,
            "",
            "incidents: {}, comments: {}");
    project.run("restore", "--threads", "1").expect(1);
    assertThat(project.staging().one("select status_referencecode from comments where id = '3'"))
        .isEqualTo("MATCH_FOUND");

    api.all("/tickets").get(0).put("theirs", true);
    project
        .staging()
        .run(
            "update incidents set title = 'Edited' where id = '1'; delete from comments where id = '3'");
    project.ok("tweak");
    assertThat(api.all("/tickets").get(0).toString())
        .isEqualTo(
            "{\"subject\":\"Edited\",\"phases\":[1],\"id\":501,\"notes\":[{\"text\":\"First\"},{\"text\":\"Second\"}],\"theirs\":true}");
    assertThat(project.run("verify").out()).doesNotContain("status");
  }

  @Test
  void itemsWithNoNumericIdsKeepTheOrderOfTheirList() {
    String notes =
        "  comments: {id: [incident_id, body], embedded: {in: incident_id, list: notes, of_values: true}, fields: {incident_id: {required: true}, body: value}}\n";
    try (RestSimulator old = new RestSimulator()) {
      old.add("/tickets", Json.read("{\"subject\": \"A\", \"notes\": [\"z\", \"a\", \"m\"]}"));
      TestProject project =
          Projects.connected(
                  old.connection("").replace("type: rest", "type: ./desk"), connection(""))
              .write("desk/app.yml", TICKETS + notes);
      Projects.init(project);
      project.backedUp().ok("restore");
      assertThat(api.all("/tickets").get(0).get("notes").toString())
          .isEqualTo("[\"z\",\"a\",\"m\"]");

      old.all("/tickets").get(0).put("notes", "z, a");
      assertThat(project.run("backup").err()).contains("a record has no list there");
    }
  }

  @Test
  void aHookStandsInForOneCall() {
    TestProject project =
        project(
                TICKETS.replace("POST /tickets", "{script: hooks.py, function: create}"),
                "",
                "incidents: {}")
            .write(
                "desk/hooks.py",
                """
                def create(api, row):
                    made = api.call("POST", "/tickets", body={"subject": row["title"]})
                    return api.call("PATCH", f"/tickets/{made['id']}", body={"published": True})
                """);
    project.ok("restore");
    assertThat(api.all("/tickets"))
        .hasSize(3)
        .allMatch(ticket -> ticket.get("published").asBoolean());
    project.ok("verify");
  }

  @Test
  void aProjectSetsVariablesAndOverridesCallsAndAnErrorMayMeanTryLater() {
    String definition =
        "variables: {queue: {about: The queue}}\nerrors: [{status: 400, text: indexing, retry: true}]\n"
            + TICKETS.replace("/tickets", "/queues/{queue}/tickets");
    TestProject project =
        project(
            definition,
            ", variables: {queue: a/b}, override: {tables: {incidents: {fields: {title: headline}}}}",
            "incidents: {}");
    AtomicInteger refusals = new AtomicInteger(2);
    api.before =
        asked ->
            asked.method().equals("POST") && refusals.getAndDecrement() > 0
                ? Simulator.Answer.of(400, Map.of("error", "Still indexing"))
                : null;
    project.ok("restore");

    assertThat(api.all("/queues/a%2Fb/tickets"))
        .extracting(ticket -> ticket.get("headline").asText())
        .containsExactlyInAnyOrder("Same", "Same", "Other");
    project
        .edit("variables: {queue: a/b}, ", "")
        .run("status")
        .refused("needs the variable \"queue\": The queue");
  }

  @Test
  void whatHasNoPlaceIsListedByCheckAndTheReportAndAColumnOfOnesOwnIsRefused() {
    TestProject project =
        project(
            "title: Desk\nlosses: {comments: it has no comments}\n" + TICKETS,
            "",
            "incidents: {}, comments: {}");
    assertThat(project.ok("check", "--json").json().get("left_behind"))
        .extracting(JsonNode::asText)
        .containsExactly(
            "incidents: status (Desk has no place for it; 3 rows)",
            "comments: every row (it has no comments)");
    project.ok("restore");
    project.ok("verify");
    project.ok("report", "-o", "report.html");
    assertThat(project.read("report.html"))
        .contains("status (Desk has no place for it; 3 rows)", "comments (it has no comments)");

    project.staging().run("alter table incidents add mood text");
    project.run("check").refused("has nowhere to send mood");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "list: GET|lst: GET|desk/app.yml:4|Did you mean \"list\"",
        "POST /tickets|/tickets|desk/app.yml:6|a method and a path",
        "{id}|{number}|desk/app.yml:5|no field, variable or earlier reply",
        "[title]|[titel]|desk/app.yml:7|is not under \"fields\"",
        "title: subject|title: {read: '.a.['}|desk/app.yml:9|the jq",
        "title: subject|caller_id: author|desk/app.yml:9|refers to \"users\"",
        "{id}|:id|desk/app.yml:5|stands in braces",
        "title: subject|status: {name: s, values: {todo: open}}|desk/app.yml:9|comes first",
        "incidents:|tickets:|desk/app.yml:3|tickets",
        "tables:|connection: {token: abc}|desk/app.yml:2|no address, login or secret"
      })
  void aMistakeIsRefusedWithItsLine(String right, String wrong, String line, String cause) {
    String definition =
        TICKETS.replace(right, right.equals("tables:") ? wrong + "\n" + right : wrong);
    new TestProject(Scratch.folder())
        .write("desk/app.yml", definition)
        .run("app", "list", "./desk")
        .refused(line, cause);
  }

  @Test
  void jqCannotReadTheEnvironment() {
    assertThatThrownBy(() -> Jq.of("env.PATH").first(Json.object(), Json.object()))
        .isInstanceOf(Jq.Failure.class);
    assertThatThrownBy(() -> Jq.of("$ENV.PATH").first(Json.object(), Json.object()))
        .isInstanceOf(Jq.Failure.class);
  }

  @Test
  void aProbeSaysWhichFieldDoesNotComeBackAndLeavesNothing() {
    TestProject project =
        project(TICKETS + "      description: {write: text, read: body}\n", "", "incidents: {}");
    project.run("app", "probe", "new").refused("--yes");
    assertThat(api.count("POST", ".*")).isZero();

    assertThat(project.run("app", "probe", "new", "--yes").expect(1).out())
        .contains(
            "incidents: create ok, read ok, find ok, update ok, delete ok",
            "Came back: title",
            "Did not come back: description: sent probe");
    assertThat(api.all("/tickets")).isEmpty();
  }

  private String connection(String keys) {
    return api.connection(Projects.SETTLE_TIME + keys).replace("type: rest", "type: ./desk");
  }

  private TestProject project(String definition, String keys, String tables) {
    return TestProject.between(
            Json.write(source.url()),
            connection(keys),
            "model: service-desk\ntables: {" + tables + "}\n")
        .write("desk/app.yml", definition)
        .backedUp();
  }

  private List<String> subjects() {
    return api.all("/tickets").stream().map(ticket -> ticket.get("subject").asText()).toList();
  }
}
