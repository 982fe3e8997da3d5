package dev.layover.connector.http.rest.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.connector.http.ApiRequest;
import dev.layover.connector.http.ApiResponse;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PageHintsTest {
  private static PageHints hints(
      String body, Map<String, String> settings, Map<String, List<String>> headers) {
    ApiResponse response =
        ApiResponse.of(
            ApiRequest.get(URI.create("/t")),
            200,
            HttpHeaders.of(headers, (name, value) -> true),
            body.getBytes(UTF_8),
            text -> text);
    return new PageHints(new Route("/t", settings, "id", List.of()), response);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"has_more": true}                        | true  | true
      {"has_more": false, "next_cursor": "abc"} | false | false
      {"meta": {"next_cursor": "abc"}}          | true  | true
      {"next": 2}                               | true  | true
      {"next": null, "cursor": ""}              | false | false
      {"isLast": false}                         | true  | true
      {"offset": "itr1"}                        | true  | true
      {"offset": "20"}                          | false | false
      {"total_pages": 3}                        | true  | false
      {"data": [{"next": "a record's own"}]}    | false | false
      """)
  void recognisesThatThereIsMore(String body, boolean onFirstPage, boolean onLaterPage) {
    PageHints hints = hints(body, Map.of(), Map.of());

    assertThat(hints.announcesMore(true)).isEqualTo(onFirstPage);
    assertThat(hints.announcesMore(false)).isEqualTo(onLaterPage);
  }

  @Test
  void aContinuationHeaderAnnouncesMore() {
    assertThat(hints("[]", Map.of(), Map.of("X-Next-Page", List.of("2"))).announcesMore(false))
        .isTrue();
  }

  @Test
  void theTotalIsTheLargestCountInTheBodyOrElseTheHeader() {
    Map<String, List<String>> header = Map.of("X-Total-Count", List.of("7"));

    assertThat(hints("{\"count\": 2, \"meta\": {\"total\": 40}}", Map.of(), header).total())
        .contains(40L);
    assertThat(hints("[]", Map.of(), header).total()).contains(7L);
  }

  @Test
  void theProjectMayNameTheTotalOrIgnoreIt() {
    String body = "{\"total\": 40, \"hits\": {\"n\": 9}}";

    assertThat(hints(body, Map.of("total", "$.hits.n"), Map.of()).total()).contains(9L);
    assertThat(hints(body, Map.of("total", "none"), Map.of()).total()).isEmpty();
  }

  @Test
  void aMissingFlagIsNeitherMoreNorTheEnd() {
    PageHints hints = hints("{\"data\": []}", Map.of(), Map.of());

    assertThat(hints.flagsMore()).isFalse();
    assertThat(hints.flagsEnd()).isFalse();
    assertThat(hints("{\"hasNextPage\": false}", Map.of(), Map.of()).flagsEnd()).isTrue();
  }
}
