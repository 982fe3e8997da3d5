package dev.layover.testing.api;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.text.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A Jira site with one project: its issues, comments and attachments. "The description" is
 * Atlassian's OpenAPI description of the platform, swagger-v3.v3.json. "The reference" is its Jira
 * Software Data Center REST API Reference, version 10.3.
 */
public final class JiraSimulator extends Simulator {
  /** How long a new issue stays out of the search. */
  public volatile Duration lag = Duration.ZERO;

  public volatile String projectType = "service_desk";
  public volatile int longestPage = 3;
  public volatile int uploadLimit = 1_000_000;

  /** Whether it is Jira Data Center. Only what a source is asked is simulated for that. */
  public volatile boolean dataCenter;

  public volatile boolean administrator = true;

  /** Whether the transition to Done asks for a resolution. If not, it sets "Done" itself. */
  public volatile boolean asksForResolution;

  /** The writes that would have emailed an issue's watchers. */
  public final List<Asked> emails = new CopyOnWriteArrayList<>();

  /** Issues that a security level hides from the user. */
  public volatile Predicate<JsonNode> hidden = issue -> false;

  /** Whether the project has an issue security scheme. */
  public volatile boolean secured;

  public volatile boolean mayDelete = true;
  public volatile boolean archived;

  /**
   * Whether Data Center takes expand=properties for comments. Public clients rely on it, and the
   * reference lists only renderedBody.
   */
  public volatile boolean expandsProperties = true;

  private final String project;
  private final JiraFields fields = new JiraFields(origin().replaceFirst(".*:", ""));
  private final NavigableMap<Long, ObjectNode> issues = new TreeMap<>();
  private final Map<Long, Instant> born = new HashMap<>();
  private final Map<String, byte[]> bytes = new HashMap<>();
  private final List<ObjectNode> users = new ArrayList<>();
  private long nextId = 10_000;
  private int nextNumber = 1;

  public JiraSimulator(String project) {
    this.project = project;
    Stream.of(
            "summary string",
            "description string",
            "issuetype issuetype",
            "status status",
            "priority priority",
            "reporter user",
            "created datetime",
            "updated datetime",
            "labels array",
            "attachment array")
        .map(each -> each.split(" ", -1))
        .forEach(words -> define(words[0], words[0], words[1]));
    start();
  }

  public synchronized void define(String id, String name, String type) {
    fields.define(id, name, type);
  }

  public synchronized void addUser(String name, String email) {
    users.add(
        Json.object()
            .put("accountId", "%024x".formatted(nextId++))
            .put("displayName", name)
            .put("emailAddress", email)
            .put("active", true));
  }

  public synchronized void takeOffScreen(String id) {
    fields.offScreen.add(id);
  }

  public synchronized void remove(long id) {
    issues.remove(id);
  }

  public synchronized void attach(ObjectNode issue, String name, byte[] content) {
    bytes.put(Long.toString(nextId), content);
    issue
        .withObjectProperty("fields")
        .withArrayProperty("attachment")
        .addObject()
        .put("id", Long.toString(nextId++))
        .put("filename", name)
        .put("size", content.length);
  }

  /** The issues themselves, each with its comments under "comments". */
  public synchronized List<ObjectNode> all() {
    return List.copyOf(issues.values());
  }

  public synchronized byte[] bytesOf(JsonNode attachment) {
    return bytes.get(attachment.get("id").asText());
  }

  public synchronized ObjectNode add(long id, JsonNode values) {
    ObjectNode issue =
        Json.object().put("id", Long.toString(id)).put("key", project + "-" + nextNumber++);
    ObjectNode own = issue.putObject("fields").put("updated", "2025-01-17T12:34:00.000+0100");
    own.putObject("status").put("name", "To Do");
    own.putArray("attachment");
    own.setAll((ObjectNode) values);
    own.putObject("issuetype")
        .put("name", values.at("/issuetype/id").asText().equals("2") ? "Bug" : "Task");
    issue.putArray("comments");
    issues.put(id, issue);
    born.put(id, Instant.now());
    return issue;
  }

  public synchronized ObjectNode comment(ObjectNode issue, JsonNode values) {
    issue
        .withObjectProperty("fields")
        .put("updated", "2025-02-01T00:00:" + (10 + nextId % 50) + ".000+0000");
    return issue
        .withArrayProperty("comments")
        .addObject()
        .put("id", Long.toString(nextId++))
        .put("jsdPublic", !values.at("/properties/0/value/internal").asBoolean())
        .setAll((ObjectNode) values);
  }

