package dev.layover.connector.http.jira;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.connector.http.ApiClient;
import dev.layover.connector.http.ApiRequest;
import dev.layover.connector.http.BaseUrl;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.spi.Endpoint;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.text.Json;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a Jira site's projects, fields and lists. The table of a project's issues is named by the
 * project's key, and the table of their comments by the key and "/comments". Thread-safe.
 */
final class JiraClient {
  static final String COMMENTS = "/comments";

  final ApiClient client;
  private final Map<String, JsonNode> projects = new ConcurrentHashMap<>();
  private final Map<String, Notifications> notifications = new ConcurrentHashMap<>();
  private final Map<String, Boolean> secured = new ConcurrentHashMap<>();
  private @Nullable SiteFields fields;
  private String account = "";
  private volatile @Nullable Boolean cloud;

  JiraClient(Endpoint endpoint) {
    client = new ApiClient(endpoint, "https://auth.atlassian.com/oauth/token", "");
  }

  /** Returns the key of the project that a table of issues or comments belongs to. */
  static String projectOf(Table table) {
    return table.name().replace(COMMENTS, "");
  }

  static boolean isComments(Table table) {
    return table.name().endsWith(COMMENTS);
  }

  /** Returns a text as a JQL string literal. */
  static String quoted(String text) {
    return Json.write(text);
  }

  /**
   * Returns whether the site is Jira Cloud, and not Server or Data Center. It asks version 2 of the
   * API, which every edition has.
   */
  boolean isCloud() {
    Boolean cached = cloud;
    if (cached == null) {
      JsonNode about =
          client.read(ApiRequest.get(client.site().at("/rest/api/2/serverInfo"))).json();
      cached =
          about
              .path("deploymentType")
              .asText(about.has("version") ? "Server" : "Cloud")
              .equalsIgnoreCase("Cloud");
      cloud = cached;
    }
    return cached;
  }

  Notifications notifications(String project) {
    return notifications.computeIfAbsent(project, key -> new Notifications(this, key));
  }

  URI uriOf(String path, String... parameters) {
    return client.site().at((isCloud() ? "/rest/api/3" : "/rest/api/2") + path, parameters);
  }

  URI issue(String id, String rest, String... parameters) {
    return uriOf("/issue/" + BaseUrl.segment(id) + rest, parameters);
  }

  /**
   * Finds a table of issues, comments or users.
   *
   * @param columns gives the issues' columns for a project's key
   */
  Optional<Table> find(String name, Function<String, List<Column>> columns) {
    if (JiraUsers.isNamedBy(name)) {
      return Optional.of(JiraUsers.TABLE);
    }
    String key = name.strip().toUpperCase(Locale.ROOT).replaceFirst("/COMMENTS$", "");
    if (!key.matches("[A-Z]\\w*") || project(key).isMissingNode()) {
      return Optional.empty();
    }
    if (name.strip().length() > key.length()) {
      return Optional.of(JiraComments.table(key, isCloud()));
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
    return projects.computeIfAbsent(key, same -> client.fetch(uriOf("/project/" + key)));
  }

  /**
   * Returns the site's fields. It checks the sign-in first, because Jira treats a bad token as
   * anonymous and silently shows less.
   */
  synchronized SiteFields fields() {
    if (fields == null) {
      JsonNode user = client.fetch(uriOf("/myself"));
      if (user.isMissingNode()) {
        throw new RefusedException(
            "\""
                + client.endpoint().name()
                + "\" is no Jira site.\nWrite its URL as https://SITE.atlassian.net or, for Data Center, as the base URL that its pages start with.");
      }
      account = user.path("accountId").asText();
      fields = SiteFields.of(client.fetch(uriOf("/field")), isCloud());
    }
    return fields;
  }

  /** Returns the account id of the connection's user. */
  synchronized String account() {
    fields();
    return account;
  }

  /**
   * Reads the whole of a list that is paged by startAt. The items are under the first of {@code
   * names} that the response has.
   */
  List<JsonNode> list(URI uri, String... names) {
    List<JsonNode> all = new ArrayList<>();
    while (true) {
      JsonNode page =
          client.fetch(
              BaseUrl.with(
                  BaseUrl.with(uri, "startAt", Integer.toString(all.size())), "maxResults", "100"));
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
                + client.endpoint().name()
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

  List<String> projectKeys() {
    fields();
    return (isCloud()
            ? list(uriOf("/project/search"), "values").stream()
            : client.fetch(uriOf("/project")).valueStream())
        .map(project -> project.path("key").asText())
        .toList();
  }

  /**
   * Returns whether issue security may hide a project's issues. Only a 404 shows that there is no
   * scheme, since users who are not administrators get a 403.
   */
  boolean mayHideIssues(String project) {
    return secured.computeIfAbsent(
        project,
        key ->
            !client
                .read(ApiRequest.get(uriOf("/project/" + key + "/issuesecuritylevelscheme")))
                .isAbsent());
  }

  /** Returns the descriptions of an issue's attachments. */
  List<JsonNode> attachmentsOf(String issue) {
    return client
        .fetch(issue(issue, "", "fields", "attachment"))
        .path("fields")
        .path("attachment")
        .valueStream()
        .toList();
  }

  /**
   * Returns an attachment's download URL. Data Center serves files outside its API, and ignores the
   * name in that path.
   */
  URI bytesOf(String attachment, String name) {
    return isCloud()
        ? uriOf("/attachment/content/" + BaseUrl.segment(attachment))
        : client
            .site()
            .at(
                "/secure/attachment/"
                    + BaseUrl.segment(attachment)
                    + "/"
                    + BaseUrl.escape(name.replaceAll("[/\\\\]|^\\.*$", "_")));
  }
}
