package dev.layover.connector.http.rest;

import static dev.layover.text.Words.count;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.connector.http.Call;
import dev.layover.connector.http.Http;
import dev.layover.connector.http.Reply;
import dev.layover.connector.http.Site;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.text.Digest;
import dev.layover.text.JsonPaths;
import dev.layover.text.Words;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Walks the pages of a list, each of which is known by its URL. It never ends early in silence. */
record Pages(Http http, Route route) {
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

  /** The first page said that there is no such list, or that it may not be read. */
  static final class NoList extends RuntimeException {
    private static final long serialVersionUID = 1;
    final transient Reply reply;

    NoList(Reply reply) {
      super(reply.summary(), null, false, false);
      this.reply = reply;
    }
  }

  /** Is given each page, and returns whether to go on. */
  interface Visitor {
    boolean visit(URI page, List<JsonNode> records);
  }

  URI first(String path) {
    URI uri = http.site().at(path);
    if (route.get("page_size").isPresent() || route.get("size_parameter").isPresent()) {
      uri =
          Site.with(
              uri,
              route.get("size_parameter", way().equals("page") ? "per_page" : "limit"),
              route.get("page_size", "100"));
    }
    return way().equals("page")
        ? Site.with(uri, parameter(), route.get("first_page", "0"))
        : way().equals("offset") ? Site.with(uri, parameter(), "0") : uri;
  }

  /** So many records came before the page to start from. */
  void walk(URI start, long before, Visitor visitor) {
    Set<String> visited = new HashSet<>();
    List<JsonNode> previous = List.of();
    long seen = before;
    long total = 0;
    int widest = 1;
    int empty = 0;
    // Whether the page before said that there is another. A page to resume at was there before.
    boolean promised = before > 0;
    long read =
        before > 0 && way().equals("page")
            ? Long.parseLong(Site.parameter(start, parameter()).orElseThrow())
            : 0;
    for (URI page = start; page != null; ) {
      if (!visited.add(Digest.of(page.toString()).substring(0, 20))) {
        throw fault("its pages lead in a circle.\nCheck \"paging:\" and \"next:\".");
      }
      boolean isFirst = visited.size() == 1 && before == 0;
      Reply reply = http.read(Call.get(page));
      // Pages may count from 0 or from 1. Those that count from 1 refuse page 0, or give none or
      // the first for it.
      boolean guessed = way().equals("page") && route.get("first_page").isEmpty();
      String number = Site.parameter(page, parameter()).orElse("");
      if (guessed && number.equals("0") && !reply.isOk()) {
        page = advanced(page, 1);
        visited.clear();
        continue;
      }
      if (!reply.isOk() || reply.size() < 0) {
        if (isFirst && !reply.isOk()) {
          throw new NoList(reply);
        }
        if (promised || !reply.isAbsent() || !way().equals("page")) {
          throw http.unreadable(reply);
        }
        return;
      }
      List<JsonNode> records = recordsOf(reply);
      PageHints hints = new PageHints(route, reply);
      if (guessed && number.equals("1") && records.equals(previous) && !records.isEmpty()) {
        page = advanced(page, 1);
        continue;
      }
      if (way().matches("page|offset")
          && hints.total().orElse(total) < total
          && !records.isEmpty()) {
        throw fault(
            "records were deleted while it was being read, so its pages have moved.\nTry again when nobody is deleting, or page by keyset or cursor.");
      }
      if (!records.isEmpty() && records.equals(previous) && way().matches("page|offset|keyset")) {
        throw fault(
            "it gives the same page again, so it does not know the parameter \""
                + parameter()
                + "\".\nName the right one with \"page_parameter:\".");
      }
      // Where pages are counted, a record that is added meanwhile pushes another onto the next.
      Set<JsonNode> repeated =
          way().matches("page|offset|keyset") ? Set.copyOf(previous) : Set.of();
      if (!visitor.visit(
          page,
          records.stream()
              .filter(record -> route.idOf(record) == null || !repeated.contains(record))
              .toList())) {
        return;
      }
      seen += records.size();
      total = hints.total().orElse(total);
      widest = Math.max(widest, records.size());
      empty = records.isEmpty() ? empty + 1 : 0;
      previous = records.isEmpty() ? previous : records;
      read += records.isEmpty() && number.equals("0") ? 0 : 1;
      boolean flagged = hints.flagsMore();
      boolean more =
          reply.next().isPresent()
              || seen < total
              || flagged
              || (way().equals("page") && read < hints.pageCount());
      promised =
          more
              || hints.announcesMore(false)
              || (route.get("next").isPresent()
                  && hints.texts("next", List.of()).findAny().isPresent());
      page =
          switch (way()) {
            case "page" -> empty < (more ? 50 : 2) ? advanced(page, 1) : null;
            case "offset" ->
                empty < (more ? 50 : 2)
                    ? advanced(page, records.isEmpty() ? widest : records.size())
                    : null;
            case "keyset" ->
                records.isEmpty()
                    ? null
                    : Site.with(
                        page,
                        parameter(),
                        Optional.ofNullable(route.idOf(records.get(records.size() - 1)))
                            .orElseThrow(
                                () ->
                                    fault(
                                        "a record has no "
                                            + route.id()
                                            + " to page by.\nName its id with \"id:\".")));
            case "cursor" -> afterCursor(page, reply);
            case "none" -> null;
            default -> linked(page, reply);
          };
      if (page == null
          && (seen < total
              || (flagged && way().matches("page|offset|keyset"))
              || (way().matches("|cursor") && hints.announcesMore(isFirst)))) {
        throw fault(
            "it gave "
                + count(seen, "record")
                + ", and says that it has "
                + (seen < total ? Words.number(total) : "more")
                + ".\nSay how it pages, with \"paging:\" and \"next:\". If its count is not to be trusted, say \"total: none\".");
      }
      if (page == null
          && isFirst
          && way().isEmpty()
          && Set.of(10L, 20L, 25L, 30L, 50L, 100L, 200L, 250L, 500L, 1_000L).contains(seen)
          && total == 0
          && route.placeholders().isEmpty()) {
        http.endpoint()
            .audience()
            .notes()
            .accept(
                route.path()
                    + " gave just "
                    + seen
                    + " records and no link to more. If that is only its first page, say how it pages with \"paging:\"; if not, say \"paging: none\".");
      }
    }
  }

