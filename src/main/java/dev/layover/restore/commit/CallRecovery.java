package dev.layover.restore.commit;

import static dev.layover.text.Messages.count;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.restore.destination.DestinationGuard;
import dev.layover.restore.destination.Destinations;
import dev.layover.restore.destination.RecordComparison;
import dev.layover.run.OrderedExecutor;
import dev.layover.run.Progress;
import dev.layover.spi.Session;
import dev.layover.spi.file.FileTable;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.record.WriteOutcome;
import dev.layover.spi.schema.Table;
import dev.layover.sql.Sql;
import dev.layover.staging.journal.CallJournal;
import dev.layover.staging.journal.CallStore;
import dev.layover.staging.journal.JournalEntry;
import dev.layover.staging.journal.RowOutcome;
import dev.layover.staging.journal.RowResult;
import dev.layover.staging.journal.WriteBack;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds out whether calls took effect when their replies were lost, and records the answer in the
 * call journal.
 */
final class CallRecovery {
  private static final int THREADS = 8;

  /** A server is assumed to have finished or abandoned any call that is older than this. */
  private static final Duration LONG_AGO = Duration.ofMinutes(15);

  /** A record that is older than this may have been edited by someone since it was created. */
  private static final Duration EDITABLE_AFTER = Duration.ofMinutes(1);

  private final Sql sql;
  private final Destinations destinations;
  private final CallJournal calls;
  private final WriteBack writeBack;
  private final DestinationGuard guard;
  private final Progress progress;
  private final Instant start = Instant.now();

  CallRecovery(
      Sql sql,
      Destinations destinations,
      CallJournal calls,
      WriteBack writeBack,
      DestinationGuard guard,
      Progress progress) {
    this.sql = sql;
    this.destinations = destinations;
    this.calls = calls;
    this.writeBack = writeBack;
    this.guard = guard;
    this.progress = progress;
  }

  void settleOpen() {
    List<Long> unanswered = calls.waiting(false);
    if (!unanswered.isEmpty()) {
      progress.note(
          "Settling " + count(unanswered.size(), "call") + " that an earlier run left unanswered.");
      // A record that puts one row in doubt may turn out to be that of another unanswered call.
      settle(unanswered, unanswered.size() == 1);
      settle(calls.waiting(false), true);
    }
  }

  /**
   * Looks again for the records of rows that are still in doubt. All results must have been written
   * back to staging first.
   */
  void settleDoubted() {
    if (!calls.waiting(true).isEmpty()) {
      for (StagedTable table : StagedTable.all(sql).values()) {
        new CallStore(sql).forgetResolvedDoubts(table);
      }
      settle(calls.waiting(true), true);
      writeBack.flush();
    }
  }

  /** Unless {@code isLastTry}, a call that would leave its row in doubt stays open. */
  private void settle(List<Long> ids, boolean isLastTry) {
    Collection<StagedTable> tables = StagedTable.all(sql).values();
    try (OrderedExecutor<Boolean> inFlight = new OrderedExecutor<>(THREADS, done -> {})) {
      for (long id : ids) {
        CallJournal.Open call = calls.read(id);
        guard.requireSame(tables, call.line().heading());
        inFlight.add(
            () ->
                destinations.withSession(
                    call.line().heading().destination(),
                    session -> settle(session, call, isLastTry)));
      }
      inFlight.finish();
    }
  }

  /** Settles one call. Returns false if that cannot be done yet. */
  private boolean settle(Session session, CallJournal.Open call, boolean isLastTry) {
    Table table = destinations.tableOf(call.line().heading());
    Optional<RowResult> result =
        call.claim() == null
            ? resultOfChange(session, table, call.line())
            : resultOfCreation(session, table, call, call.claim());
    if (!isLastTry && result.filter(found -> found.verb() == RowOutcome.IN_DOUBT).isPresent()) {
      return false;
    }
    if (result.isPresent()) {
      calls.answer(Map.of(call.id(), call.line().with(result.get())));
    } else if (call.isDoubted()) {
      return false;
    } else {
      calls.discard(List.of(call.id()));
    }
    return true;
  }

  /**
   * Asks the destination for a creation's record. Returns empty if the call had no effect, or was
   * in doubt and still is.
   */
  private Optional<RowResult> resultOfCreation(
      Session session, Table table, CallJournal.Open call, String claim) {
    RowResult predicted = call.line().result();
    Instant lostAt = call.writtenAt().plus(LONG_AGO).isBefore(start) ? call.writtenAt() : start;
    LostReply.Way way = call.isDoubted() ? LostReply.Way.LONG_AGO : LostReply.Way.SILENCE;
    Map<JournalEntry.Header, Set<String>> results = new ConcurrentHashMap<>();
    LostReply loss =
        new LostReply(
            lostAt,
            way,
            "the run stopped before the reply came",
            id -> results.computeIfAbsent(call.line().heading(), calls::results).contains(id));
    WriteOutcome outcome = session.settle(table, Json.read(claim), loss).orElse(null);
    if (outcome instanceof StoredRecord stored) {
      boolean mayBeEdited =
          call.isDoubted() || call.writtenAt().plus(EDITABLE_AFTER).isBefore(start);
      return Optional.of(
          RecordComparison.withActualRecord(
              predicted, mayBeEdited ? asSent(stored, predicted) : stored));
    }
    return outcome instanceof Rejection rejection && !call.isDoubted()
        ? Optional.of(RowResult.failed(predicted.rowId(), null, rejection))
        : Optional.empty();
  }

  /**
   * Reads a record to tell whether an update or a deletion took effect, and returns empty if it did
   * not. A wrong "empty" is harmless: the retry finds the record changed and does not overwrite it.
   */
  private Optional<RowResult> resultOfChange(Session session, Table table, CallJournal.Line line) {
    RowResult predicted = line.result();
    StoredRecord now;
    try {
      now = UpdateProgress.readRecord(session, table, predicted);
    } catch (RejectedException cannotRead) {
      return Optional.empty();
    }
    if (now == null || predicted.verb() == RowOutcome.DELETED) {
      return now == null && predicted.verb() == RowOutcome.DELETED
          ? Optional.of(predicted)
          : Optional.empty();
    }
    UpdateProgress update = new UpdateProgress(line, now);
    if (!update.hasBegun()) {
      return Optional.empty();
    }
    if (update.isComplete()
        || !destinations.get(line.heading().destination()).recordTraits().updatesInSteps(table)) {
      return Optional.of(update.completed());
    }
    // An undo that was cut short needs no result, because the next one finishes it.
    return UpdateProgress.sendsRow(predicted) ? Optional.of(update.afterStop()) : Optional.empty();
  }

  /**
   * Returns the record with the values that it was sent, so that any different value counts as
   * somebody's edit.
   */
  private static StoredRecord asSent(StoredRecord stored, RowResult predicted) {
    String sent = requireNonNull(predicted.held()).json();
    JsonNode record = Json.read(stored.json());
    return record.has(FileTable.SHA256)
        ? stored
        : new StoredRecord(
            stored.resultId(),
            RecordComparison.withFieldsOf(
                stored.json(), sent, RecordComparison.otherThanSent(Json.read(sent), record)));
  }
}
