package dev.layover.connector.http.servicenow;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.call.UnansweredException;
import dev.layover.connector.http.ApiClient;
import dev.layover.connector.http.ApiRequest;
import dev.layover.connector.http.ApiResponse;
import dev.layover.text.Json;
import java.net.URI;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Sends many requests in one call to ServiceNow's Batch API, as many as the instance accepts.
 * Thread-safe.
 */
final class NowBatch {
  /**
   * The largest request to put in a batch. An instance allows 5 MB for an item after Base64
   * encoding.
   */
  private static final int LARGEST_ITEM = 3_500_000;

  private final ApiClient client;
  private final AtomicLong mostBytes = new AtomicLong(8_000_000);
  private volatile boolean refused;

  NowBatch(ApiClient client) {
    this.client = client;
  }

  /**
   * The outcome of one request.
   *
   * @param reply null if there is none, or the request was never sent
   * @param isUncertain whether it was once sent without an answer, and so may have taken effect
   */
  record Item(@Nullable ApiResponse reply, boolean isUncertain) {}

  /** Sends the requests, which must be idempotent, and returns an item for each. */
  List<Item> send(List<ApiRequest> calls, List<JsonNode> bodies, Consumer<Boolean> inFlight) {
    Set<Integer> uncertain = new HashSet<>();
    @Nullable ApiResponse[] replies = new ApiResponse[calls.size()];
    List<Integer> waiting =
        IntStream.range(0, calls.size())
            .filter(i -> calls.get(i).size() <= LARGEST_ITEM)
            .boxed()
            .collect(Collectors.toCollection(ArrayList::new));
    boolean earlier = false;
    while (!refused && !waiting.isEmpty()) {
      List<Integer> taken = new ArrayList<>();
      long bytes = 0;
      for (int i : waiting) {
        if (!taken.isEmpty() && bytes + calls.get(i).size() > mostBytes.get()) {
          break;
        }
        bytes += calls.get(i).size();
        taken.add(i);
      }
      boolean before = earlier;
      earlier = true;
      ApiResponse apiResponse =
          taken.size() == 1
              ? null
              : post(calls, bodies, taken, out -> inFlight.accept(out || before));
      if (apiResponse != null && apiResponse.status() == 413) {
        long half = bytes / 2;
        mostBytes.updateAndGet(most -> Math.min(most, half));
        continue;
      }
      // Stop using batches after a refusal. The user may have no right to this API.
      refused |= apiResponse != null && !apiResponse.isOk();
      List<Integer> serviced = new ArrayList<>();
      for (JsonNode item :
          apiResponse == null ? Json.object() : apiResponse.json().path("serviced_requests")) {
        int i = item.path("id").asInt(-1);
        if (taken.contains(i)) {
          replies[i] =
              client.responseOf(
                  calls.get(i),
                  item.path("status_code").asInt(),
                  Base64.getMimeDecoder().decode(item.path("body").asText("")));
          serviced.add(i);
        }
      }
      if (taken.size() > 1 && (apiResponse == null || apiResponse.isOk())) {
        // If the batch ran out of time, only the first unserviced request can have been started.
        taken.stream()
            .filter(i -> !serviced.contains(i))
            .limit(serviced.isEmpty() ? taken.size() : 1)
            .forEach(uncertain::add);
      }
      // Unserviced requests are sent again, as long as each batch makes progress.
      waiting.removeAll(serviced.isEmpty() ? taken : serviced);
    }
    return IntStream.range(0, replies.length)
        .mapToObj(i -> new Item(replies[i], uncertain.contains(i)))
        .toList();
  }

  private @Nullable ApiResponse post(
      List<ApiRequest> calls,
      List<JsonNode> bodies,
      List<Integer> taken,
      Consumer<Boolean> inFlight) {
    ObjectNode batch = Json.object().put("batch_request_id", UUID.randomUUID().toString());
    ArrayNode requests = batch.putArray("rest_requests");
    for (int i : taken) {
      URI uri = calls.get(i).uri();
      ObjectNode request =
          requests
              .addObject()
              .put("id", Integer.toString(i))
              .put("method", calls.get(i).method())
              .put(
                  "url",
                  uri.getRawPath().replaceFirst(".*?(/api/now/)", "$1") + "?" + uri.getRawQuery())
              .put("exclude_response_headers", true)
              .put(
                  "body",
                  Base64.getEncoder().encodeToString(Json.write(bodies.get(i)).getBytes(UTF_8)));
      ArrayNode headers = request.putArray("headers");
      Stream.of("Content-Type", "Accept")
          .forEach(name -> headers.addObject().put("name", name).put("value", "application/json"));
    }
    try {
      return client.sendOnce(
          ApiRequest.json("POST", client.site().at("/api/now/v1/batch"), batch), inFlight);
    } catch (UnansweredException e) {
      LoggerFactory.getLogger(NowBatch.class)
          .info("A batch went unanswered, and its calls go one by one: {}", e.getMessage());
      return null;
    }
  }
}