  private String way() {
    return route.get("paging", "");
  }

  private String parameter() {
    return route.get("page_parameter", way().equals("keyset") ? "after" : way());
  }

  private URI advanced(URI page, int by) {
    return Site.with(
        page,
        parameter(),
        Long.toString(Long.parseLong(Site.parameter(page, parameter()).orElseThrow()) + by));
  }

  private @Nullable URI afterCursor(URI page, Reply reply) {
    PageHints hints = new PageHints(route, reply);
    return hints.flagsEnd()
        ? null
        : hints
            .texts("next", CURSORS)
            .findFirst()
            .map(cursor -> Site.with(page, parameter(), cursor))
            .orElse(null);
  }

  private @Nullable URI linked(URI page, Reply reply) {
    PageHints hints = new PageHints(route, reply);
    Optional<String> link =
        reply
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
            .follow(reply.call().uri(), link.get())
            .orElseThrow(
                () ->
                    fault(
                        "the link to the page after "
                            + page.getRawPath()
                            + " is no URL.\nCheck \"paging:\" and \"next:\"."));
    if (!http.site().isHome(next)) {
      throw fault(
          "its next page is at "
              + Site.origin(next)
              + ", where Layover takes no credentials.\nIf the API is there, correct the connection's URL; or page by another \"paging:\".");
    }
    return next;
  }

  private List<JsonNode> recordsOf(Reply reply) {
    JsonNode body = reply.json();
    if (reply.status() == 204) {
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
    if (Reply.saysNo(body)) {
      throw new StoppedException(
          "A page of "
              + route.path()
              + " comes with an error, so it may not be whole"
              + (reply.complaint().isEmpty() ? "." : ": " + reply.complaint()));
    }
    if (!list.isArray() || !list.valueStream().allMatch(JsonNode::isObject)) {
      throw fault(
          "its reply has no list of objects "
              + route.get("records").map(path -> "at " + path).orElse("where Layover looks")
              + ". It has: "
              + Words.list(body.properties().stream().map(Map.Entry::getKey).toList())
              + ".\nName the list with \"records:\", as in records: $.data.items");
    }
    return list.valueStream().toList();
  }

  private RefusedException fault(String why) {
    return new RefusedException(route.path() + ": " + why);
  }
}