  /** The words of a document. */
  public static String text(JsonNode document) {
    return String.join(" ", document.findValuesAsText("text"));
  }

  @Override
  protected String type() {
    return "jira";
  }

  @Override
  protected Answer handle(Asked whole) {
    if (whole.is("GET", "/media/\\d+")) {
      return Answer.of(200, bytes.get(whole.part(1)));
    }
    // The description, "Get Jira instance info": Cloud always gives the type "Cloud".
    if (whole.is("GET", "/rest/api/2/serverInfo")) {
      return Answer.of(
          200, Map.of("version", "9.12.0", "deploymentType", dataCenter ? "Server" : "Cloud"));
    }
    // The reference has version 2 of the API only, and none of these paths.
    if (dataCenter
        && whole.is(".*", "/rest/api/3/.*|.*/(search/jql|project/search|attachment/content/.*)")) {
      return Answer.of(404, "<html>Not found</html>");
    }
    // The reference has no call for a file's bytes. Atlassian's jira-rest-java-client 5.2 gets them
    // from the attachment's content URL, and its AsynchronousIssueRestClientReadOnlyTest expects
    // this path there from a real server.
    if (dataCenter && whole.is("GET", "/secure/attachment/\\d+/[^/]+")) {
      return Answer.of(200, bytes.get(whole.part(2)));
    }
    // The description: only "Edit issue" and "Update comment" take notifyUsers. It says that Jira
    // ignores that from a user who is no administrator; users report this refusal.
    boolean quiet =
        whole.method().equals("PUT") && "false".equals(whole.query().get("notifyUsers"));
    if (quiet && !administrator) {
      return failure(
          403,
          "To discard the user notification either admin or project admin permissions are required.");
    } else if (!quiet && whole.is("POST|PUT|DELETE", ".*/issue.*")) {
      emails.add(whole);
    }
    Asked asked =
        new Asked(
            whole.method(),
            whole.path().replaceFirst(dataCenter ? "^/rest/api/2" : "^/rest/api/3", ""),
            whole.query(),
            whole.headers(),
            whole.body());
    Map<String, Object> fixed =
        Map.of(
            "/myself",
            Map.of("timeZone", "UTC", "accountId", USER),
            "/field",
            fields.byId.values(),
            "/project",
            List.of(Map.of("key", project)),
            "/mypermissions",
            Map.of(
                "permissions",
                Map.of("ADMINISTER_PROJECTS", Map.of("havePermission", administrator))),
            "/project/" + project,
            Map.of("id", "7", "key", project, "projectTypeKey", projectType, "archived", archived),
            "/project/search",
            Map.of("values", List.of(Map.of("key", project)), "total", 1),
            "/attachment/meta",
            Map.of("enabled", true, "uploadLimit", uploadLimit));
    if (fixed.containsKey(asked.path())) {
      return Answer.of(200, fixed.get(asked.path()));
    } else if (asked.is("GET", "/users/search")) {
      // The description, "Get all users": a bare list, which may be shorter than maxResults.
      return Answer.of(
          200, users.stream().skip(Long.parseLong(asked.query().get("startAt"))).limit(2).toList());
    } else if (asked.is("GET", "/user")) {
      return users.stream()
          .filter(user -> user.get("accountId").asText().equals(asked.query().get("accountId")))
          .findFirst()
          .map(user -> Answer.of(200, user))
          .orElse(failure(404, "No such user"));
    } else if (asked.is("GET", "/project/\\w+/issuesecuritylevelscheme")) {
      // Public clients report the 404 for a project that has no scheme.
      return secured
          ? Answer.of(200, Map.of("id", 1))
          : failure(404, "Security level for project 7 does not exist.");
    } else if (asked.is("GET", "/comment/\\d+/properties/.+")) {
      // The reference, "Get a property from a comment". Its example's value is a text.
      return issues.values().stream()
          .flatMap(issue -> issue.get("comments").valueStream())
          .filter(comment -> comment.get("id").asText().equals(asked.part(1)))
          .flatMap(comment -> comment.path("properties").valueStream())
          .filter(property -> property.get("key").asText().equals(asked.part(3)))
          .findFirst()
          .map(
              property ->
                  Answer.of(
                      200, Map.of("key", asked.part(3), "value", property.get("value").toString())))
          .orElse(failure(404, "No such property"));
    } else if (asked.is("GET", "/issue/createmeta/\\w+/issuetypes")) {
      return paged(
          asked,
          "issueTypes",
          List.of(
              Json.object().put("id", "2").put("name", "Bug"),
              Json.object().put("id", "1").put("name", "Task")));
    } else if (asked.is("GET", "/issue/createmeta/.*")) {
      return paged(
          asked,
          "fields",
          fields.byId.values().stream()
              .filter(field -> fields.isSettable(field.get("id").asText()))
              .toList());
    } else if (asked.is("POST", dataCenter ? "/search" : "/search/jql")) {
      return search(asked.json());
    } else if (asked.is("POST", "/issue")) {
      return refusal(asked.json().get("fields"), true)
          .orElseGet(
              () ->
                  Answer.of(
                      201,
                      add(nextId++, stored(asked.json().get("fields")))
                          .deepCopy()
                          .retain("id", "key")));
    } else if (asked.is("GET", "/attachment/content/\\d+")) {
      return Answer.of(303, "", "Location", "/media/" + asked.part(2));
    } else if (asked.is("GET|DELETE", "/attachment/\\d+")) {
      return issues.values().stream()
          .map(issue -> among((ArrayNode) issue.at("/fields/attachment"), asked.part(1), asked))
          .filter(answer -> answer.status() != 404)
          .findFirst()
          .orElse(failure(404, "No such attachment"));
    }
    ObjectNode issue =
        asked.is(".*", "/issue/\\d+.*")
            ? issues.get(Long.valueOf(asked.part(1)))
            : asked.is("GET", "/issue/[^/]+") ? withKey(asked.part(1)) : null;
    return issue == null || hidden.test(issue)
        ? failure(404, "It does not exist, or you do not have permission to see it.")
        : onIssue(asked, issue);
  }

