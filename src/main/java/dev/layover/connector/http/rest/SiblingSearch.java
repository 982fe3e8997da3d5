package dev.layover.connector.http.rest;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.layover.connector.call.SiblingClaims;
import dev.layover.connector.http.ApiResponse;
import dev.layover.connector.http.rest.table.NoListException;
import dev.layover.connector.http.rest.table.RecordReads;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.spi.app.FieldDefinition;
import dev.layover.spi.app.Operation;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.StoredRecord;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import dev.layover.value.DateTimes;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Tells a new record from the others in its list, by the columns that a definition names under
 * {@code identify:}. Rows that are alike in those columns are sent one after the other, because
 * after a crash their records could not be told apart. Thread-safe.
 */
final class SiblingSearch {
  private static final String BEFORE = "before";

  private final RestTable table;
  private final List<String> columns;
  private final SiblingClaims claims;

  /** The fingerprints of rows that may have records which the journal does not know. */
  private final Set<String> unsettled = new HashSet<>();

  /** The thread that is sending a row with each fingerprint. */
  private final Map<String, Thread> senders = new HashMap<>();

  /** {@code identify} is empty if the table's records cannot be told apart. */
  SiblingSearch(RestTable table, List<String> identify) {
    this.table = table;
    columns =
        identify.isEmpty()
            ? identify
            : Stream.concat(
                    identify.stream(),
                    Stream.of(Operation.FIND, Operation.LIST)
                        .flatMap(list -> table.columnsIn(table.definition().calls(list)).stream()))
                .distinct()
                .toList();
    claims = new SiblingClaims(this::list, this::fingerprint);
  }

  /** Adds the records that are already like the row to its claim, if its list can be read. */
  ObjectNode extend(ObjectNode claim, JsonNode values) {
    Optional<String> list = listOf(values);
    if (list.isEmpty()) {
      return claim;
    }
    claim.set("like", ((ObjectNode) values).deepCopy().retain(columns));
    acquire(claim);
    try {
      if (isUnderNewRecord(Json.read(list.get()))) {
        claims.noteChildless(list.get());
      }
      ObjectNode siblings = claims.claim(list.get(), (ObjectNode) claim.path("like"));
      return claim.setAll(siblings.remove(List.of("values")));
    } catch (NoListException | RefusedException e) {
      // The create can go ahead, and only a lost reply will leave its row in doubt.
      return claim;
    } catch (RuntimeException e) {
      release(claim, true);
      throw e;
    }
  }

  /** Returns whether {@link #find} can look for the claim's record. */
  static boolean covers(JsonNode claim) {
    return claim.has(BEFORE);
  }

  /** See {@link SiblingClaims#added}. It waits for the record as long as the connection says. */
  Optional<StoredRecord> find(JsonNode claim, LostReply loss, Predicate<StoredRecord> isOurs) {
    JsonNode sought = ((ObjectNode) claim).deepCopy().set("values", claim.path("like"));
    Optional<StoredRecord> found;
    Optional<String> other;
    try {
      found = table.api().client().awaitRecord(loss, () -> claims.added(sought, loss, isOurs));
      other =
          found.isPresent()
              ? Optional.empty()
              : claims.unexplained(sought, loss, this::isBeingSent);
    } catch (NoListException | RefusedException e) {
      throw loss.doubt(
          "Its list cannot be read: " + String.valueOf(e.getMessage()).replace('\n', ' '));
    }
    if (other.isPresent()) {
      throw loss.doubt(
          "Record "
              + other.get()
              + " may be new, and its own with another "
              + Messages.list(columns)
              + ".");
    }
    return found;
  }

  /**
   * Returns the record of a create whose reply was lost. One that differs from its row in other
   * texts or references may be somebody else's, and puts the row in doubt.
   */
  Optional<StoredRecord> findRecord(JsonNode claim, LostReply loss, JsonNode sent) {
    Optional<StoredRecord> found = find(claim, loss, any -> true);
    JsonNode row = Json.read(found.map(StoredRecord::json).orElse("{}"));
    // An application may ignore some values of a create that a step then sets.
    boolean hasSteps = table.definition().callWithSteps(Operation.CREATE).isPresent();
    for (FieldDefinition field : table.definition().fields()) {
      String name = field.name();
      boolean isPlain =
          field.type().equals("text")
              && field.choices() == null
              && field.values().isEmpty()
              && !field.is(FieldDefinition.Trait.NOT_IN_CREATE);
      boolean mayLack = hasSteps || field.is(FieldDefinition.Trait.DEFAULTED);
      boolean isCompared =
          isPlain
              && row.has(name)
              && sent.has(name)
              && (!mayLack || (row.hasNonNull(name) && sent.hasNonNull(name)));
      if (isCompared && !essenceOf(row.path(name)).equals(essenceOf(sent.path(name)))) {
        throw loss.doubt(
            "Record "
                + found.orElseThrow().resultId()
                + " is new and like it, but has another "
                + name
                + ".");
      }
    }
    return found;
  }

