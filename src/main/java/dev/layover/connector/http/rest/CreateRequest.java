package dev.layover.connector.http.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.layover.connector.call.UnansweredException;
import dev.layover.connector.http.ApiClient;
import dev.layover.connector.http.ApiRequest;
import dev.layover.connector.http.ApiResponse;
import dev.layover.connector.http.rest.table.RecordWrites;
import dev.layover.connector.http.rest.table.RestTable;
import dev.layover.connector.http.rest.table.Route;
import dev.layover.run.StoppedException;
import dev.layover.spi.app.Operation;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.RejectedException;
import dev.layover.text.Json;
import java.net.URLDecoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Sends the call that creates a record or uploads a file, with an Idempotency-Key if the API
 * honours one.
 */
record CreateRequest(RestTable table) {
  /**
   * A successful reply to a create.
   *
   * @param record the record as the reply has it
   * @param row that record as a row, with at least its id; null if its list must tell the id
   * @param isRepeat whether the call was sent again under its idempotency key
   */
  record Reply(
      RecordWrites.Write write,
      ObjectNode record,
      @Nullable ObjectNode row,
      ApiResponse response,
      boolean isRepeat) {}

  /**
   * How long an idempotency key is trusted. Servers forget keys after a time of their own choosing.
   */
  private static final Duration KEY_LIFE = Duration.ofHours(1);

  private static final int MAX_REPEATS = 6;

  ObjectNode claim(ObjectNode values) {
    ObjectNode claim = Json.object().set("values", values);
    return Boolean.parseBoolean(table.route().get("idempotency_keys", ""))
        ? claim.put("key", UUID.randomUUID().toString()).put("at", Instant.now().toString())
        : claim;
  }

  /**
   * Sends a create once.
   *
   * @param givenId the id that the row gives its record, or null if the API chooses it
   * @param inFlight see {@link ApiClient#sendOnce}
   */
  Reply send(
      JsonNode claim,
      RecordWrites.Write write,
      @Nullable String givenId,
      Consumer<Boolean> inFlight) {
    ApiResponse response =
        write.send(
            request -> http().sendOnce(withIdempotencyKey(claim, request), inFlight), inFlight);
    if (!response.isOk()) {
      inFlight.accept(false);
      write.request().ifPresent(request -> requireRowAtFault(request, response));
    }
    return replyOf(write, response.orReject(), givenId, false);
  }

  /** Stops the run if every row would be refused as this one was. */
  private void requireRowAtFault(ApiRequest request, ApiResponse response) {
    if (response.status() == 403 && http().read(ApiRequest.get(request.uri())).status() == 403) {
      throw http().refusedSignIn(response);
    }
    if (response.status() == 405
        || (response.status() == 404
            && table.columnsIn(table.definition().calls(Operation.CREATE)).isEmpty()
            && table.definition().embedding() == null
            && http().read(ApiRequest.get(request.uri())).isAbsent()
            && (!response.json().isObject() || response.json().isEmpty()))) {
      throw new StoppedException(
          "\""
              + http().endpoint().name()
              + "\" answers "
              + request.method()
              + " "
              + (table.isDescribed() ? request.uri().getRawPath() : table.route().path())
              + " with "
              + response.summary()
              + "\nCheck "
              + (table.isDescribed() ? "the definition's \"create:\"" : "the table's \"to:\"")
              + " and the connection's URL. No row was failed for it.");
    }
  }

  /**
   * Sends a create again under its idempotency key. Returns empty if the claim has no key that is
   * still valid, or if the repeats do not show what happened.
   */
  Optional<Reply> repeat(
      JsonNode claim, LostReply loss, Supplier<RecordWrites.Write> call, @Nullable String givenId) {
    if (loss.way() == LostReply.Way.LONG_AGO || !hasLiveKey(claim)) {
      return Optional.empty();
    }
    AtomicInteger failures = new AtomicInteger();
    RetryPolicy<Optional<Reply>> whileUnanswered =
        RetryPolicy.<Optional<Reply>>builder()
            .handle(UnansweredException.class)
            .withMaxRetries(-1)
            .abortIf((reply, failure) -> failures.get() >= MAX_REPEATS || !hasLiveKey(claim))
            .build();
    try {
      return Failsafe.with(whileUnanswered)
          .get(() -> repeatOnce(claim, call.get(), loss, givenId, failures));
    } catch (UnansweredException e) {
      return Optional.empty();
    }
  }

