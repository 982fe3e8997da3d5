package dev.layover.spi.app;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.layover.text.Jq;
import dev.layover.text.Json;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Fills the placeholders of a definition's texts and JSON. A placeholder is a name in braces, and a
 * doubled brace stands for itself. In JSON, a text that is one placeholder keeps its value's type,
 * and an object with the one member {@code jq} is computed.
 *
 * @param values what jq sees
 * @param resolver gives the value of a name, or a missing node
 */
public record Template(JsonNode values, Function<String, JsonNode> resolver) {
  private static final String JQ = "jq";
  private static final Pattern PART = Pattern.compile("\\{\\{|}}|\\{([^{}]+)}");
  private static final Pattern ONE_PLACEHOLDER = Pattern.compile("\\{([^{}]+)}");

  /** Returns the names in a text's placeholders. */
  public static Stream<String> namesIn(String text) {
    return PART.matcher(text).results().flatMap(part -> Stream.ofNullable(part.group(1)));
  }

  /** Returns the names in the placeholders of a JSON template, and compiles its jq. */
  public static Stream<String> namesIn(JsonNode template) {
    if (isComputed(template)) {
      Jq.of(template.path(JQ).asText());
      return Stream.empty();
    }
    return template.isTextual()
        ? namesIn(template.asText())
        : template.valueStream().flatMap(Template::namesIn);
  }

  /** Returns the part of a name before its first dot. */
  public static String headOf(String name) {
    return StringUtils.substringBefore(name, '.');
  }

  /** Returns the name if the text is nothing but its placeholder. */
  public static Optional<String> onlyNameIn(String text) {
    Matcher only = ONE_PLACEHOLDER.matcher(text);
    return only.matches() ? Optional.of(only.group(1)) : Optional.empty();
  }

  /** Replaces each placeholder with the text that the function gives, and leaves doubled braces. */
  public static String rewrite(String text, UnaryOperator<String> replacement) {
    return PART.matcher(text)
        .replaceAll(
            part ->
                Matcher.quoteReplacement(
                    part.group(1) == null ? part.group() : replacement.apply(part.group(1))));
  }

  /** Fills a text. Each value, or null for a missing one, passes through {@code escape}. */
  public String text(String template, Function<@Nullable String, String> escape) {
    if (template.indexOf('{') < 0) {
      return template;
    }
    return PART.matcher(template)
        .replaceAll(
            part ->
                Matcher.quoteReplacement(
                    part.group(1) == null
                        ? part.group().substring(1)
                        : escape.apply(Json.text(resolver.apply(part.group(1))))));
  }

  /** Fills JSON. A member or an item whose placeholder has no value is left out. */
  public JsonNode json(JsonNode template) {
    if (isComputed(template)) {
      return Jq.of(template.path(JQ).asText()).first(values, values);
    }
    if (template.isObject()) {
      ObjectNode filled = Json.object();
      template.forEachEntry(
          (name, member) -> {
            JsonNode value = json(member);
            if (!value.isMissingNode()) {
              filled.set(name, value);
            }
          });
      return filled;
    }
    if (template.isArray()) {
      return Json.object()
          .arrayNode()
          .addAll(
              template
                  .valueStream()
                  .map(this::json)
                  .filter(item -> !item.isMissingNode())
                  .toList());
    }
    return template.isTextual() ? valueOf(template.asText()) : template;
  }

  private JsonNode valueOf(String template) {
    if (namesIn(template)
        .map(resolver)
        .anyMatch(value -> value.isNull() || value.isMissingNode())) {
      return MissingNode.getInstance();
    }
    return onlyNameIn(template)
        .map(resolver)
        .orElseGet(() -> TextNode.valueOf(text(template, String::valueOf)));
  }

  private static boolean isComputed(JsonNode template) {
    return template.size() == 1 && template.path(JQ).isTextual();
  }
}