  private ObjectNode withKey(String key) {
    return issues.values().stream()
        .filter(issue -> issue.get("key").asText().equals(key))
        .findFirst()
        .orElse(null);
  }

  private Answer onIssue(Asked asked, ObjectNode issue) {
    ObjectNode own = issue.withObjectProperty("fields");
    if (asked.is("GET", ".*/comment")) {
      // The reference's comment has no jsdPublic, and has properties.
      List<String> unshown =
          Stream.of(
                  dataCenter ? "jsdPublic" : "",
                  expandsProperties && "properties".equals(asked.query().get("expand"))
                      ? ""
                      : "properties")
              .toList();
      return paged(
          asked,
          "comments",
          issue
              .get("comments")
              .valueStream()
              .map(each -> ((ObjectNode) each.deepCopy()).remove(unshown))
              .toList());
    } else if (asked.is("POST", ".*/comment")) {
      ObjectNode values = (ObjectNode) asked.json();
      // The description, "Visibility": a group's identifier is its id.
      if (values.at("/visibility/type").asText().equals("group")) {
        try {
          values.set("visibility", fields.withId(values.get("visibility"), "identifier"));
        } catch (IllegalArgumentException e) {
          return failure(400, e.getMessage());
        }
      }
      return isDocument(values.path("body"))
          ? Answer.of(201, comment(issue, values))
          : failure(400, "The body is no document");
    } else if (asked.is(".*", ".*/comment/\\d+")) {
      return among(issue.withArrayProperty("comments"), asked.part(3), asked);
    } else if (asked.is("GET", ".*/remotelink")) {
      return Answer.of(200, issue.withArrayProperty("remotelinks"));
    } else if (asked.is("GET", ".*/transitions")) {
      // The description, "Get transitions": a screen's fields are listed only when asked for.
      boolean listed =
          asksForResolution && "transitions.fields".equals(asked.query().get("expand"));
      return Answer.of(
          200,
          Map.of(
              "transitions",
              Stream.of("To Do", "In Progress", "Done")
                  .map(
                      name ->
                          Map.of(
                              "id",
                              name,
                              "to",
                              Map.of("name", name),
                              "fields",
                              listed && name.equals("Done")
                                  ? Map.of("resolution", Map.of("required", true))
                                  : Map.of()))
                  .toList()));
    } else if (asked.is("POST", ".*/transitions")) {
      // The description, "Transition issue": it sets the fields of its screen, and no others.
      boolean done = asked.json().at("/transition/id").asText().equals("Done");
      JsonNode resolution = asked.json().at("/fields/resolution");
      if (resolution.isObject() != (done && asksForResolution)) {
        return failure(400, "resolution: It is required, or is not on the appropriate screen.");
      }
      own.set(
          "resolution",
          !done ? null : resolution.isObject() ? resolution : Json.object().put("name", "Done"));
      own.putObject("status").put("name", asked.json().at("/transition/id").asText());
      return Answer.of(204, "");
    } else if (asked.is("POST", ".*/attachments")) {
      assertThat(asked.header("X-Atlassian-Token")).isEqualTo("no-check");
      bytes.put(Long.toString(nextId), asked.file().getValue());
      return Answer.of(
          200,
          List.of(
              own.withArrayProperty("attachment")
                  .addObject()
                  .put("id", Long.toString(nextId++))
                  .put("filename", asked.file().getKey())
                  .put("size", asked.file().getValue().length)));
    } else if (asked.method().equals("PUT")) {
      return refusal(asked.json().get("fields"), false)
          .orElseGet(
              () -> {
                own.setAll(stored(asked.json().get("fields")));
                if (asked.json().at("/update/parent/0/set/none").asBoolean()) {
                  own.remove("parent");
                }
                return Answer.of(204, "");
              });
    } else if (asked.method().equals("DELETE")) {
      if (!mayDelete) {
        return failure(403, "You do not have permission to delete issues in this project.");
      }
      issues.remove(issue.get("id").asLong());
      return Answer.of(204, "");
    }
    // Tomcat's default limit on the head of a request.
    if (asked.query().get("fields").length() > 8_192) {
      return Answer.of(414, "");
    }
    return Answer.of(200, shown(issue, List.of(asked.query().get("fields").split(",", -1))));
  }

