package dev.layover.connector.http.rest;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.testing.Database;
import dev.layover.testing.TestProject;
import dev.layover.testing.api.RestSimulator;
import dev.layover.testing.api.Simulator;
import dev.layover.text.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestShapesTest {
  private final RestSimulator api = new RestSimulator();

  @AfterEach
  void stop() {
    api.close();
  }

  private TestProject reading(String keys, String tables) {
    return TestProject.between(api.connection(keys), "\"sqlite:unused\"", "tables:\n  " + tables)
        .edit("destination: new\n", "");
  }

  /** Fault 44: pages of 3, 1, 0 and 2 records, each cut off at the first try. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      paging: link                                                    | p      | 0 1 2 3
      paging: cursor, page_parameter: p, next: $.meta.after, records: $.body.rows | p | 0 1 2 3
      paging: page                | page   | 0 1 2 3
      paging: offset, page_size: 3                                    | offset | 0 3 4 7
      """)
  void shortEmptyAndCutPagesLoseNoRecord(String keys, String parameter, String starts) {
    List<String> pages = List.of("1 2 3", "4", "", "5 6");
    Set<String> seen = ConcurrentHashMap.newKeySet();
    api.faults =
        asked -> seen.add(asked.query().toString()) ? Simulator.Fault.CUT : Simulator.Fault.NONE;
    api.before =
        asked -> {
          int page =
              List.of(starts.split(" ", -1)).indexOf(asked.query().getOrDefault(parameter, "0"));
          String records =
              "["
                  + (page < 0 ? "" : pages.get(page))
                      .replace(" ", ",")
                      .replaceAll("\\d", "{\"id\": $0}")
                  + "]";
          return keys.contains("cursor")
              ? Simulator.Answer.of(
                  200,
                  "{\"body\": {\"rows\": "
                      + records
                      + "}, \"meta\": {\"after\": "
                      + (page < 3 ? page + 1 : null)
                      + "}}")
              : Simulator.Answer.of(
                  200,
                  records,
                  "Link",
                  keys.contains("link") && page < 3 ? "<?p=" + (page + 1) + ">; rel=\"next\"" : "");
        };

    assertThat(reading(keys, "t: {}").backedUp().staging().rows("select id from t order by row_id"))
        .containsExactly("1", "2", "3", "4", "5", "6");
  }

  /** Fault 13, in keyset paging, in a reference and in a result. */
  @Test
  void longIdsStayExact() {
    api.before =
        asked ->
            !asked.is("GET", "/t")
                ? null
                : Simulator.Answer.of(
                    200,
                    switch (asked.query().getOrDefault("after", "")) {
                      case "" -> "[{\"id\": 9007199254740995, \"madeBy\": null}]";
                      case "9007199254740995" ->
                          "[{\"id\": 9007199254740996, \"madeBy\": 9007199254740995, \"late\": {\"n\": 0.10}}]";
                      default -> "[]";
                    });
    api.nextId = 9007199254740997L;
    TestProject project =
        TestProject.between(
                api.connection("paging: keyset"),
                api.connection(""),
                "tables: {t: {to: /copy, references: {made_by: t}}}")
            .backedUp();

    project.ok("restore");

    assertThat(project.staging().rows("select id, result_id from t order by 1"))
        .containsExactly("9007199254740995|9007199254740997", "9007199254740996|9007199254740998");
    assertThat(api.all("/copy").get(1))
        .hasToString("{\"madeBy\":9007199254740997,\"late\":{\"n\":0.10},\"id\":9007199254740998}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"data": [{"id": 1}], "next_cursor": "abc"}   |                | says that it has more
      {"data": [{"id": 1}], "meta": {"total": 40}}  |                | says that it has 40
      {"data": [], "meta": {"p": {"pageCount": 3}}} |                | says that it has more
          {"records": [{"id": 1}], "offset": "itr1"}    |                | says that it has more
          {"records": [{"id": 1}], "totalSize": 40}     |                | says that it has 40
          [{"id": 1}]                                   | paging: page   | does not know the parameter "page"
      {"data": [{"id": 1}], "next": "/t"}           |                | lead in a circle
      {"a": [], "b": []}                            |                | Name the list with "records:"
      """)
  void aListThatMayNotBeWholeIsRefused(String page, String keys, String message) {
    api.before = asked -> Simulator.Answer.of(200, page);

    reading(requireNonNullElse(keys, ""), "t: {}").run("backup").refused(message);
  }

  @Test
  void childrenAreReadUnderTheirParentsEscapedPaths() {
    Stream.of("a/b?", "c").forEach(id -> api.add("/matters", Json.object().put("id", id)));
    api.add("/matters/a%2Fb%3F/tasks", Json.object().put("name", "first"));
    api.add("/matters/c/tasks", Json.object().put("name", "second"));

    TestProject project =
        reading(
                "",
                "tasks: {from: '/matters/{matter_id}/tasks', references: {matter_id: matters}}\n  matters: {}")
            .backedUp();

    assertThat(project.staging().rows("select matter_id, name from tasks order by 1"))
        .containsExactly("a/b?|first", "c|second");
  }

  @Test
  void valuesKeepTheirTypesOrFailTheirRow() {
    Database source =
        Database.postgres(
            """
        create table t (id int primary key, n numeric, f float8, b bool, at timestamptz, raw bytea, tags text[], doc jsonb, "order" text);
        insert into t values (1, 12345678901234567890.50, 1e-7, true, '2024-02-29 23:15:00.5+01', '\\x00ff', '{a,"b c"}', '{"k": [1]}', '007'), (2, 1, 'NaN', null, null, null, null, null, null)""");
    TestProject project =
        TestProject.between(
                Json.write(source.url()),
                api.connection(""),
                "tables: {t: {fields: {big: {formula: \"[n] > 1\"}}}}")
            .backedUp();

    project.run("restore").expect(1);

    assertThat(api.all("/t"))
        .singleElement()
        .isEqualTo(
            Json.read(
                    """
        {"n": 12345678901234567890.50, "f": 1E-7, "b": true, "at": "2024-02-29T22:15:00.5Z", "raw": "AP8=", "tags": ["a", "b c"], "doc": {"k": [1]}, "order": "007", "big": true}""")
                .<ObjectNode>deepCopy()
                .put("id", 501L));
    assertThat(project.staging().one("select status_subject from t where id = 2"))
        .isEqualTo("f: the value cannot be written in JSON: \"NaN\"");
  }

  @Test
  void nestedBodiesMethodsAndPathsToTheIdAreTheProjectsToSay() {
    ObjectNode[] held = new ObjectNode[1];
    api.before =
        asked -> {
          if (asked.is("PUT", "/v2/people|/v2/person/p%2F1")) {
            held[0] = (ObjectNode) asked.json().get("person");
            held[0].putObject("meta").put("uid", "p/1").put("number", "P-1");
          }
          return Simulator.Answer.of(200, Map.of("out", Map.of("it", held[0])));
        };
    Database source =
        Database.sqlite(
            "create table t (id integer primary key, city text, zip text); insert into t values (1, 'Oslo', '0150')");
    TestProject project =
        TestProject.between(
                Json.write(source.url()),
                api.connection(
                    "resources: {/v2/people: {wrap: person, record: $.out.it, id: $.meta.uid, item: '/v2/person/{id}', create_method: PUT, update_method: PUT}}"),
                "tables: {t: {to: /v2/people, reference_code: meta.number, fields: {address.city: city, address.zip: zip}}}")
            .backedUp();

    project.ok("restore");
    assertThat(project.staging().one("select result_id, result_referencecode from t"))
        .isEqualTo("p/1|P-1");
    held[0].withObjectProperty("address").put("zip", "theirs");
    project.staging().run("update t set city = 'Bergen', zip = '5003'");
    project.run("tweak").expect(1);

    assertThat(held[0].get("address")).hasToString("{\"city\":\"Bergen\",\"zip\":\"theirs\"}");
    assertThat(project.staging().one("select status_subject from t")).contains("address.zip");
  }

  @Test
  void aServerThatIgnoresASearchMatchesNoStranger() {
    api.ignoresQueries = true;
    Stream.of("x", "y", "b").forEach(name -> api.add("/t", Json.object().put("name", name)));
    Database source =
        Database.sqlite(
            "create table t (id integer primary key, name text); insert into t values (1, 'a'), (2, 'b'), (3, 'a'), (4, ''), (5, '')");
    TestProject project =
        TestProject.between(
                Json.write(source.url()), api.connection(""), "tables: {t: {match: {by: name}}}")
            .backedUp();

    project.ok("restore", "--threads", "1");

    assertThat(project.staging().rows("select result_id from t order by id"))
        .containsExactly("504", "503", "504", "505", "506");
  }
}
