package dev.layover.connector.http.rest.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.connector.http.ApiResponse;
import dev.layover.text.JsonPaths;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads what one page of a list says about the other pages, under the names that APIs commonly use.
 */
record PageHints(Route route, ApiResponse reply) {
  private static final Pattern TOTAL =
      Pattern.compile(
          "(?i)(@odata\\.)?count|total(_?(count|size|elements|items|records|results|entries))?");
  private static final Pattern MORE =
      Pattern.compile("(?i)has_?(more|next).*|more(_?(records|results|items))?");
  private static final Pattern PAGE_COUNT =
      Pattern.compile("(?i)total_?pages|last_?page|page_?count|pages");
  private static final Pattern ONWARD =
      Pattern.compile("(?i)(@odata\\.)?next.*|(end_?|after_?)?cursor|continuation.*|scroll_?id");

  /** Returns whether a flag such as {@code has_more} is true. */
  boolean flagsMore() {
    return flags().anyMatch(JsonNode::asBoolean);
  }

  /** Returns whether a flag such as {@code has_more} is false. */
  boolean flagsEnd() {
    return flags().anyMatch(flag -> !flag.asBoolean(true));
  }

  Optional<Long> total() {
    if (route.settings().containsKey("total")) {
      return route.get("total").stream()
          .flatMap(
              name ->
                  Stream.concat(
                      Stream.of(JsonPaths.field(reply.json(), name).asText()),
                      reply.headers().allValues(name).stream()))
          .filter(text -> text.matches("\\d{1,18}"))
          .map(Long::valueOf)
          .findFirst();
    }
    return members(reply.json())
        .filter(
            member ->
                TOTAL.matcher(member.getKey()).matches()
                    && member.getValue().asText().matches("\\d{1,18}"))
        .map(member -> member.getValue().asLong())
        .max(Comparator.naturalOrder())
        .or(reply::total);
  }

  /**
   * Returns the values at the JSON path that the project's key names or, without that key, at the
   * usual paths.
   */
  Stream<String> texts(String key, List<String> usual) {
    return route.get(key).map(List::of).orElse(usual).stream()
        .map(path -> JsonPaths.field(reply.json(), path))
        .filter(node -> node.isTextual() || node.isNumber())
        .map(JsonNode::asText)
        .filter(text -> !text.isEmpty());
  }

  boolean announcesMore(boolean isFirst) {
    JsonNode body = reply.json();
    if (Stream.of("done", "isLast", "last").anyMatch(name -> !body.path(name).asBoolean(true))
        || (body.path("offset").isTextual() && body.path("offset").asText().matches(".*\\D.*"))
        || reply.headers().map().entrySet().stream()
            .anyMatch(
                header ->
                    header.getKey().matches("(?i)x-(ms-)?(next|continuation).*")
                        && !String.join("", header.getValue()).isBlank())) {
      return true;
    }
    if (flags().findAny().isPresent()) {
      return flagsMore();
    }
    return members(body)
        .anyMatch(
            member -> {
              JsonNode value = member.getValue();
              return ONWARD.matcher(member.getKey()).matches()
                  ? !value.isEmpty()
                      || (value.isTextual() && !value.asText().isEmpty())
                      || value.asLong() > 0
                  : isFirst && PAGE_COUNT.matcher(member.getKey()).matches() && value.asLong() > 1;
            });
  }

  /** Returns the number of pages that the response states, or 0 if it states none. */
  long pageCount() {
    return members(reply.json())
        .filter(member -> PAGE_COUNT.matcher(member.getKey()).matches())
        .mapToLong(member -> member.getValue().asLong())
        .max()
        .orElse(0);
  }

  /** Returns the members of a body and of the objects nested in it. Arrays are not entered. */
  private static Stream<Map.Entry<String, JsonNode>> members(JsonNode body) {
    return body.properties().stream()
        .flatMap(member -> Stream.concat(Stream.of(member), members(member.getValue())));
  }

  private Stream<JsonNode> flags() {
    return members(reply.json())
        .filter(member -> MORE.matcher(member.getKey()).matches())
        .map(Map.Entry::getValue);
  }
}
