package dev.layover.connector.http.rest.table;

import static dev.layover.text.Messages.count;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.connector.http.ApiClient;
import dev.layover.connector.http.ApiRequest;
import dev.layover.connector.http.ApiResponse;
import dev.layover.connector.http.BaseUrl;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.text.Digest;
import dev.layover.text.JsonPaths;
import dev.layover.text.Messages;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the pages of a REST list, in any of the supported paging styles. A page is identified by
 * its URL. If the list seems to end early, or its pages repeat or move, reading fails.
 *
 * @param request the call for the list, with no paging
 * @param endsAtTotal whether the list is known to end once it has given as many records as it
 *     counts
 */
record RestPager(ApiClient http, Route route, ApiRequest request, boolean endsAtTotal) {
  /** How many empty pages in a row are read while the API says that it has more. */
  private static final int MAX_EMPTY_PAGES = 50;

  private static final List<String> LISTS =
      List.of("data", "items", "results", "result", "records", "value", "values", "content");
  private static final List<String> NEXT_URLS =
      List.of(
          "next",
          "next_page",
          "next_url",
          "links.next",
          "links.next.href",
          "_links.next.href",
          "@odata.nextLink",
          "paging.next",
          "paging.next.link",
          "pagination.next",
          "meta.next",
          "nextRecordsUrl");
  private static final List<String> CURSORS =
      List.of(
          "next_cursor",
          "nextCursor",
          "next_page_token",
          "nextPageToken",
          "next",
          "meta.next_cursor",
          "meta.next",
          "cursor");

  /** Receives each page, and returns whether to read the next. */
  interface Visitor {
    boolean visit(URI page, List<JsonNode> records);
  }

  URI first() {
    URI uri = request.uri();
    if (route.get("page_size").isPresent() || route.get("size_parameter").isPresent()) {
      uri =
          BaseUrl.with(
              uri,
              route.get("size_parameter", pagingStyle().equals("page") ? "per_page" : "limit"),
              route.get("page_size", "100"));
    }
    return pagingStyle().equals("page")
        ? BaseUrl.with(uri, parameter(), route.get("first_page", "0"))
        : pagingStyle().equals("offset") ? BaseUrl.with(uri, parameter(), "0") : uri;
  }