  private static Answer among(ArrayNode items, String id, Asked asked) {
    for (int i = 0; i < items.size(); i++) {
      if (items.get(i).get("id").asText().equals(id) && asked.method().equals("DELETE")) {
        items.remove(i);
        return Answer.of(204, "");
      } else if (items.get(i).get("id").asText().equals(id)) {
        return Answer.of(
            200,
            asked.method().equals("PUT")
                ? ((ObjectNode) items.get(i)).setAll((ObjectNode) asked.json())
                : items.get(i));
      }
    }
    return failure(404, "No such item");
  }

  private Optional<Answer> refusal(JsonNode values, boolean isNew) {
    Map<String, String> errors = new TreeMap<>();
    values
        .fieldNames()
        .forEachRemaining(
            id -> {
              if (id.equals("project")) {
                return;
              }
              // The description, "Create issue": only the fields of the screen can be set.
              if (!fields.isSettable(id)) {
                errors.put(id, "It is not on the appropriate screen, or unknown.");
                return;
              }
              // The description, "Edit issue": a parent is removed by update.parent.set.none.
              if (id.equals("parent") && values.get(id).isNull()) {
                errors.put(id, "Could not find issue by id or key.");
              }
              try {
                fields.stored(id, values.get(id));
              } catch (IllegalArgumentException e) {
                errors.put(id, e.getMessage());
              }
            });
    if ((isNew || values.has("summary"))
        && !values.path("summary").asText("").matches("(?!.*forbidden).{1,255}")) {
      errors.put("summary", "It is missing, too long or has a forbidden word.");
    }
    if (values.hasNonNull("description") && !isDocument(values.get("description"))) {
      errors.put("description", "It must be an Atlassian Document.");
    }
    return errors.isEmpty()
        ? Optional.empty()
        : Optional.of(Answer.of(400, Map.of("errorMessages", List.of(), "errors", errors)));
  }

  private ObjectNode stored(JsonNode values) {
    ObjectNode held = Json.object();
    values
        .properties()
        .forEach(
            field ->
                held.set(
                    field.getKey(),
                    field.getKey().equals("project")
                        ? field.getValue()
                        : fields.stored(field.getKey(), field.getValue())));
    return held;
  }

  private static boolean isDocument(JsonNode value) {
    return value.path("type").asText().equals("doc")
        && value.findValuesAsText("text").stream()
            .noneMatch(text -> text.isEmpty() || text.contains("\n"));
  }