  /** Forgets a new record that has been deleted again. */
  void removed(JsonNode values, String id) {
    listOf(values).ifPresent(list -> claims.removed(list, values, id));
  }

  /** Returns the record of a create that succeeded, but whose reply has no id. */
  StoredRecord confirm(JsonNode claim, ApiResponse response) {
    LostReply loss =
        new LostReply(
            Instant.now(),
            LostReply.Way.ERROR,
            "the server answered " + response.status() + " with no id");
    if (!covers(claim)) {
      throw loss.doubt(
          "Name its path with \"id:\" or \"record:\", or say with \"identify:\" how to find it in its list.");
    }
    return find(claim, loss, any -> true)
        .orElseThrow(
            () ->
                loss.doubt(
                    "Its list shows no new record with its " + Messages.list(columns) + "."));
  }

  /** Notes that a row has written these values to a record. */
  void taken(JsonNode values, String id) {
    listOf(values).ifPresent(list -> claims.taken(list, values, id));
  }

  /** Call this after deleting a record, whose id may be given again. */
  void forget() {
    claims.forget();
  }

  synchronized void release(JsonNode claim, boolean isSettled) {
    if (claim.has("like") && !isSettled) {
      unsettled.add(fingerprint(claim.path("like")));
    }
    if (claim.has("like")
        && senders.remove(fingerprint(claim.path("like")), Thread.currentThread())) {
      notifyAll();
    }
  }

  private synchronized boolean isBeingSent(String fingerprint) {
    return senders.containsKey(fingerprint);
  }

  private synchronized void acquire(JsonNode claim) {
    String fingerprint = fingerprint(claim.path("like"));
    try {
      while (!senders
          .computeIfAbsent(fingerprint, free -> Thread.currentThread())
          .equals(Thread.currentThread())) {
        wait();
      }
      if (unsettled.contains(fingerprint)) {
        release(claim, true);
        throw new StoppedException("A row like this one got no reply, and must be settled first.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StoppedException("Interrupted.", e);
    }
  }

  private boolean isUnderNewRecord(JsonNode inPath) {
    return inPath.size() == 1
        && inPath.properties().stream()
            .allMatch(
                column ->
                    table
                        .referredBy(column.getKey())
                        .filter(
                            parent ->
                                parent
                                    .newIds()
                                    .isFirstUse(column.getValue().asText(), table.route().path()))
                        .isPresent());
  }

  /** Returns the values in the path of the row's list, as JSON. */
  private Optional<String> listOf(JsonNode values) {
    return columns.isEmpty()
        ? Optional.empty()
        : table.reads().listFor(values).map(calls -> Json.write(table.valuesIn(calls, values)));
  }

  /**
   * The pages move if another thread takes a record back meanwhile, so the list is then read again.
   */
  private void list(String inPath, Consumer<StoredRecord> receiver) {
    JsonNode values = Json.read(inPath);
    Set<String> seen = new HashSet<>();
    Predicate<ObjectNode> passOn =
        row -> {
          if (seen.add(table.requireId(row))) {
            receiver.accept(new StoredRecord(table.requireId(row), Json.write(row)));
          }
          return true;
        };
    Failsafe.with(RetryPolicy.builder().handle(RefusedException.class).withMaxRetries(3).build())
        .run(
            () ->
                table
                    .reads()
                    .list(
                        table.reads().listFor(values).orElseThrow(),
                        RecordReads.Listing.of(values),
                        passOn));
  }

  private String fingerprint(JsonNode values) {
    JsonNode filled =
        columns.stream().allMatch(values::hasNonNull)
            ? values
            : table.spellings().withFallbacks(values, columns);
    String essence =
        columns.stream().map(column -> essenceOf(filled.path(column))).collect(joining("\t"));
    return essence.length() <= 64 ? essence : Digest.of(essence);
  }

  private static String essenceOf(JsonNode value) {
    String text =
        value.isNumber()
            ? value.decimalValue().stripTrailingZeros().toPlainString()
            : requireNonNullElse(Json.text(value), "");
    boolean mayBeTime = text.length() < 40 && text.indexOf(':') > 0;
    String plain =
        mayBeTime
            ? DateTimes.parse(text).map(moment -> moment.toInstant().toString()).orElse(text)
            : text;
    return SiblingClaims.lettersAndDigitsOf(plain).toLowerCase(Locale.ROOT);
  }
}