  /**
   * Reads the list from a page on.
   *
   * @param before the number of records on the pages before {@code start}
   */
  void walk(URI start, long before, Visitor visitor) {
    Set<String> visited = new HashSet<>();
    List<JsonNode> previous = List.of();
    long recordsRead = before;
    long total = 0;
    int widest = 1;
    int emptyPages = 0;
    // Whether the previous page said that there is another. A page to resume at is known to exist.
    boolean nextPageExpected = before > 0;
    long pagesRead =
        before > 0 && pagingStyle().equals("page")
            ? Long.parseLong(BaseUrl.parameter(start, parameter()).orElseThrow())
            : 0;
    for (URI page = start; page != null; ) {
      if (!visited.add(Digest.of(page.toString()).substring(0, 20))) {
        throw fault("its pages lead in a circle.\nCheck \"paging:\" and \"next:\".");
      }
      boolean isFirst = visited.size() == 1 && before == 0;
      ApiResponse apiResponse = http.read(request.to(request.method(), page));
      // Pages may be numbered from 0 or from 1. An API that starts at 1 refuses page 0, or answers
      // it with nothing or with page 1.
      boolean firstPageUnknown = pagingStyle().equals("page") && route.get("first_page").isEmpty();
      String number = BaseUrl.parameter(page, parameter()).orElse("");
      if (firstPageUnknown && number.equals("0") && !apiResponse.isOk()) {
        page = advancedBy(page, 1);
        visited.clear();
        continue;
      }
      if (!apiResponse.isOk() || apiResponse.size() < 0) {
        if (isFirst && !apiResponse.isOk()) {
          throw new NoListException(apiResponse);
        }
        if (nextPageExpected || !apiResponse.isAbsent() || !pagingStyle().equals("page")) {
          throw http.unreadable(apiResponse);
        }
        return;
      }
      List<JsonNode> records = recordsOf(apiResponse);
      PageHints hints = new PageHints(route, apiResponse);
      if (firstPageUnknown
          && number.equals("1")
          && records.equals(previous)
          && !records.isEmpty()) {
        page = advancedBy(page, 1);
        continue;
      }
      if (pagingStyle().matches("page|offset")
          && hints.total().orElse(total) < total
          && !records.isEmpty()) {
        throw fault(
            "records were deleted while it was being read, so its pages have moved.\nTry again when nobody is deleting, or page by keyset or cursor.");
      }
      if (!records.isEmpty()
          && records.equals(previous)
          && pagingStyle().matches("page|offset|keyset")) {
        throw fault(
            "it gives the same page again, so it does not know the parameter \""
                + parameter()
                + "\".\nName the right one with \"page_parameter:\".");
      }
      // A record that is added meanwhile pushes another onto the next page, where it would be read
      // twice.
      Set<JsonNode> repeated =
          pagingStyle().matches("page|offset|keyset") ? Set.copyOf(previous) : Set.of();
      if (!visitor.visit(
          page,
          records.stream()
              .filter(record -> route.idOf(record) == null || !repeated.contains(record))
              .toList())) {
        return;
      }
      recordsRead += records.size();
      total = hints.total().orElse(total);
      widest = Math.max(widest, records.size());
      emptyPages = records.isEmpty() ? emptyPages + 1 : 0;
      previous = records.isEmpty() ? previous : records;
      pagesRead += records.isEmpty() && number.equals("0") ? 0 : 1;
      boolean flagged = hints.flagsMore();
      boolean hasMore =
          apiResponse.next().isPresent()
              || recordsRead < total
              || flagged
              || (pagingStyle().equals("page") && pagesRead < hints.pageCount());
      nextPageExpected =
          hasMore
              || hints.announcesMore(false)
              || (route.get("next").isPresent()
                  && hints.texts("next", List.of()).findAny().isPresent());
      boolean mayEnd =
          emptyPages >= (hasMore ? MAX_EMPTY_PAGES : 2)
              || (endsAtTotal && !hasMore && hints.total().isPresent());
      page = next(page, apiResponse, records, widest, mayEnd);
      if (page == null
          && (recordsRead < total
              || (flagged && pagingStyle().matches("page|offset|keyset"))
              || (pagingStyle().matches("|cursor") && hints.announcesMore(isFirst)))) {
        throw fault(
            "it gave "
                + count(recordsRead, "record")
                + ", and says that it has "
                + (recordsRead < total ? Messages.number(total) : "more")
                + ".\nSay how it pages, with \"paging:\" and \"next:\". If its count is not to be trusted, say \"total: none\".");
      }
      if (page == null && isFirst && total == 0) {
        warnIfOnlyFirstPage(recordsRead);
      }
    }
  }

  /**
   * Returns the next page's URL, or null after the last page.
   *
   * @param widest the most records that any page has had
   * @param mayEnd whether enough empty pages have come to end a list that is paged by number or
   *     offset
   */
  private @Nullable URI next(
      URI page, ApiResponse response, List<JsonNode> records, int widest, boolean mayEnd) {
    return switch (pagingStyle()) {
      case "page" -> mayEnd ? null : advancedBy(page, 1);
      case "offset" ->
          mayEnd ? null : advancedBy(page, records.isEmpty() ? widest : records.size());
      case "keyset" ->
          records.isEmpty() ? null : afterRecord(page, records.get(records.size() - 1));
      case "cursor" -> afterCursor(page, response);
      case "none" -> null;
      default -> nextLink(page, response);
    };
  }

  private URI afterRecord(URI page, JsonNode record) {
    String id = route.idOf(record);
    if (id == null) {
      throw fault("a record has no " + route.id() + " to page by.\nName its id with \"id:\".");
    }
    return BaseUrl.with(page, parameter(), id);
  }