  /** Every other page is empty, as a search's may be. */
  private Answer search(JsonNode ask) {
    if (!dataCenter && ask.path("jql").asText().matches("parent = \\d+")) {
      return Answer.of(
          200,
          Map.of(
              "issues",
              issues.values().stream()
                  .filter(
                      issue ->
                          ask.get("jql")
                              .asText()
                              .equals("parent = " + issue.at("/fields/parent/id").asText()))
                  .map(issue -> shown(issue, List.of()))
                  .toList()));
    }
    Matcher jql =
        Pattern.compile(
                "project = \"?"
                    + project
                    + "\"?( AND \\(updated.*\\))?(?: AND labels = \"(.*)\")?(?: AND key > \"\\w+-(\\d+)\")?( ORDER BY key ASC)?")
            .matcher(ask.path("jql").asText());
    if (!jql.matches()) {
      return failure(400, "Error in the JQL Query.");
    }
    // Pull request 752 of atlassian-python-api quotes this refusal.
    if (jql.group(3) != null && withKey(project + "-" + jql.group(3)) == null) {
      return failure(400, "An issue with that key does not exist for field 'key'.");
    }
    // Atlassian's article "Handling JQL REST API searching exceeding max_result_window in Jira".
    if (dataCenter && ask.path("startAt").asInt() + ask.path("maxResults").asInt(50) > 10_000) {
      return Answer.of(500, "<message>Search limit exceeded.</message>");
    }
    String token = ask.path("nextPageToken").asText("0");
    long after =
        Math.max(
            Long.parseLong(token.replace("gap", "")),
            Long.parseLong(requireNonNullElse(jql.group(3), "0")));
    ToLongFunction<JsonNode> number =
        issue -> Long.parseLong(issue.get("key").asText().replaceFirst(".*-", ""));
    List<ObjectNode> found =
        issues.values().stream()
            .filter(
                issue ->
                    // Atlassian's page "Archiving API": the search leaves out an archived project.
                    !archived
                        && !hidden.test(issue)
                        && number.applyAsLong(issue) > after
                        && !born.get(issue.get("id").asLong()).plus(lag).isAfter(Instant.now()))
            .filter(
                issue ->
                    jql.group(2) == null
                        || issue
                            .at("/fields/labels")
                            .valueStream()
                            .anyMatch(label -> label.asText().equals(jql.group(2))))
            .sorted(Comparator.comparingLong(number))
            .toList();
    // The reference, "Perform search with JQL": pages go by startAt, and there is a total.
    if (dataCenter) {
      List<String> wanted = ask.path("fields").valueStream().map(JsonNode::asText).toList();
      return Answer.of(
          200,
          Map.of(
              "total",
              found.size(),
              "issues",
              found.stream()
                  .skip(ask.path("startAt").asInt())
                  .limit(Math.min(longestPage, ask.path("maxResults").asInt(50)))
                  .map(issue -> shown(issue, wanted))
                  .toList()));
    }
    List<ObjectNode> page =
        found.subList(
            0,
            token.startsWith("gap")
                ? 0
                : Math.min(found.size(), Math.min(longestPage, ask.path("maxResults").asInt(50))));
    ObjectNode reply = Json.object().put("isLast", page.size() == found.size());
    reply
        .putArray("issues")
        .addAll(
            page.stream()
                .map(
                    issue ->
                        shown(
                            issue, ask.path("fields").valueStream().map(JsonNode::asText).toList()))
                .toList());
    return Answer.of(
        200,
        reply.put(
            "nextPageToken",
            page.size() == found.size()
                ? null
                : page.isEmpty()
                    ? Long.toString(after)
                    : "gap" + number.applyAsLong(page.get(page.size() - 1))));
  }

  private static ObjectNode shown(ObjectNode issue, List<String> wanted) {
    ObjectNode copy = issue.deepCopy().without(List.of("comments", "remotelinks"));
    if (!wanted.contains("*all")) {
      copy.withObjectProperty("fields").retain(wanted);
    }
    return copy;
  }

  private Answer paged(Asked asked, String name, List<? extends JsonNode> items) {
    return Answer.of(
        200,
        Map.of(
            name,
            items.stream()
                .skip(Long.parseLong(asked.query().getOrDefault("startAt", "0")))
                .limit(longestPage)
                .toList(),
            "total",
            items.size()));
  }

  private static Answer failure(int status, String message) {
    return Answer.of(status, Map.of("errorMessages", List.of(message), "errors", Map.of()));
  }
}
