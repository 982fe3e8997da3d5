package dev.layover.connector.http.jira;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.Column;
import dev.layover.connector.ColumnType;
import dev.layover.connector.Dependent;
import dev.layover.connector.Held;
import dev.layover.connector.Loss;
import dev.layover.connector.RejectedException;
import dev.layover.connector.Table;
import dev.layover.connector.call.Index;
import dev.layover.connector.call.Resource;
import dev.layover.connector.call.UnansweredException;
import dev.layover.connector.http.Call;
import dev.layover.connector.http.PageSize;
import dev.layover.run.RefusedException;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import dev.layover.text.Names;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The issues of one project. Each new one gets a marker, by which it is found if the reply is lost.
 */
final class JiraIssues implements Resource {
  /** The columns that are no fields. */
  static final List<Column> OWN =
      List.of(
          new Column("id", ColumnType.of("id", "int8"), false, Column.Filled.COMPUTED, Set.of()),
          new Column("key", ColumnType.of("key", "text"), false, Column.Filled.COMPUTED, Set.of()));

  private static final Pattern MARK = Pattern.compile("layover-\\p{XDigit}{20}");

  /** How long to look for an issue where the project does not say how far the search may lag. */
  private static final Duration LOOK = Duration.ofSeconds(5);

  /** More ids than these would make a URL too long. */
  private static final int MOST_IDS = 150;

  private final Jira jira;
  private final Notifications notifications;
  private final Workflow workflow;
  private final Screens screens;
  private final Table table;
  private final Optional<IssueField> marker;
  private final Index index;

  JiraIssues(Jira jira, Screens screens) {
    this.jira = jira;
    this.screens = screens;
    notifications = jira.notifications(screens.key);
    workflow = new Workflow(jira, notifications, this::readAgain);
    table =
        jira.find(
                screens.key,
                key ->
                    Stream.concat(
                            OWN.stream(),
                            screens.fields.stream().flatMap(field -> field.columns(false).stream()))
                        .toList())
            .orElseThrow();
    String named =
        jira.http.endpoint().api().settingsOf(screens.key).getOrDefault("marker", "labels");
    marker =
        screens.fields.stream()
            .filter(
                field ->
                    field.type().equals("string")
                        && (field.id().equals(named)
                            || Names.loose(field.name()).equals(Names.loose(named))))
            .findFirst();
    if (marker.isEmpty() && !named.matches("labels|none")) {
      throw new RefusedException(
          "The marker \""
              + named
              + "\" is no text or label field on the create screens of "
              + screens.key
              + ".\nName one that is, or remove \"marker:\".");
    }
    index =
        new Index(
            this,
            (fields, receiver) ->
                IssueSearch.run(
                    jira,
                    "project = " + Jira.quoted(screens.key),
                    ids(),
                    new PageSize(100, 2_000_000),
                    issue -> {
                      receiver.accept(held(issue));
                      return true;
                    }));
  }

  /** An issue by column. */
  static ObjectNode row(JsonNode issue, List<IssueField> fields, boolean details) {
    ObjectNode row =
        Json.object().put("id", issue.path("id").asLong()).put("key", issue.path("key").asText());
    fields.forEach(field -> field.read(issue.path("fields").path(field.id()), row, details));
    return row;
  }

  @Override
  public Table table() {
    return table;
  }

  @Override
  public ObjectNode claim(ObjectNode values) {
    String type = screens.typeId(Json.text(values.get("issuetype")));
    ObjectNode claim =
        Json.object()
            .put("status", Json.text(values.get("status")))
            .put("resolution", Json.text(values.get("resolution")));
    ObjectNode fields = claim.putObject("fields").setAll(fieldsOf(values));
    fields
        .properties()
        .removeIf(
            field ->
                field.getValue().isNull()
                    || (field.getValue().isArray() && field.getValue().isEmpty()));
    if (!screens.takes(type, "resolution")) {
      fields.remove("resolution");
    }
    fields.putObject("project").put("id", screens.projectId);
    fields.putObject("issuetype").put("id", type);
    marker
        .filter(
            field -> screens.takes(type, field.id()) && (field.isList() || !fields.has(field.id())))
        .ifPresent(
            field -> {
              String mark = "layover-" + Digest.of(UUID.randomUUID().toString()).substring(0, 20);
              claim.put("mark", mark).put("marker", field.id()).put("inList", field.isList());
              if (field.isList()) {
                fields.withArrayProperty(field.id()).add(mark);
              } else {
                fields.put(field.id(), mark);
              }
            });
    return claim;
  }

