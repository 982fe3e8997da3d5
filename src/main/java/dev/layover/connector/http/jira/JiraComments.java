package dev.layover.connector.http.jira;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.call.Resource;
import dev.layover.connector.call.SiblingClaims;
import dev.layover.connector.call.UnansweredException;
import dev.layover.connector.http.ApiRequest;
import dev.layover.connector.http.BaseUrl;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.RecordRevert;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.text.Json;
import dev.layover.value.ColumnType;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and writes the comments on one Jira project's issues. */
final class JiraComments implements Resource {
  private static final IssueField BODY = new IssueField("body", "body", "adf", false);
  private static final IssueField VISIBILITY =
      new IssueField("visibility", "visibility", "any", false);

  private final JiraClient jiraClient;
  private final Table table;
  private final Notifications notifications;
  private final SiblingClaims siblingClaims;

  JiraComments(JiraClient jiraClient, Table table) {
    this.jiraClient = jiraClient;
    this.table = table;
    notifications = jiraClient.notifications(JiraClient.projectOf(table));
    siblingClaims =
        SiblingClaims.of(
            issue -> of(jiraClient, issue).stream().map(JiraComments::toRecord).toList(),
            comment -> SiblingClaims.ofText(comment.path("body")));
  }

  static Table table(String project, boolean isCloud) {
    List<Column> columns =
        new ArrayList<>(
            List.of(
                JiraIssues.OWN.get(0),
                new Column(
                    "issue_id",
                    ColumnType.of("id", "int8"),
                    false,
                    Column.Filled.NEVER,
                    Set.of())));
    Stream.of(body(isCloud), VISIBILITY).forEach(field -> columns.addAll(field.columns(false)));
    columns.add(Column.of("internal", ColumnType.of("boolean", "bool")));
    systemFields(isCloud)
        .flatMap(field -> field.columns(true).stream())
        .forEach(
            column ->
                columns.add(
                    new Column(
                        column.name(), column.type(), true, Column.Filled.COMPUTED, Set.of())));
    return new Table(
        "",
        project + JiraClient.COMMENTS,
        false,
        false,
        columns,
        List.of("id"),
        List.of(new Table.ForeignKey(List.of("issue_id"), project, List.of("id"))));
  }

  /**
   * Adds the {@code element} column of a ServiceNow journal, so that a work note stays private
   * without any mapping.
   */
  static Table forWriting(Table table) {
    return table.having(
        Stream.concat(
                table.columns().stream(),
                Stream.of(Column.of("element", ColumnType.of("string", "text"))))
            .toList());
  }

  /** Returns an issue's comments as rows. */
  static List<ObjectNode> of(JiraClient jiraClient, String issue) {
    return jiraClient
        .list(jiraClient.issue(issue, "/comment", "expand", "properties"), "comments")
        .stream()
        .map(comment -> row(jiraClient, issue, comment))
        .toList();
  }

  @Override
  public Table table() {
    return table;
  }

  @Override
  public ObjectNode claim(ObjectNode values) {
    JsonNode body = BODY.written(values);
    if (body.isNull() || !values.hasNonNull("issue_id")) {
      throw new RejectedException(
          new Rejection(StatusCodes.NOT_STORED, "a comment needs a body and an issue_id"));
    }
    requirePrivacy(values);
    return siblingClaims.claim(
        values.path("issue_id").asText(), values.put("body", Adf.text(body)));
  }

  @Override
  public StoredRecord create(JsonNode claim, Consumer<Boolean> inFlight) {
    notifications.warnOnce();
    String issue = claim.path("parent").asText();
    JsonNode created =
        jiraClient
            .client
            .sendOnce(
                ApiRequest.json(
                    "POST", jiraClient.issue(issue, "/comment"), sent(claim.path("values"))),
                inFlight)
            .orReject()
            .json();
    if (!created.has("id")) {
      throw new UnansweredException(0, "the reply was cut off");
    }
    return siblingClaims.created(claim, toRecord(row(jiraClient, issue, created)));
  }

  @Override
  public Optional<StoredRecord> settle(JsonNode claim, LostReply loss) {
    return jiraClient.client.awaitRecord(loss, () -> siblingClaims.added(claim, loss, any -> true));
  }

  /** Reads a comment. One that was linked by hand is not found, because its issue is unknown. */
  @Override
  public @Nullable StoredRecord read(StoredRecord stored, boolean exact) {
    String issue = Json.read(stored.json()).path("issue_id").asText();
    JsonNode comment = issue.isEmpty() ? Json.object() : jiraClient.client.fetch(at(stored));
    return comment.has("id") ? toRecord(row(jiraClient, issue, comment)) : null;
  }

  @Override
  public boolean mayHideRecords() {
    return jiraClient.mayHideIssues(JiraClient.projectOf(table));
  }

  @Override
  public StoredRecord update(StoredRecord record, ObjectNode values) {
    return tweak(record, values, List.of());
  }

  @Override
  public StoredRecord putBack(RecordRevert recordRevert) {
    ObjectNode values = recordRevert.values();
    BODY.restoreDocument(values, Json.read(recordRevert.json()));
    return edit(recordRevert.record(), values);
  }

