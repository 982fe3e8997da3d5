package dev.layover.web;

import static dev.layover.testing.ServedConsole.get;
import static dev.layover.testing.ServedConsole.post;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Database;
import dev.layover.testing.ServedConsole;
import dev.layover.testing.TestProject;
import dev.layover.text.Json;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The ways in which someone with the second URL could work out what it masks. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WatcherLeaksTest {
  private static final String SECRET = "hunter2-of-old";

  private TestProject project;
  private ServedConsole console;

  @BeforeAll
  void serve() {
    String tables =
        """
        create table client (id int primary key, name text, town text, zip text, note text);
        create table setting (id int primary key, v text);
        create table link (id int primary key, client_id int references client, url text, seen date);""";
    Database source =
        Database.postgres(
            tables
                + """
        insert into client values (1, 'Zelda', 'Leeds', 'L1', 'b'), (2, 'Ann', 'York', 'L1', 'pw %s'), (3, 'Mo', 'Bath', 'B1', 'z');
        insert into setting select i, case when i %% 3 = 0 then 'x' else 'x%<s' end from generate_series(1, 18000) i;
        insert into link select i, 2, repeat('x', 70) || '%<s' from generate_series(1, 2) i"""
                    .formatted(SECRET));
    project =
        TestProject.of(
                source,
                Database.postgres(tables),
                "tables: {client: {sensitive: [name]}, setting: {}, link: {references: {client_id: client}}}")
            .edit(
                "connections:\n",
                "connections:\n  other: {url: \"postgresql://db/other\", password: "
                    + SECRET
                    + "}\n")
            .backedUp();
    project
        .staging()
        .run(
            "update client set town = (select name from client where id = 1), batch_group = 4711 where id < 3");
    console = new ServedConsole(project);
  }

  @AfterAll
  void stop() {
    console.close();
  }

  private JsonNode ask(String path, Object body) {
    String reply = post(console.watching.resolve(path), body);
    assertThat(reply).startsWith("HTTP/1.1 200");
    return Json.read(StringUtils.substringAfter(reply, "\r\n\r\n"));
  }

  private String filtered(String column, String filter) {
    return found(Map.of("table", "client", "filters", Map.of(column, filter)));
  }

  private String found(Map<String, ?> query) {
    Map<String, ?> search = Map.of("query", query);
    JsonNode ids = ask("rows/ids", search).get("rowIds");
    assertThat(ask("rows/count", search).get("rows").asInt()).isEqualTo(ids.size());
    return ids.toString();
  }

  private String sorted(String column, boolean descending) {
    return found(Map.of("table", "client", "sort", column, "descending", descending));
  }

  @Test
  void aValueWithASecretMeetsNoFilterAndHasNoPlaceInAnOrder() {
    assertThat(
            console
                .call(
                    "rows/ids",
                    Map.of("query", Map.of("table", "client", "filters", Map.of("note", "hunt"))))
                .get("rowIds"))
        .hasSize(1);

    assertThat(filtered("note", "hunt")).isEqualTo("[]");
    assertThat(filtered("note", "> pw h")).isEqualTo("[3]");
    assertThat(filtered("note", "< pw i")).isEqualTo("[1]");
    assertThat(sorted("note", true)).isEqualTo("[3,1]");
    assertThat(filtered("zip", "1")).isEqualTo("[1,2,3]");
  }

  @Test
  void pagesAreWholeWhereMostRowsHaveASecret() {
    Map<String, ?> query = Map.of("table", "setting", "filters", Map.of("v", "x"));
    JsonNode first = ask("rows/ids", Map.of("query", query));
    JsonNode rest = ask("rows/ids", Map.of("query", query, "offset", first.get("rowIds").size()));

    assertThat(List.of(first.get("hasMore").asBoolean(), rest.get("hasMore").asBoolean()))
        .containsExactly(true, false);
    assertThat(
            Stream.of(first, rest)
                .flatMap(page -> page.get("rowIds").valueStream())
                .map(JsonNode::asText))
        .containsExactlyElementsOf(
            project.staging().rows("select row_id from setting where v = 'x' order by row_id"));
  }

  @Test
  void aPageDoesNotConfirmTheStartOfASecret() {
    for (String guess : List.of("hunt", "hant")) {
      assertThat(
              get(URI.create(console.watching + "record?table=client&key=" + guess + "%E2%80%A6")))
          .contains("cannot look for the sign")
          .doesNotContain("***");
    }
  }

  @Test
  void aReplyDoesNotPickASecretOutOfGuesses() {
    Map<String, ?> search =
        Map.of("query", Map.of("table", "client", "filters", Map.of("zip", "one " + SECRET)));
    assertThat(ask("rows/ids", search).toString() + ask("rows/count", search))
        .doesNotContain("***");
    assertThat(
            get(
                console.watching.resolve(
                    "record?table=client&key=" + "guess,".repeat(100) + SECRET)))
        .contains("at most 400 characters")
        .doesNotContain("***");
  }

  @Test
  void aSecretThatTheProfileCutsShortIsStillMasked() {
    assertThat(get(console.url.resolve("profile/table?table=link")))
        .contains("x***…")
        .doesNotContain("hunter");
  }

  @Test
  void aParentDoesNotShowWhatAMaskedReferenceHolds() {
    assertThat(get(console.url.resolve("record/relatives?table=link&row=1")))
        .contains("record?table=client");
    assertThat(get(console.watching.resolve("record/relatives?table=link&row=1")))
        .contains("withheld")
        .doesNotContain("record?table=client");
  }

  @Test
  void aFailureIsWithheldAndLoggedUnlessItIsAMistypedFilter() {
    assertThat(
            post(
                console.watching.resolve("rows/ids"),
                Map.of("query", Map.of("table", "link", "filters", Map.of("seen", "> 1/2/20")))))
        .contains("in this form: 2027-01-31");
    assertThat(
            post(console.watching.resolve("rows/ids"), Map.of("query", Map.of("table", "nowhere"))))
        .contains("The reason is withheld");
    assertThat(project.read(".layover/layover.log")).contains("nowhere");
  }

  @Test
  void numbersAreSortedAsNumbers() {
    assertThat(
            ask(
                    "rows/ids",
                    Map.of("query", Map.of("table", "setting", "sort", "id", "descending", true)))
                .at("/rowIds/0")
                .asInt())
        .isEqualTo(18_000);
  }

  @Test
  void aSensitiveValueThatSqlCopiedIsMaskedEverywhere() {
    assertThat(ask("rows/page", Map.of("table", "client", "rowIds", List.of(1, 2, 3))).toString())
        .contains("Leeds", "York", "Bath")
        .doesNotContain("Zelda", "Ann", "4711", "\"originals\":{\"");
    assertThat(ask("rows/cell", Map.of("table", "client", "rowId", 1, "column", "town")).toString())
        .contains("Leeds")
        .doesNotContain("Zelda");
    assertThat(get(console.watching.resolve("record?table=client&key=%231")))
        .contains("Leeds", "L1")
        .doesNotContain("Zelda", "badge edited");
    assertThat(get(console.url.resolve("profile/table?table=client"))).contains("Zelda");
    assertThat(get(console.watching.resolve("profile/table?table=client")))
        .contains("L1")
        .doesNotContain("Zelda");

    assertThat(filtered("town", "Zel")).isEqualTo("[]");
    assertThat(filtered("town", "Leeds")).isEqualTo("[1]");
    assertThat(sorted("town", true)).isEqualTo("[2,1,3]");
    assertThat(found(Map.of("table", "client", "changedOnly", true))).isEqualTo("[]");
  }

  @Test
  void aRowThatWasAddedInStagingShowsNoValue() {
    project
        .staging()
        .run(
            "insert into client (zip) select name from client, generate_series(1, 2) where id = 1");
    String id = project.staging().one("select max(row_id) from client");
    try {
      assertThat(
              ask("rows/page", Map.of("table", "client", "rowIds", List.of(Long.valueOf(id))))
                  .toString())
          .contains("pending")
          .doesNotContain("Zelda");
      assertThat(get(console.watching.resolve("record?table=client&key=%23" + id)))
          .contains("•••")
          .doesNotContain("Zelda");
      assertThat(get(console.watching.resolve("profile/table?table=client")))
          .contains("zip")
          .doesNotContain("Zelda");
      assertThat(filtered("zip", "Zel")).isEqualTo("[]");
    } finally {
      project.staging().run("delete from client where id is null");
    }
  }
}
