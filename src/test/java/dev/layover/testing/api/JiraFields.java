package dev.layover.testing.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.text.Json;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * The fields of a simulated Jira site, and how each is written. "The description" is Atlassian's
 * OpenAPI description of the platform, swagger-v3.v3.json.
 */
final class JiraFields {
  /** Not on any screen, unless a test puts them there. */
  final Set<String> offScreen =
      new HashSet<>(Set.of("status", "created", "updated", "resolution", "timespent"));

  final Map<String, ObjectNode> byId = new LinkedHashMap<>();

  /** Starts each id that this site gives out. No other site knows those. */
  private final String site;

  JiraFields(String site) {
    this.site = site;
  }

  /** The type is that of the schema, with "[]" for a list, and then any plugin's key. */
  void define(String id, String name, String type) {
    String[] words = type.split(" ", -1);
    ObjectNode field =
        Json.object()
            .put("id", id)
            .put("fieldId", id)
            .put("name", name)
            .put("custom", id.startsWith("customfield"));
    ObjectNode schema =
        field
            .putObject("schema")
            .put("type", words[0].endsWith("[]") ? "array" : words[0])
            .put("items", words[0].endsWith("[]") ? words[0].replace("[]", "") : "string");
    if (words.length > 1) {
      schema.put("custom", words[1]);
    }
    byId.put(id, field);
  }

  boolean isSettable(String id) {
    return byId.containsKey(id) && !offScreen.contains(id);
  }

  /** A written value as it is read afterwards. Throws with Jira's complaint. */
  JsonNode stored(String id, JsonNode value) {
    JsonNode schema = byId.get(id).get("schema");
    String plugin = schema.path("custom").asText();
    if (value.isNull()) {
      return value;
    }
    // The description's example for "Edit issue" writes a sprint as one number.
    if (plugin.endsWith(":gh-sprint")) {
      require(value.isIntegralNumber(), "Number value expected as the Sprint id.");
      return Json.read("[{\"id\": " + value + ", \"name\": \"Here\", \"state\": \"active\"}]");
    }
    // Unconfirmed: the description has no example of a rank.
    require(!plugin.endsWith(":gh-lexo-rank") || value.isObject(), "expected Object");
    return switch (schema.get("type").asText()) {
      case "timetracking" -> estimates(value);
      // The description's example for "Create issue" names a user by account id.
      case "user" -> {
        require(
            value.path("accountId").asText().matches("\\p{XDigit}{24}"), "Specify a valid value");
        yield value;
      }
      case "option", "option-with-child", "securitylevel", "resolution" -> withId(value, "id");
      case "group" -> withId(value, "groupId");
      default -> value;
    };
  }

  /** Jira goes by an id where one is given. */
  ObjectNode withId(JsonNode value, String member) {
    require(
        value.isObject() && value.path(member).asText(site).startsWith(site), "No such " + member);
    ObjectNode held = ((ObjectNode) value.deepCopy()).put(member, site + "1");
    return value.has("child") ? held.set("child", withId(value.get("child"), member)) : held;
  }

  /**
   * The description's example for "Create issue" has the two estimates only. A day has 6 hours
   * here.
   */
  private static JsonNode estimates(JsonNode value) {
    ObjectNode held = Json.object();
    value
        .properties()
        .forEach(
            member -> {
              require(
                  member.getKey().matches("(original|remaining)Estimate"),
                  "Setting the Time Spent directly is not supported.");
              String text = member.getValue().asText();
              long minutes =
                  Long.parseLong(text.replaceAll("\\D", ""))
                      * (text.endsWith("d") ? 360 : text.endsWith("h") ? 60 : 1);
              held.put(member.getKey(), minutes / 60 + "h " + minutes % 60 + "m")
                  .put(member.getKey() + "Seconds", minutes * 60);
            });
    return held;
  }

  private static void require(boolean holds, String complaint) {
    if (!holds) {
      throw new IllegalArgumentException(complaint);
    }
  }
}