  @Override
  public Held create(JsonNode claim, Consumer<Boolean> leaving) {
    notifications.announce();
    JsonNode made =
        jira.http
            .once(
                Call.json(
                    "POST", jira.at("/issue"), Json.object().set("fields", claim.path("fields"))),
                leaving)
            .orReject()
            .json();
    if (!made.has("id")) {
      throw new UnansweredException(0, "the reply was cut off");
    }
    return finished(made, claim, true);
  }

  /**
   * The search lags, so that it finds nothing proves nothing, unless the project says by how much
   * at most.
   */
  @Override
  public Optional<Held> settle(JsonNode claim, Loss loss) {
    if (!claim.has("mark")) {
      jira.http.fetch(jira.at("/myself"));
      throw loss.doubt("It has no marker to be found by.");
    }
    String mark = claim.path("mark").asText();
    String field = claim.path("marker").asText();
    String jql =
        "project = "
            + Jira.quoted(screens.key)
            + " AND "
            + field.replaceFirst("customfield_(\\d+)", "cf[$1]")
            + (claim.path("inList").asBoolean()
                ? " = " + Jira.quoted(mark)
                : " ~ " + Jira.quoted(Jira.quoted(mark)));
    Duration stated = jira.http.endpoint().api().settleTime();
    Optional<Held> found =
        loss.await(
            requireNonNullElse(stated, LOOK),
            jira.http.endpoint().audience(),
            () -> {
              List<JsonNode> marked = new ArrayList<>();
              IssueSearch.run(
                  jira,
                  jql,
                  List.of(field, "created", "updated"),
                  PageSize.few(),
                  issue ->
                      !issue.path("fields").path(field).toString().contains(mark)
                          || marked.add(issue));
              // A clone has the marker too, and a later id. One that someone may have worked on is
              // left as it is.
              return marked.stream()
                  .min(Comparator.comparingLong(issue -> issue.path("id").asLong()))
                  .map(
                      issue ->
                          loss.way() == Loss.Way.LONG_AGO
                                  || issue
                                          .at("/fields/updated")
                                          .asText()
                                          .compareTo(issue.at("/fields/created").asText("~"))
                                      > 0
                              ? index.note(whole(issue))
                              : finished(issue, claim, false));
            });
    if (found.isEmpty() && stated == null) {
      throw loss.doubt(
          "Jira's search, which lags, does not show its marker "
              + mark
              + " yet. Each later command looks again.");
    }
    return found;
  }

  @Override
  public @Nullable Held read(Held known, boolean exact) {
    JsonNode issue =
        jira.http.fetch(
            jira.issue(
                known.resultId(),
                "",
                "fields",
                screens.fields.size() > MOST_IDS ? "*all" : String.join(",", ids())));
    return issue.has("id") ? new Held(known.resultId(), held(issue).json()) : null;
  }

  @Override
  public Held update(Held record, ObjectNode values) {
    ObjectNode fields = fieldsOf(values);
    if (values.has("issuetype")) {
      fields.putObject("issuetype").put("id", screens.typeId(Json.text(values.get("issuetype"))));
    }
    String status = Json.text(values.get("status"));
    String resolution =
        Json.text((values.has("resolution") ? values : Json.read(record.json())).get("resolution"));
    // A status that cannot be reached fails the row before anything is changed.
    Optional<Call> move = workflow.transition(record, status, resolution);
    move.ifPresent(call -> fields.remove("resolution"));
    boolean written = !fields.isEmpty();
    if (written) {
      jira.http
          .write(
              Call.json("PUT", notifications.edit(jira.issue(record.resultId(), "")), edit(fields)))
          .orReject();
    }
    if (move.isPresent()) {
      try {
        Held moved = workflow.move(record, move.get(), requireNonNull(status));
        written = true;
        return index.note(workflow.resolve(moved, values.has("resolution") ? resolution : null));
      } catch (RejectedException e) {
        // Once something is written, a refusal is only a warning.
        if (!written) {
          throw e;
        }
      }
    }
    return index.note(readAgain(record));
  }

