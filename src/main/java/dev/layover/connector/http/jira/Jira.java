package dev.layover.connector.http.jira;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.Column;
import dev.layover.connector.Endpoint;
import dev.layover.connector.Table;
import dev.layover.connector.http.Call;
import dev.layover.connector.http.Http;
import dev.layover.connector.http.PageSize;
import dev.layover.connector.http.Reply;
import dev.layover.connector.http.Site;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a site. A project's key names the table of its issues, and with "/comments" that of their
 * comments. Safe for any thread.
 */
final class Jira {
  static final String COMMENTS = "/comments";

  final Http http;
  private final Map<String, JsonNode> projects = new ConcurrentHashMap<>();
  private @Nullable List<IssueField> fields;

  Jira(Endpoint endpoint) {
    http = new Http(endpoint, "https://auth.atlassian.com/oauth/token", "");
  }

  static boolean isComments(Table table) {
    return table.name().endsWith(COMMENTS);
  }

  /** A text as JQL takes it. */
  static String quoted(String text) {
    return Json.write(text);
  }

  URI at(String path, String... parameters) {
    return http.site().at("/rest/api/3" + path, parameters);
  }

  URI issue(String id, String rest, String... parameters) {
    return at("/issue/" + Site.segment(id) + rest, parameters);
  }

  /**
   * The table of this name, whose issues have the columns that a function gives for their project's
   * key.
   */
  Optional<Table> find(String name, Function<String, List<Column>> columns) {
    String key = name.strip().toUpperCase(Locale.ROOT).replaceFirst("/COMMENTS$", "");
    if (!key.matches("[A-Z]\\w*") || project(key).isMissingNode()) {
      return Optional.empty();
    }
    if (name.strip().length() > key.length()) {
      return Optional.of(JiraComments.table(key));
    }
    List<Column> all = columns.apply(key);
    return Optional.of(
        new Table(
                "",
                key,
                false,
                false,
                all,
                List.of("id"),
                List.of(new Table.ForeignKey(List.of("parent"), key, List.of("id"))))
            .having(all));
  }

  JsonNode project(String key) {
    fields();
    return projects.computeIfAbsent(key, same -> http.fetch(at("/project/" + key)));
  }

  /** Jira takes a bad token for no sign-in, and then shows less, so that is checked first. */
  synchronized List<IssueField> fields() {
    if (fields == null) {
      if (http.fetch(at("/myself")).isMissingNode()) {
        throw new RefusedException(
            "\""
                + http.endpoint().name()
                + "\" is no Jira Cloud site.\nWrite its URL as https://SITE.atlassian.net, with no path.");
      }
      fields = IssueField.of(http.fetch(at("/field")));
    }
    return fields;
  }

  /** All of a list that is paged by startAt, under the first of these names that the reply has. */
  List<JsonNode> list(URI uri, String... names) {
    List<JsonNode> all = new ArrayList<>();
    while (true) {
      JsonNode page =
          http.fetch(
              Site.with(
                  Site.with(uri, "startAt", Integer.toString(all.size())), "maxResults", "100"));
      JsonNode items =
          Stream.of(names)
              .map(page::path)
              .filter(JsonNode::isArray)
              .findFirst()
              .orElseGet(Json::object);
      items.forEach(all::add);
      if (all.size() >= page.path("total").asInt()) {
        return all;
      }
      if (items.isEmpty()) {
        throw new StoppedException(
            "\""
                + http.endpoint().name()
                + "\" gave "
                + all.size()
                + " of the "
                + page.path("total")
                + " items of "
                + uri.getPath()
                + ".");
      }
    }
  }

  /**
   * Passes on issues while the receiver returns true. Only a missing token ends the pages: any may
   * be empty.
   */
  void search(String jql, List<String> wanted, PageSize size, Predicate<JsonNode> receiver) {
    ObjectNode ask = Json.object().put("jql", jql);
    wanted.forEach(ask.putArray("fields")::add);
    Set<String> tokens = new HashSet<>();
    while (true) {
      Reply reply =
          http.read(Call.json("POST", at("/search/jql"), ask.put("maxResults", size.rows())));
      if (reply.size() < 0 && size.shrink()) {
        continue;
      }
      if (reply.status() == 400) {
        throw new RefusedException(
            "Jira refuses the search: "
                + reply.complaint()
                + "\nCorrect the query. It needs a restriction, such as project = OPS.");
      }
      if (!reply.isOk() || !reply.json().path("issues").isArray()) {
        throw http.unreadable(reply);
      }
      String token = reply.json().path("nextPageToken").asText("");
      if (!reply.json().path("issues").valueStream().allMatch(receiver)
          || (token.isEmpty() && reply.json().path("isLast").asBoolean(true))) {
        return;
      }
      if (token.isEmpty() || !tokens.add(Digest.of(token))) {
        throw new StoppedException(
            "\""
                + http.endpoint().name()
                + "\" has more issues, and gives no new token for their page.");
      }
      ask.put("nextPageToken", token);
      size.fit(reply.json().path("issues").size(), reply.size());
    }
  }

  /** What an issue has in its field "attachment". */
  List<JsonNode> attachmentsOf(String issue) {
    return http.fetch(issue(issue, "", "fields", "attachment"))
        .path("fields")
        .path("attachment")
        .valueStream()
        .toList();
  }

  URI bytesOf(String attachment) {
    return at("/attachment/content/" + Site.segment(attachment));
  }
}
