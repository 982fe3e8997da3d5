package dev.layover.connector.call;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.layover.run.StoppedException;
import dev.layover.spi.Session;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.NewRecord;
import dev.layover.spi.record.RecordChange;
import dev.layover.spi.record.RecordRevert;
import dev.layover.spi.record.ReferringColumns;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import dev.layover.spi.record.WriteOutcome;
import dev.layover.spi.schema.Table;
import dev.layover.spi.schema.Target;
import dev.layover.text.Json;
import dev.layover.value.ValueKind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A session with a destination that has no transactions. Each call takes effect at once, so commit
 * and rollback change no record.
 */
final class CallSession implements Session {
  private static final int MAX_TRIES = 4;
  private static final int MAX_BUSY = 12;

  /**
   * Retries a create. {@link #tryCreate} gives up after a number of tries that depends on the
   * failure.
   */
  private static final RetryPolicy<Optional<StoredRecord>> UNTIL_CREATED =
      RetryPolicy.<Optional<StoredRecord>>builder()
          .handleIf((record, failure) -> failure == null && record.isEmpty())
          .withMaxRetries(-1)
          .build();

  private final CallDestination destination;

  /**
   * Releases each claim that has been made since the last rollback, given whether its result was
   * journalled.
   */
  private final List<Consumer<Boolean>> releases = new ArrayList<>();

  CallSession(CallDestination destination) {
    this.destination = destination;
  }

  @Override
  public void reserve(List<NewRecord> records) {
    destination.requireAnswers();
    for (NewRecord record : records) {
      Resource resource = destination.resource(record.target().table());
      try {
        ObjectNode values = Json.object();
        @Nullable String[] given = record.values();
        IntStream.range(0, given.length)
            .forEach(i -> put(resource, values, record.target().fields().get(i), given[i]));
        ObjectNode claim = resource.claim(values);
        releases.add(
            isJournalled -> resource.release(claim, isJournalled || !record.mayHaveBeenSent()));
        record.setClaim(new NewRecord.Claim(claim, null));
      } catch (RejectedException e) {
        record.setClaim(new NewRecord.Claim(null, e.rejection()));
      }
    }
  }

  @Override
  public List<WriteOutcome> create(List<NewRecord> records) {
    reserve(records.stream().filter(record -> record.claim() == null).toList());
    Map<NewRecord, WriteOutcome> outcomes = new HashMap<>();
    Map<NewRecord, JsonNode> claims = new LinkedHashMap<>();
    for (NewRecord record : records) {
      NewRecord.Claim claim = requireNonNull(record.claim());
      if (claim.refusal() != null) {
        outcomes.put(record, claim.refusal());
      } else {
        claims.put(record, requireNonNull(claim.json()));
      }
    }
    if (claims.size() > 1) {
      createTogether(claims, outcomes);
    }
    claims.forEach(
        (record, claim) ->
            outcomes.computeIfAbsent(record, same -> outcome(() -> create(record, claim))));
    return records.stream().map(record -> requireNonNull(outcomes.get(record))).toList();
  }

  private void createTogether(
      Map<NewRecord, JsonNode> claims, Map<NewRecord, WriteOutcome> outcomes) {
    Resource resource = destination.resource(claims.keySet().iterator().next().target().table());
    Iterator<@Nullable WriteOutcome> answers =
        resource
            .createAll(
                List.copyOf(claims.values()),
                out -> claims.keySet().forEach(record -> record.setMayHaveBeenSent(out)))
            .iterator();
    for (NewRecord record : claims.keySet()) {
      WriteOutcome answer = answers.next();
      LostReply loss =
          new LostReply(Instant.now(), LostReply.Way.SILENCE, "its call got no answer");
      outcomes.put(
          record,
          outcome(
              () ->
                  answer != null
                      ? answer
                      : resource.settle(requireNonNull(claims.get(record)), loss).orElseThrow()));
    }
  }

  private StoredRecord create(NewRecord record, JsonNode claim) {
    Resource resource = destination.resource(record.target().table());
    return Failsafe.with(UNTIL_CREATED)
        .get(attempt -> tryCreate(resource, record, claim, attempt.getAttemptCount() + 1))
        .orElseThrow();
  }

  /**
   * Sends one create. Returns empty, after a pause, if its reply was lost and it certainly had no
   * effect.
   */
  private Optional<StoredRecord> tryCreate(
      Resource resource, NewRecord record, JsonNode claim, int tries) {
    try {
      boolean sentEarlier = record.mayHaveBeenSent();
      return Optional.of(
          resource.create(claim, out -> record.setMayHaveBeenSent(out || sentEarlier)));
    } catch (UnansweredException e) {
      Optional<StoredRecord> stored = resource.settle(claim, e.loss());
      if (stored.isPresent()) {
        return stored;
      }
      record.setMayHaveBeenSent(false);
      if (e.isBusy() && tries >= MAX_BUSY) {
        throw new StoppedException(
            "\""
                + destination.name
                + "\" is unavailable: "
                + e.getMessage()
                + ", time after time.\nNo row is at fault, and none was failed for it.");
      }
      if (!e.isBusy() && tries >= MAX_TRIES) {
        throw e.asRejection();
      }
      // Failsafe's own delay would not end at Ctrl-C.
      destination.user.stop().pause(Duration.ofMillis(25L << (2 * Math.min(tries, 3))));
      return Optional.empty();
    }
  }

