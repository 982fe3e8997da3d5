package dev.layover.connector.http.jira;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.call.RecordIndex;
import dev.layover.connector.call.Resource;
import dev.layover.run.RefusedException;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Table;
import dev.layover.text.Json;
import dev.layover.value.ColumnType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The people of a Jira Cloud site. They can be read and matched, and only Atlassian creates them.
 */
final class JiraUsers implements Resource {
  static final Table TABLE =
      new Table(
          "",
          "/users",
          false,
          false,
          List.of(
              new Column(
                  "id",
                  ColumnType.of("string", "text"),
                  false,
                  Column.Filled.BY_GENERATOR,
                  Set.of()),
              Column.of("name", ColumnType.of("string", "text")),
              Column.of("email", ColumnType.of("string", "text")),
              Column.of("active", ColumnType.of("boolean", "bool"))),
          List.of("id"),
          List.of());

  private final JiraClient jira;
  private final RecordIndex index;

  JiraUsers(JiraClient jira) {
    this.jira = jira;
    index =
        new RecordIndex(
            this,
            (fields, receiver) ->
                list(
                    jira,
                    row -> {
                      receiver.accept(recordOf(row));
                      return true;
                    }),
            listed -> false);
  }

  static boolean isNamedBy(String name) {
    return name.equals(TABLE.name());
  }

  /**
   * Passes on each user as a row, until the receiver returns false. A page may be short before the
   * end.
   */
  static void list(JiraClient jira, Predicate<ObjectNode> receiver) {
    if (!jira.isCloud()) {
      throw new RefusedException(
          "Only Jira Cloud lists its users.\nRemove the table, or read it from an export.");
    }
    jira.fields();
    for (int start = 0; ; ) {
      JsonNode page =
          jira.client.fetch(
              jira.uriOf(
                  "/users/search", "startAt", Integer.toString(start), "maxResults", "1000"));
      if (page.isEmpty() || !page.valueStream().map(JiraUsers::rowOf).allMatch(receiver)) {
        return;
      }
      start += page.size();
    }
  }

  @Override
  public Table table() {
    return TABLE;
  }

  @Override
  public ObjectNode claim(ObjectNode values) {
    throw unwritable();
  }

  @Override
  public StoredRecord create(JsonNode claim, Consumer<Boolean> inFlight) {
    throw unwritable();
  }

  @Override
  public Optional<StoredRecord> settle(JsonNode claim, LostReply loss) {
    return Optional.empty();
  }

  @Override
  public @Nullable StoredRecord read(StoredRecord stored, boolean exact) {
    JsonNode user = jira.client.fetch(jira.uriOf("/user", "accountId", stored.resultId()));
    return user.has("accountId") ? recordOf(rowOf(user)) : null;
  }

  @Override
  public StoredRecord update(StoredRecord record, ObjectNode values) {
    throw unwritable();
  }

  @Override
  public void delete(StoredRecord record) {
    throw unwritable();
  }

  @Override
  public List<StoredRecord> find(ObjectNode values, boolean ignoreCase) {
    return index.find(values, ignoreCase);
  }

  private static ObjectNode rowOf(JsonNode user) {
    return Json.object()
        .put("id", user.path("accountId").asText())
        .put("name", Json.text(user.get("displayName")))
        .put("email", Json.text(user.get("emailAddress")))
        .put("active", user.path("active").asBoolean());
  }

  private static StoredRecord recordOf(JsonNode row) {
    return new StoredRecord(row.path("id").asText(), Json.write(row));
  }

  private static RejectedException unwritable() {
    return new RejectedException(
        new Rejection(
            StatusCodes.CANNOT_CHANGE,
            "Jira's users can only be matched",
            "Invite the user in Jira, and give the table \"match: {by: [email]}\"."));
  }
}
