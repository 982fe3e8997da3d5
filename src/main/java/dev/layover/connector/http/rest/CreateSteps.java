package dev.layover.connector.http.rest;

import dev.layover.spi.record.Rejection;
import java.util.List;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.text.Json;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;
import java.time.Duration;
import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.spi.app.Operation;
import dev.layover.spi.record.StatusCodes;
import java.time.Instant;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.record.LostReply;
import java.util.concurrent.atomic.AtomicBoolean;
import dev.layover.value.DateTimes;
import dev.layover.spi.app.Call;
import dev.layover.spi.record.RejectedException;
/**
 * Makes the calls that a definition puts after a create. If one is refused, the record is deleted
 * again and its row fails, so that no row is left half restored. Thread-safe.
 */
record CreateSteps(RestTable table, RestRecordReader reader, SiblingSearch siblings) {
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
    AtomicBoolean hasWritten = new AtomicBoolean(!create.get().steps().then().equals(List.of(Call.UPDATE)));
    try {
      table.writes().finish(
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
      throw refusal;
    }
    return hasWritten.get() ? new StoredRecord(id, Json.write(reader.readAfterWrite(id, row.setAll(values)))) : record;
  }

  /** Makes the steps for a record whose reply was lost, unless someone may have edited it since. */
  StoredRecord resume(StoredRecord record, ObjectNode values, LostReply loss) {
    JsonNode row = Json.read(record.json());
    if (create().isEmpty() || mayBeEdited(row, loss)) {
      return record;
    }
    return make(record, values, reader.readAsShown(record));
  }

  private Optional<Call> create() {
    return table.definition().call(Operation.CREATE).filter(call -> !call.steps().then().isEmpty());
  }

  private void takeBack(String id, JsonNode row, RejectedException refusal) {
    siblings.forget();
    try {
      table.writes().delete(id, row);
    } catch (RejectedException e) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.IN_DOUBT,
              "its record is incomplete, and could not be deleted again: \"" + id + "\"",
              "A step after the create was refused: " + refusal.rejection().subject()));
    }
  }

  private static boolean mayBeEdited(JsonNode row, LostReply loss) {
    Optional<Instant> created = timeIn(row, "created_at").or(() -> timeIn(row, "opened_at"));
    Optional<Instant> updated = timeIn(row, "updated_at");
    return created.isPresent() && updated.isPresent()
        ? updated.get().isAfter(created.get().plus(UNEDITED_FOR))
        : loss.way() == LostReply.Way.LONG_AGO || loss.at().plus(UNEDITED_FOR.multipliedBy(15)).isBefore(Instant.now());
  }

  private static Optional<Instant> timeIn(JsonNode row, String column) {
    return DateTimes.parse(row.path(column).asText()).map(moment -> moment.toInstant());
  }
}
