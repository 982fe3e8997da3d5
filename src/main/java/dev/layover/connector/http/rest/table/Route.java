package dev.layover.connector.http.rest.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.text.Json;
import dev.layover.text.JsonPaths;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One path of a REST API, with the settings that say how its replies and bodies are laid out.
 *
 * @param id the name of a record's id, with dots if it is nested
 * @param placeholders the columns that a path with no definition names in braces
 */
public record Route(
    String path, Map<String, String> settings, String id, List<String> placeholders) {
  static Route of(String path, Map<String, String> settings, List<String> placeholders) {
    return new Route(
        path, settings, JsonPaths.plain(settings.getOrDefault("id", "id")), placeholders);
  }

  public String get(String key, String otherwise) {
    return settings.getOrDefault(key, otherwise);
  }

  public Optional<String> get(String key) {
    return Optional.ofNullable(settings.get(key)).filter(value -> !value.equals("none"));
  }

  /** Returns the record within a response body, which may wrap it. */
  public JsonNode recordIn(JsonNode body) {
    if (settings.containsKey("record")) {
      return JsonPaths.at(body, get("record", ""));
    }
    return Stream.of(
            Stream.of(body),
            get("wrap").stream().map(wrap -> JsonPaths.at(body, wrap)),
            Stream.of(body.path("data"), body.path("result")),
            body.size() == 1 ? body.valueStream() : Stream.<JsonNode>empty())
        .flatMap(nodes -> nodes)
        .filter(node -> idOf(node) != null)
        .findFirst()
        .orElse(body);
  }

  public @Nullable String idOf(JsonNode record) {
    JsonNode id = JsonPaths.field(record, id());
    return id.isValueNode() && !id.asText().isEmpty() ? Json.text(id) : null;
  }

  /** Returns a request's body, given its fields. */
  ObjectNode wrapped(ObjectNode fields) {
    Optional<String> wrap = get("wrap");
    if (wrap.isEmpty()) {
      return fields;
    }
    ObjectNode outer = Json.object();
    JsonPaths.put(outer, wrap.get(), fields);
    return outer;
  }
}
