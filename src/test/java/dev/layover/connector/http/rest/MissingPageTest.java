package dev.layover.connector.http.rest;

import dev.layover.testing.TestProject;
import dev.layover.testing.api.RestSimulator;
import dev.layover.testing.api.Simulator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With numbered pages, a 404 is the end only if the page before did not say that there is more. */
class MissingPageTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    "has_more": true           |                       | 3
    "next": "/t?page=2"        |                       | 3
    "meta": {"total_pages": 2} |                       | 3
    "last": false              |                       | 3
    "a": 1                     | <?page=2>; rel="next" | 3
    "has_more": false          |                       | 0
    "next": null               |                       | 0
    "meta": {"total_pages": 1} |                       | 0
    "a": 1                     |                       | 0
    """)
  void aPageThatWasPromisedMustBeThere(String member, String link, int status) {
    try (RestSimulator api = new RestSimulator()) {
      api.before =
          asked ->
              "1".equals(asked.query().get("page"))
                  ? Simulator.Answer.of(
                      200,
                      "{\"data\": [{\"id\": 1}], " + member + "}",
                      "Link",
                      link == null ? "" : link)
                  : Simulator.Answer.of(404, "{}");
      TestProject.between(api.connection("paging: page"), "\"sqlite:unused\"", "tables: {t: {}}")
          .edit("destination: new\n", "")
          .run("backup")
          .expect(status);
    }
  }
}
