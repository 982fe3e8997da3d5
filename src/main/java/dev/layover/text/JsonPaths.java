package dev.layover.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * Reads and writes JSON by paths such as {@code $.data.items[0].id}. The leading {@code $.} is
 * optional.
 */
public final class JsonPaths {
  private JsonPaths() {}

  public static JsonNode at(JsonNode root, String path) {
    JsonNode node = root;
    for (String step : steps(path)) {
      node =
          node.isArray() && step.matches("\\d{1,9}")
              ? node.path(Integer.parseInt(step))
              : node.path(step);
    }
    return node;
  }

  /** Returns the member with exactly this name, or else the value at the name read as a path. */
  public static JsonNode field(JsonNode record, String name) {
    return record.has(name) || !StringUtils.containsAny(name, '.', '[')
        ? record.path(name)
        : at(record, name);
  }

  /** Sets a value, creating any missing objects and lists along the path. */
  public static void put(ObjectNode root, String path, JsonNode value) {
    List<String> steps = steps(path);
    JsonNode node = root;
    for (int i = 0; i < steps.size() - 1; i++) {
      JsonNode inner = at(node, steps.get(i));
      boolean wantsList =
          path.contains(steps.get(i) + "[" + steps.get(i + 1) + "]") && isIndex(steps.get(i + 1));
      if (wantsList ? !inner.isArray() : !inner.isObject()) {
        inner = wantsList ? root.arrayNode() : root.objectNode();
        set(node, steps.get(i), inner);
      }
      node = inner;
    }
    set(node, steps.isEmpty() ? path : steps.get(steps.size() - 1), value);
  }

  private static void set(JsonNode container, String step, JsonNode value) {
    if (container instanceof ArrayNode list) {
      int index = Integer.parseInt(step);
      while (list.size() <= index) {
        list.addNull();
      }
      list.set(index, value);
    } else {
      ((ObjectNode) container).set(step, value);
    }
  }

  private static boolean isIndex(String step) {
    return step.matches("\\d{1,3}");
  }

  /**
   * Returns the first value with the second laid over it. Objects are merged member by member, and
   * lists item by item.
   */
  public static JsonNode merged(JsonNode under, JsonNode over) {
    if (under instanceof ObjectNode object && over.isObject()) {
      ObjectNode both = object.deepCopy();
      over.forEachEntry((name, value) -> both.set(name, merged(object.path(name), value)));
      return both;
    }
    if (under instanceof ArrayNode list && over.isArray() && list.size() == over.size()) {
      ArrayNode both = list.arrayNode();
      for (int i = 0; i < list.size(); i++) {
        both.add(merged(list.get(i), over.get(i)));
      }
      return both;
    }
    return over.isMissingNode() ? under : over;
  }

  /** Returns the path's steps joined by dots. */
  public static String plain(String path) {
    return String.join(".", steps(path));
  }

  private static List<String> steps(String path) {
    if (path.indexOf('.') < 0 && path.indexOf('[') < 0 && !path.equals("$")) {
      return List.of(path);
    }
    return Arrays.stream(path.replaceFirst("^\\$(?=[.\\[]|$)", "").split("[.\\[\\]]", -1))
        .filter(step -> !step.isEmpty())
        .toList();
  }
}
