package dev.layover.testing.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Lists of JSON objects in the default shape, paged by Link. A list may be under a parent's path.
 */
public final class RestSimulator extends Simulator {
  public volatile int pageSize = 2;
  public volatile boolean honoursKeys;
  public volatile boolean ignoresQueries;
  public volatile long nextId = 501;

  private final Map<String, Map<String, ObjectNode>> lists = new HashMap<>();
  private final Map<String, Answer> answered = new HashMap<>();

  public RestSimulator() {
    start();
  }

  /** The records at a path themselves, in order. */
  public synchronized List<ObjectNode> all(String path) {
    return List.copyOf(list(path).values());
  }

  public synchronized ObjectNode add(String path, JsonNode record) {
    ObjectNode copy = record.deepCopy();
    if (!copy.has("id")) {
      copy.put("id", nextId++);
    }
    list(path).put(copy.get("id").asText(), copy);
    return copy;
  }

  @Override
  protected String type() {
    return "rest";
  }

  @Override
  protected Answer handle(Asked asked) {
    if (asked.path().split("/", -1).length % 2 == 0) {
      if (asked.method().equals("GET")) {
        return page(asked);
      }
      String key = asked.header("Idempotency-Key");
      return honoursKeys && key.matches("\"[^\"]+\"")
          ? answered.computeIfAbsent(key, same -> create(asked))
          : create(asked);
    }
    int slash = asked.path().lastIndexOf('/');
    Map<String, ObjectNode> list = list(asked.path().substring(0, slash));
    String id = URLDecoder.decode(asked.path().substring(slash + 1), UTF_8);
    if (!list.containsKey(id)) {
      return Answer.of(404, Map.of("error", "No such record"));
    }
    switch (asked.method()) {
      case "PATCH" -> list.get(id).setAll((ObjectNode) asked.json());
      case "PUT" -> list.put(id, (ObjectNode) asked.json());
      case "DELETE" -> list.remove(id);
      default -> assertThat(asked.method()).isEqualTo("GET");
    }
    return list.containsKey(id) ? Answer.of(200, list.get(id)) : Answer.of(204, "");
  }

  private Answer create(Asked asked) {
    if (asked.header("Content-Type").startsWith("multipart")) {
      byte[] bytes = asked.file().getValue();
      return Answer.of(
          201,
          add(
              asked.path(),
              Json.object()
                  .put("name", asked.file().getKey())
                  .put("size", bytes.length)
                  .put("sha256", Digest.of(bytes))));
    }
    return asked.json().toString().contains("forbidden")
        ? Answer.of(422, Map.of("errors", Map.of("title", List.of("has a forbidden word"))))
        : Answer.of(201, add(asked.path(), asked.json()));
  }

  private Answer page(Asked asked) {
    Map<String, String> query = new LinkedHashMap<>(asked.query());
    int from = Integer.parseInt(requireNonNullElse(query.remove("from"), "0"));
    List<ObjectNode> found =
        list(asked.path()).values().stream()
            .filter(
                record ->
                    ignoresQueries
                        || query.entrySet().stream()
                            .allMatch(
                                each ->
                                    record.path(each.getKey()).asText().equals(each.getValue())))
            .toList();
    String rest =
        query.entrySet().stream()
            .map(each -> "&" + each.getKey() + "=" + URLEncoder.encode(each.getValue(), UTF_8))
            .collect(joining());
    int to = Math.min(found.size(), from + pageSize);
    return Answer.of(
        200,
        found.subList(Math.min(from, to), to),
        "Link",
        "<?from=0,0>; rel=first"
            + (to < found.size() ? ", <?from=" + to + rest + ">; rel=\"alternate NEXT\"" : ""));
  }

  private Map<String, ObjectNode> list(String path) {
    return lists.computeIfAbsent(path, same -> new LinkedHashMap<>());
  }
}
