package dev.layover.connector.http.rest;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.spi.app.Call;
import dev.layover.spi.app.Operation;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.text.Json;
import dev.layover.value.DateTimes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * Makes the calls that a definition puts after a create. If one is refused, the record is deleted
 * again and its row fails, so that no row is left half restored. Thread-safe.
 */
record CreateSteps(
    RestTable table, RestRecordReader reader, SiblingSearch siblings, ExistingRecordGuard guard) {
  /** A record that has changed this long after its creation may have been edited by someone. */
  private static final Duration UNEDITED_FOR = Duration.ofMinutes(1);

  /**
   * Makes the steps, and returns the record as it is afterwards.
   *
   * @param values the row's values, with the replies of earlier steps
   * @param created the record as the API gave it
   */
  StoredRecord make(StoredRecord record, ObjectNode values, JsonNode created) {
    Optional<Call> create = create();
    ObjectNode row = create.isEmpty() ? null : (ObjectNode) Json.read(record.json());
    if (row == null || row.has(ExistingRecordGuard.MARK)) {
      return record;
    }
    String id = record.resultId();
    AtomicBoolean hasWritten =
        new AtomicBoolean(!create.get().steps().then().equals(List.of(Call.UPDATE)));
    try {
      table
          .writes()
          .finish(
              create.get(),
              table.withId(id, row.deepCopy().setAll(values)).set("created", created),
              null,
              () -> {
                ObjectNode lacking = table.spellings().lacking(row, values);
                if (!lacking.isEmpty()) {
                  hasWritten.set(true);
                  new RecordUpdate(table, reader).send(record, lacking);
                }
              });
    } catch (RejectedException refusal) {
      takeBack(id, row, refusal);
      siblings.removed(values, id);
      throw refusal;
    }
    if (!hasWritten.get()) {
      return record;
    }
    StoredRecord asSent =
        new StoredRecord(id, Json.write(row.setAll(values.deepCopy().retain(table.columnNames()))));
    return requireNonNullElse(reader.readIfPossible(asSent), asSent);
  }

  /** Makes the steps for a record whose reply was lost, unless someone may have edited it since. */
  StoredRecord resume(StoredRecord record, ObjectNode values, LostReply loss) {
    JsonNode row = Json.read(record.json());
    if (create().isEmpty() || mayBeEdited(row, loss)) {
      return record;
    }
    JsonNode created = table.reads().read(record.resultId(), row).record();
    return make(record, values, requireNonNullElse(created, row));
  }

  private Optional<Call> create() {
    return table.definition().callWithSteps(Operation.CREATE);
  }

  private void takeBack(String id, JsonNode row, RejectedException refusal) {
    try {
      guard.beforeDelete(id, row);
      table.writes().delete(id, row);
    } catch (RejectedException e) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.IN_DOUBT,
              "its record is incomplete, and could not be deleted again: \"" + id + "\"",
              "A step after the create was refused: " + refusal.rejection().subject()));
    }
  }

  private boolean mayBeEdited(JsonNode row, LostReply loss) {
    // A time of creation that the row has sent says nothing of when the record was made.
    Optional<Instant> created =
        Stream.of("created_at", "opened_at")
            .filter(column -> !table.forWriting().columnNames().contains(column))
            .flatMap(column -> timeIn(row, column).stream())
            .findFirst();
    Optional<Instant> updated = timeIn(row, "updated_at");
    if (created.isPresent() && updated.isPresent()) {
      return updated.get().isAfter(created.get().plus(UNEDITED_FOR));
    }
    return loss.way() == LostReply.Way.LONG_AGO
        || loss.at().plus(UNEDITED_FOR.multipliedBy(15)).isBefore(Instant.now());
  }

  private static Optional<Instant> timeIn(JsonNode row, String column) {
    return DateTimes.parse(row.path(column).asText()).map(moment -> moment.toInstant());
  }
}