  /**
   * Updates a comment. Outside a service desk a comment does not show whether its row is internal,
   * so its restriction is not lifted if it might be.
   */
  @Override
  public StoredRecord tweak(StoredRecord record, ObjectNode values, List<String> mapped) {
    if (values.path("visibility").isNull()
        && !isServiceDesk()
        && (mapped.contains("internal") || mapped.contains("element"))) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.CANNOT_CHANGE,
              "a restricted comment that may be internal is not made public",
              "Lift its restriction in Jira, and then retry."));
    }
    BODY.keepText(values, Json.read(record.json()), mapped);
    return edit(record, values);
  }

  @Override
  public void delete(StoredRecord record) {
    notifications.warnOnce();
    jiraClient.client.delete(at(record));
  }

  /** Edits a comment. Jira needs the whole comment, so unchanged values are sent too. */
  private StoredRecord edit(StoredRecord record, ObjectNode values) {
    if (values.has("issue_id")) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.CANNOT_CHANGE,
              "a comment cannot be moved to another issue",
              "To create it anew, set result_id to null."));
    }
    ObjectNode now = (ObjectNode) Json.read(record.json());
    if (values.has("body") && !values.has("body" + IssueField.RICH)) {
      now.remove("body" + IssueField.RICH);
    } else {
      now.remove("body");
    }
    ObjectNode comment = sent(requirePrivacy(now.setAll(values)));
    boolean lifts = values.path("visibility").isNull();
    jiraClient
        .client
        .write(
            ApiRequest.json(
                "PUT",
                notifications.editUri(at(record)),
                lifts ? comment.putNull("visibility") : comment))
        .orReject();
    siblingClaims.forget();
    StoredRecord after = requireNonNullElse(read(record, true), record);
    if (lifts && Json.read(after.json()).hasNonNull("visibility")) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.NOT_STORED,
              "visibility: Jira keeps the comment's restriction",
              "Lift its restriction in Jira, and then retry."));
    }
    return after;
  }

  private boolean isServiceDesk() {
    return jiraClient
        .project(JiraClient.projectOf(table))
        .path("projectTypeKey")
        .asText()
        .equals("service_desk");
  }

  /**
   * Rejects an internal comment that would become public, since only a service desk has internal
   * comments.
   */
  private ObjectNode requirePrivacy(ObjectNode row) {
    if (row.hasNonNull("element")) {
      row.put(
          "internal",
          row.path("internal").asBoolean() || !row.path("element").asText().equals("comments"));
    }
    if (!isServiceDesk()) {
      if (row.path("internal").asBoolean() && !row.hasNonNull("visibility")) {
        throw new RejectedException(
            new Rejection(
                StatusCodes.VALUE_WOULD_CHANGE,
                "it is internal, and all who see the issue would see it: the project is no service desk",
                "Give it a visibility, or send internal as false."));
      }
      row.remove("internal");
    }
    return row;
  }

  private URI at(StoredRecord comment) {
    return jiraClient.issue(
        Json.read(comment.json()).path("issue_id").asText(),
        "/comment/" + BaseUrl.segment(comment.resultId()));
  }

  /**
   * Returns the request body for a comment, with its visibility and its internal flag, so that it
   * stays restricted.
   */
  private static ObjectNode sent(JsonNode row) {
    ObjectNode comment = Json.object().set("body", BODY.written(row));
    if (row.hasNonNull("visibility")) {
      comment.set("visibility", byName(row.path("visibility")));
    }
    if (row.hasNonNull("internal")) {
      comment
          .putArray("properties")
          .addObject()
          .put("key", CommentPrivacy.INTERNAL)
          .putObject("value")
          .put("internal", row.path("internal").asBoolean());
    }
    return comment;
  }

  /** Removes a group's identifier, which is valid only on its own site. */
  private static JsonNode byName(JsonNode visibility) {
    return visibility.hasNonNull("value")
        ? ((ObjectNode) visibility.deepCopy()).without("identifier")
        : visibility;
  }

  private static ObjectNode row(JiraClient jiraClient, String issue, JsonNode comment) {
    boolean isCloud = jiraClient.isCloud();
    ObjectNode row =
        Json.object()
            .put("id", comment.path("id").asLong())
            .put("issue_id", issue)
            .put("internal", CommentPrivacy.isInternal(jiraClient, comment));
    VISIBILITY.read(byName(comment.path("visibility")), row, true);
    Stream.concat(Stream.of(body(isCloud)), systemFields(isCloud))
        .forEach(field -> field.read(comment.path(field.id()), row, true));
    return row;
  }

  private static IssueField body(boolean isCloud) {
    return isCloud ? BODY : new IssueField("body", "body", "wiki", false);
  }

  /** Returns the fields that Jira sets itself. */
  private static Stream<IssueField> systemFields(boolean isCloud) {
    return Stream.of(
        new IssueField("author", "author", isCloud ? "user" : "username", false),
        new IssueField("created", "created", "datetime", false),
        new IssueField("updated", "updated", "datetime", false));
  }

  private static StoredRecord toRecord(ObjectNode row) {
    return new StoredRecord(row.path("id").asText(), Json.write(row));
  }
}
