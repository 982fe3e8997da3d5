package dev.layover.connector.http.rest;

import java.util.Map;
import dev.layover.run.StoppedException;
import java.util.List;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.connector.http.rest.table.RecordReads;
import dev.layover.text.Json;
import dev.layover.text.Digest;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.function.Predicate;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.Optional;
import dev.layover.spi.app.Operation;
import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import dev.layover.spi.record.StoredRecord;
import dev.layover.connector.call.SiblingClaims;
import dev.layover.connector.http.ApiResponse;
import dev.layover.text.Messages;
import java.util.function.Consumer;
import dev.layover.spi.record.LostReply;
import java.util.stream.Stream;
import dev.layover.value.DateTimes;
import java.util.Locale;
import dev.layover.connector.http.rest.table.NoListException;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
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

  /** The thread that is sending a row with each fingerprint. */
  private final Map<String, Thread> senders = new HashMap<>();

  /** {@code identify} is empty if the table's records cannot be told apart. */
  SiblingSearch(RestTable table, List<String> identify) {
    this.table = table;
    columns =
        identify.isEmpty()
            ? identify
            : Stream.concat(identify.stream(), Stream.of(Operation.FIND, Operation.LIST).flatMap(list -> table.columnsIn(table.definition().calls(list)).stream()))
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
      return claim.setAll(siblings.retain("parent", BEFORE));
    } catch (NoListException e) {
      // The create will say what is wrong.
      return claim;
    } catch (RuntimeException e) {
      release(claim);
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
    try {
      return table.api().client().awaitRecord(loss, () -> claims.added(sought, loss, isOurs));
    } catch (NoListException e) {
      throw loss.doubt("It cannot be looked for: its list answers " + e.response().summary());
    }
  }

  /** Returns the record of a create that succeeded, but whose reply has no id. */
  StoredRecord confirm(JsonNode claim, ApiResponse response) {
    LostReply loss = new LostReply(Instant.now(), LostReply.Way.ERROR, "the server answered " + response.status() + " with no id");
    if (!covers(claim)) {
      throw loss.doubt("Name its path with \"id:\" or \"record:\", or say with \"identify:\" how to find it in its list.");
    }
    return find(claim, loss, any -> true).orElseThrow(() -> loss.doubt("Its list shows no new record with its " + Messages.list(columns) + "."));
  }

  /** Notes that a row has written these values to a record. */
  void taken(JsonNode values, String id) {
    listOf(values).ifPresent(list -> claims.taken(list, values, id));
  }

  /** Call this after deleting a record, whose id may be given again. */
  void forget() {
    claims.forget();
  }

  synchronized void release(JsonNode claim) {
    if (claim.has("like") && senders.remove(fingerprint(claim.path("like")), Thread.currentThread())) {
      notifyAll();
    }
  }

  private synchronized void acquire(JsonNode claim) {
    String fingerprint = fingerprint(claim.path("like"));
    try {
      while (!senders.computeIfAbsent(fingerprint, free -> Thread.currentThread()).equals(Thread.currentThread())) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StoppedException("Interrupted.", e);
    }
  }

  private boolean isUnderNewRecord(JsonNode inPath) {
    return inPath.size() == 1
        && inPath.properties().stream().allMatch(column -> table.referredBy(column.getKey()).filter(parent -> parent.newIds().isFirstUse(column.getValue().asText(), table.route().path())).isPresent());
  }

  /** Returns the values in the path of the row's list, as JSON. */
  private Optional<String> listOf(JsonNode values) {
    return columns.isEmpty() ? Optional.empty() : table.reads().listFor(values).map(calls -> Json.write(table.valuesIn(calls, values)));
  }

  private void list(String inPath, Consumer<StoredRecord> receiver) {
    JsonNode values = Json.read(inPath);
    table.reads().list(
        table.reads().listFor(values).orElseThrow(),
        RecordReads.Listing.of(values),
        row -> {
          receiver.accept(new StoredRecord(table.requireId(row), Json.write(row)));
          return true;
        });
  }

  private String fingerprint(JsonNode values) {
    JsonNode filled = table.spellings().withFallbacks(values, columns);
    return Digest.of(columns.stream().map(column -> essenceOf(filled.path(column))).collect(joining("\t"))).substring(0, 20);
  }

  private static String essenceOf(JsonNode value) {
    if (value.isNumber()) {
      return essenceOf(TextNode.valueOf(value.decimalValue().stripTrailingZeros().toPlainString()));
    }
    String text = requireNonNullElse(Json.text(value), "");
    return SiblingClaims.ofText(TextNode.valueOf(DateTimes.parse(text).map(moment -> moment.toInstant().toString()).orElse(text).toLowerCase(Locale.ROOT)));
  }
}