  /** Returns when the claim was made, if it has an idempotency key. */
  static Instant timeOf(JsonNode claim) {
    return Instant.parse(claim.path("at").asText());
  }

  private static boolean hasLiveKey(JsonNode claim) {
    return claim.has("key") && timeOf(claim).plus(KEY_LIFE).isAfter(Instant.now());
  }

  /**
   * Sends one repeat. If it is worth sending another, pauses and throws an {@link
   * UnansweredException}.
   */
  private Optional<Reply> repeatOnce(
      JsonNode claim,
      RecordWrites.Write write,
      LostReply loss,
      @Nullable String givenId,
      AtomicInteger failures) {
    if (write.request().isEmpty()) {
      return Optional.empty();
    }
    try {
      ApiResponse response =
          http().sendRepeatable(withIdempotencyKey(claim, write.request().get()));
      // 409 means that the first call is still being processed. Any other refusal may concern only
      // the repeat.
      if (response.status() != 409) {
        return response.isOk()
            ? Optional.of(replyOf(write, response, givenId, true))
            : Optional.empty();
      }
      // Until the first call has had a whole timeout to finish, a 409 does not use up the repeats.
      if (failures.get() > 3
          && Instant.now().isBefore(loss.at().plus(http().endpoint().api().timeout()))) {
        failures.decrementAndGet();
      }
      throw new UnansweredException(409, "the first call is still being processed");
    } catch (UnansweredException e) {
      LoggerFactory.getLogger(CreateRequest.class)
          .info("A repeated call went unanswered: {}", e.getMessage());
      http()
          .endpoint()
          .userChannel()
          .stop()
          .pause(Duration.ofMillis(50L << failures.getAndIncrement()));
      throw e;
    }
  }

  /**
   * Returns the exception that puts a row in doubt. It first checks that the API is up, so that an
   * outage stops the run before more rows are in doubt.
   */
  RejectedException doubt(LostReply loss, JsonNode values, String because) {
    if (loss.way() != LostReply.Way.LONG_AGO) {
      http()
          .withRetries(() -> http().sendRepeatable(ApiRequest.get(table.writes().probeOf(values))));
    }
    return loss.doubt(because);
  }

  private Reply replyOf(
      RecordWrites.Write write, ApiResponse response, @Nullable String givenId, boolean isRepeat) {
    Route route = table.routeOf(write.call());
    // An item of a list is written through its parent, and the reply is the parent's.
    boolean isOfRecord =
        table.definition().embedding() == null && (givenId == null || !table.isDescribed());
    ObjectNode record =
        isOfRecord && route.recordIn(response.json()) instanceof ObjectNode object
            ? object
            : Json.object();
    ObjectNode row = record.isEmpty() ? record : table.row(write.call(), record, write.values());
    if (table.route().idOf(row) != null) {
      return new Reply(write, record, row, response, isRepeat);
    }
    if (ApiResponse.reportsError(response.json())) {
      throw response.refusal();
    }
    String id =
        givenId != null
            ? givenId
            : isOfRecord && table.definition().id().isEmpty() ? idInLocation(response) : "";
    if (id.isEmpty() && !table.isDescribed()) {
      String lack =
          response.json().isContainerNode()
              ? " with no \"" + route.id() + "\"; name its path with \"id:\" or \"record:\""
              : " with no whole JSON";
      throw new UnansweredException(0, "the server answered " + response.status() + lack);
    }
    return new Reply(
        write,
        record,
        id.isEmpty() ? null : Json.object().put(table.route().id(), id),
        response,
        isRepeat);
  }

  private ApiClient http() {
    return table.api().client();
  }

  /** Returns the last path segment of a 201's Location header, or an empty string. */
  private static String idInLocation(ApiResponse response) {
    String link =
        response.status() == 201 ? response.headers().firstValue("Location").orElse("") : "";
    String segment = link.replaceAll("[?#].*|/+$", "").replaceFirst(".*/", "");
    return URLDecoder.decode(segment.replace("+", "%2B"), UTF_8);
  }

  private static ApiRequest withIdempotencyKey(JsonNode claim, ApiRequest request) {
    return claim.has("key")
        ? request.with("Idempotency-Key", '"' + claim.path("key").asText() + '"')
        : request;
  }
}