  /** Jira would delete its comments, attachments, links and worklogs with it. */
  @Override
  public void delete(Held record) {
    JsonNode fields =
        jira.http
            .fetch(jira.issue(record.resultId(), "", "fields", "attachment,issuelinks,worklog"))
            .path("fields");
    Stream.of("/attachment", "/issuelinks", "/worklog/worklogs")
        .filter(path -> !fields.at(path).isEmpty())
        .findFirst()
        .ifPresent(
            path -> {
              throw new RejectedException(Dependent.referredBy(path.replaceFirst(".*/", "")));
            });
    if (!JiraComments.of(jira, record.resultId()).isEmpty()) {
      throw new RejectedException(Dependent.referredBy("comments"));
    }
    notifications.announce();
    jira.http.delete(jira.issue(record.resultId(), ""));
  }

  @Override
  public List<Held> find(ObjectNode values, boolean ignoreCase) {
    return index.find(values, ignoreCase);
  }

  /**
   * Gives a new issue its status and resolution. If those cannot be had, the issue is deleted
   * again, if it was made just now and the user may.
   */
  private Held finished(JsonNode made, JsonNode claim, boolean justNow) {
    Held issue = whole(made);
    String status = Json.text(claim.get("status"));
    String resolution = Json.text(claim.get("resolution"));
    try {
      Held moved =
          workflow
              .transition(issue, status, resolution)
              .map(call -> workflow.move(issue, call, requireNonNull(status)))
              .orElse(issue);
      return index.note(workflow.resolve(moved, resolution));
    } catch (RejectedException unreachable) {
      if (!justNow) {
        return index.note(readAgain(issue));
      }
      try {
        delete(issue);
      } catch (RejectedException stays) {
        return index.note(readAgain(issue));
      }
      throw unreachable;
    }
  }

  private Held whole(JsonNode named) {
    return readAgain(new Held(named.path("id").asText(), Json.write(row(named, List.of(), false))));
  }

  private Held readAgain(Held issue) {
    return requireNonNullElse(read(issue, true), issue);
  }

  /** The body of an edit. A parent is not removed by a null. */
  private static ObjectNode edit(ObjectNode fields) {
    ObjectNode body = Json.object().set("fields", fields);
    if (fields.path("parent").isNull()) {
      fields.remove("parent");
      body.putObject("update").putArray("parent").addObject().putObject("set").put("none", true);
    }
    return body;
  }

  private ObjectNode fieldsOf(ObjectNode values) {
    ObjectNode fields = Json.object();
    screens.fields.stream()
        .filter(
            field ->
                !field.id().matches("status|issuetype")
                    && (values.has(field.column()) || values.has(field.name() + IssueField.RICH)))
        .forEach(field -> fields.set(field.id(), field.written(values)));
    return fields;
  }

  private List<String> ids() {
    return screens.fields.stream().map(IssueField::id).toList();
  }

  /** Without the marker, which is no part of the row. */
  private Held held(JsonNode issue) {
    ObjectNode row = row(issue, screens.fields, false);
    marker
        .map(IssueField::name)
        .ifPresent(
            name -> {
              if (row.get(name) instanceof ArrayNode labels) {
                labels.removeIf(label -> MARK.matcher(label.asText()).matches());
              }
              if (row.path(name).isArray()
                  ? row.path(name).isEmpty()
                  : MARK.matcher(row.path(name).asText()).matches()) {
                row.putNull(name);
              }
            });
    return new Held(issue.path("id").asText(), Json.write(row));
  }
}