  @Override
  public Optional<WriteOutcome> settle(Table table, JsonNode claim, LostReply loss) {
    try {
      return destination.resource(table).settle(claim, loss).map(WriteOutcome.class::cast);
    } catch (RejectedException e) {
      return Optional.of(e.rejection());
    }
  }

  @Override
  public List<@Nullable StoredRecord> read(
      Table table, List<StoredRecord> storedRecords, boolean lock) {
    Resource resource = destination.resource(table);
    List<@Nullable StoredRecord> current = new ArrayList<>();
    storedRecords.forEach(
        previous ->
            current.add(previous.resultId().isEmpty() ? null : resource.read(previous, lock)));
    return current;
  }

  @Override
  public List<WriteOutcome> update(Target target, List<RecordChange> changes) {
    Resource resource = destination.resource(target.table());
    return writeEach(
        changes,
        change -> {
          ObjectNode values = Json.object();
          change
              .values()
              .forEach((field, value) -> put(resource, values, target.fields().get(field), value));
          return resource.tweak(change.record(), values, target.fieldNames());
        });
  }

  @Override
  public List<List<StoredRecord>> find(
      Table table, List<Target.Field> fields, boolean ignoreCase, List<List<String>> keys) {
    Resource resource = destination.resource(table);
    return keys.stream()
        .map(
            key -> {
              ObjectNode values = Json.object();
              IntStream.range(0, key.size())
                  .forEach(i -> put(resource, values, fields.get(i), key.get(i)));
              return resource.find(values, ignoreCase);
            })
        .toList();
  }

  @Override
  public List<WriteOutcome> putBack(Table table, List<RecordRevert> changes) {
    return writeEach(changes, change -> destination.resource(table).putBack(change));
  }

  @Override
  public List<WriteOutcome> delete(
      Table table, List<StoredRecord> records, List<ReferringColumns> dependents) {
    return writeEach(
        records,
        record -> {
          for (ReferringColumns referring : dependents) {
            if (hasChildren(table, record, referring)) {
              return ReferringColumns.referredBy(referring.table().shortName());
            }
          }
          destination.resource(table).delete(record);
          return record;
        });
  }

  private boolean hasChildren(Table table, StoredRecord record, ReferringColumns referring) {
    Resource children = destination.resource(referring.table());
    JsonNode parent = Json.read(record.json());
    ObjectNode values = Json.object();
    IntStream.range(0, referring.columns().size())
        .forEach(
            i -> values.set(referring.columns().get(i), parent.get(referring.referred().get(i))));
    try {
      return !children.isIncidental()
          && values.valueStream().noneMatch(JsonNode::isNull)
          && children.find(values, false).stream()
              .anyMatch(
                  child ->
                      !child.resultId().equals(record.resultId())
                          || !referring.table().fullName().equals(table.fullName()));
    } catch (RejectedException e) {
      // Staging still protects the children that Layover created itself.
      if (e.rejection().code().equals(StatusCodes.CANNOT_SEARCH)) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public String transactionId() {
    return "";
  }

  @Override
  public void commit() {}

  @Override
  public void rollback() {
    release(true);
  }

  @Override
  public TransactionStatus statusOf(String receipt) {
    return TransactionStatus.UNKNOWN;
  }

  @Override
  public void close() {
    release(false);
  }

  private void release(boolean isJournalled) {
    releases.forEach(release -> release.accept(isJournalled));
    releases.clear();
  }

  private <T> List<WriteOutcome> writeEach(List<T> items, Function<T, WriteOutcome> write) {
    return items.stream()
        .map(
            item -> {
              destination.requireAnswers();
              return outcome(() -> write.apply(item));
            })
        .toList();
  }

  private WriteOutcome outcome(Supplier<WriteOutcome> write) {
    WriteOutcome outcome;
    try {
      outcome = write.get();
    } catch (RejectedException e) {
      outcome = e.rejection();
    }
    destination.recordAnswer(
        !(outcome instanceof Rejection rejection
            && rejection
                .code()
                .matches("5\\d\\d|" + StatusCodes.NO_REPLY + "|" + StatusCodes.IN_DOUBT)));
    return outcome;
  }

  private static void put(
      Resource resource, ObjectNode values, Target.Field field, @Nullable String value) {
    values.set(
        field.column().name(),
        value != null && field.kind() == ValueKind.KEY ? resource.key(value) : field.json(value));
  }
}