  /** Warns if a list with no link to a second page has a typical page size. */
  private void warnIfOnlyFirstPage(long records) {
    if (pagingStyle().isEmpty()
        && Set.of(10L, 20L, 25L, 30L, 50L, 100L, 200L, 250L, 500L, 1_000L).contains(records)
        && route.placeholders().isEmpty()) {
      http.endpoint()
          .userChannel()
          .notes()
          .accept(
              route.path()
                  + " gave just "
                  + records
                  + " records and no link to more. If that is only its first page, say how it pages with \"paging:\"; if not, say \"paging: none\".");
    }
  }

  private String pagingStyle() {
    return route.get("paging", "");
  }

  private String parameter() {
    return route.get("page_parameter", pagingStyle().equals("keyset") ? "after" : pagingStyle());
  }

  private URI advancedBy(URI page, int by) {
    return BaseUrl.with(
        page,
        parameter(),
        Long.toString(Long.parseLong(BaseUrl.parameter(page, parameter()).orElseThrow()) + by));
  }

  private @Nullable URI afterCursor(URI page, ApiResponse apiResponse) {
    PageHints hints = new PageHints(route, apiResponse);
    return hints.flagsEnd()
        ? null
        : hints
            .texts("next", CURSORS)
            .findFirst()
            .map(cursor -> BaseUrl.with(page, parameter(), cursor))
            .orElse(null);
  }

  private @Nullable URI nextLink(URI page, ApiResponse apiResponse) {
    PageHints hints = new PageHints(route, apiResponse);
    Optional<String> link =
        apiResponse
            .next()
            .or(
                () ->
                    hints
                        .texts("next", NEXT_URLS)
                        .filter(
                            text ->
                                route.get("next").isPresent()
                                    || text.matches("(?is)https?://.*|[/?].*"))
                        .findFirst());
    if (link.isEmpty()) {
      return null;
    }
    URI next =
        http.site()
            .resolveLink(apiResponse.request().uri(), link.get())
            .orElseThrow(
                () ->
                    fault(
                        "the link to the page after "
                            + page.getRawPath()
                            + " is no URL.\nCheck \"paging:\" and \"next:\"."));
    if (!http.site().isSameOrigin(next)) {
      throw fault(
          "its next page is at "
              + BaseUrl.origin(next)
              + ", where Layover takes no credentials.\nIf the API is there, correct the connection's URL; or page by another \"paging:\".");
    }
    return next;
  }

  private List<JsonNode> recordsOf(ApiResponse apiResponse) {
    JsonNode body = apiResponse.json();
    if (apiResponse.status() == 204) {
      return List.of();
    }
    List<JsonNode> lists = body.valueStream().filter(JsonNode::isArray).toList();
    JsonNode list =
        route
            .get("records")
            .map(path -> JsonPaths.at(body, path))
            .orElseGet(
                () ->
                    body.isArray()
                        ? body
                        : LISTS.stream()
                            .map(body::path)
                            .filter(JsonNode::isArray)
                            .findFirst()
                            .orElse(
                                lists.size() == 1 && route.idOf(body) == null
                                    ? lists.get(0)
                                    : body));
    if (ApiResponse.reportsError(body)) {
      throw new StoppedException(
          "A page of "
              + route.path()
              + " comes with an error, so it may not be whole"
              + (apiResponse.errorMessage().isEmpty() ? "." : ": " + apiResponse.errorMessage()));
    }
    if (!list.isArray() || !list.valueStream().allMatch(JsonNode::isObject)) {
      throw fault(
          "its reply has no list of objects "
              + route.get("records").map(path -> "at " + path).orElse("where Layover looks")
              + ". It has: "
              + Messages.list(body.properties().stream().map(Map.Entry::getKey).toList())
              + ".\nName the list with \"records:\", as in records: $.data.items");
    }
    return list.valueStream().toList();
  }

  private RefusedException fault(String problem) {
    return new RefusedException(route.path() + ": " + problem);
  }
}
