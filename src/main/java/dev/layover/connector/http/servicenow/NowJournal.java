package dev.layover.connector.http.servicenow;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.call.Resource;
import dev.layover.connector.call.SiblingClaims;
import dev.layover.connector.http.ApiRequest;
import dev.layover.connector.http.BaseUrl;
import dev.layover.run.StoppedException;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.schema.Table;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes the comments and work notes of one ServiceNow table. Writing to a record's journal field
 * adds an entry, which then has to be found by its text.
 */
final class NowJournal implements Resource {
  private final NowClient nowClient;
  private final Table table;
  private final List<String> fields;
  private final SiblingClaims siblingClaims;
  private volatile boolean cannotReadEntries;

  NowJournal(NowClient nowClient, Table table) {
    this.nowClient = nowClient;
    this.table = table;
    fields = nowClient.dictionary.describe(table.name()).orElseThrow().journals();
    siblingClaims =
        SiblingClaims.of(
            this::entriesOf,
            entry -> entry.path("element").asText() + SiblingClaims.ofText(entry.path("value")));
  }

  @Override
  public Table table() {
    return table;
  }

  @Override
  public ObjectNode claim(ObjectNode values) {
    nowClient.warnOfNotifications();
    if (cannotReadEntries) {
      throw new StoppedException(
          "\""
              + nowClient.client.endpoint().name()
              + "\" takes journal entries and does not show them, so none can be confirmed.\nGive its user the right to read sys_journal_field.");
    }
    boolean isPrivate = values.path("internal").asBoolean() || values.hasNonNull("visibility");
    ObjectNode entry =
        NowValues.body(table, values.deepCopy().without(List.of("internal", "visibility")));
    String field =
        entry.path("element").asText("").isEmpty()
            ? (isPrivate ? "work_notes" : "comments")
            : entry.path("element").asText();
    if (!fields.contains(field)) {
      throw new RejectedException(
          Rejection.ofValue(
              table.column("element"), "the value is none of " + Messages.list(fields), field));
    }
    if (entry.path("value").asText().isBlank() || entry.path("element_id").asText().isEmpty()) {
      throw new RejectedException(
          new Rejection(StatusCodes.NOT_STORED, "a journal entry needs a value and an element_id"));
    }
    return siblingClaims.claim(entry.path("element_id").asText(), entry.put("element", field));
  }

  @Override
  public StoredRecord create(JsonNode claim, Consumer<Boolean> inFlight) {
    JsonNode entry = claim.path("values");
    URI record =
        BaseUrl.with(
            nowClient.record(Dictionary.ownerOf(table.name()), entry.path("element_id").asText()),
            "sysparm_fields",
            NowClient.SYS_ID);
    nowClient
        .client
        .sendOnce(
            ApiRequest.json(
                "PATCH",
                record,
                Json.object().set(entry.path("element").asText(), entry.path("value"))),
            inFlight)
        .orReject();
    LostReply accepted =
        new LostReply(
            Instant.now(),
            LostReply.Way.ERROR,
            "the instance accepted it, and shows no such entry");
    return added(claim, accepted)
        .orElseThrow(
            () ->
                accepted.doubt(
                    "Check that the user may write that field, and read sys_journal_field."));
  }

  @Override
  public Optional<StoredRecord> settle(JsonNode claim, LostReply loss) {
    return nowClient.client.awaitRecord(loss, () -> added(claim, loss));
  }

  @Override
  public @Nullable StoredRecord read(StoredRecord stored, boolean exact) {
    JsonNode entry = nowClient.get(nowClient.record(NowClient.JOURNAL, stored.resultId()));
    if (entry == null) {
      nowClient.noteMissing(NowClient.path(NowClient.JOURNAL), stored.resultId());
      return null;
    }
    return NowValues.toRecord(table, entry);
  }

  @Override
  public boolean mayHideRecords() {
    return nowClient.hasHidden(NowClient.path(NowClient.JOURNAL));
  }

  @Override
  public StoredRecord update(StoredRecord record, ObjectNode values) {
    if (values.has("internal") || values.has("visibility")) {
      boolean isPrivate = values.path("internal").asBoolean() || values.hasNonNull("visibility");
      values.remove(List.of("internal", "visibility"));
      if (!values.hasNonNull("element") && isPrivate) {
        values.put("element", "work_notes");
      } else if (!values.hasNonNull("element")
          && !Json.read(record.json()).path("element").asText().equals("comments")) {
        // Only the changed fields are given here, and an unchanged one may still say that the
        // entry is private.
        throw new RejectedException(
            new Rejection(
                StatusCodes.CANNOT_CHANGE,
                "a work note is not made public unasked",
                "Send its element as comments."));
      }
    }
    nowClient
        .client
        .write(
            ApiRequest.json(
                "PATCH",
                nowClient.record(NowClient.JOURNAL, record.resultId()),
                NowValues.body(table, values)))
        .orReject();
    siblingClaims.forget();
    return requireNonNullElse(read(record, true), record);
  }

  @Override
  public void delete(StoredRecord record) {
    nowClient.client.delete(nowClient.record(NowClient.JOURNAL, record.resultId()));
  }

  /**
   * Returns the entry that a claim has added. If there is none and some entries are hidden, the row
   * is in doubt.
   */
  private Optional<StoredRecord> added(JsonNode claim, LostReply loss) {
    Optional<StoredRecord> addedEntry = siblingClaims.added(claim, loss, any -> true);
    AtomicLong hidden = new AtomicLong();
    if (addedEntry.isEmpty()
        && nowClient
            .findBy(
                NowClient.path(NowClient.JOURNAL),
                "element_id",
                List.of(claim.path("parent").asText()),
                hidden)
            .isEmpty()
        && hidden.get() > 0) {
      cannotReadEntries = true;
    }
    if (hidden.get() > 0) {
      throw loss.doubt("Some of its record's entries are hidden from this user.");
    }
    return addedEntry;
  }

  private List<StoredRecord> entriesOf(String parent) {
    return nowClient
        .findBy(NowClient.path(NowClient.JOURNAL), "element_id", List.of(parent))
        .stream()
        .map(entry -> NowValues.toRecord(table, entry))
        .toList();
  }
}
