package dev.layover.project.app;

import static java.util.Objects.requireNonNull;

import dev.layover.project.yaml.YamlNode;
import dev.layover.spi.app.Call;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads the keys that say how a web API lays out its records and pages, and how it signs in. */
public final class RestKeys {
  private static final Map<String, List<String>> CHOICES =
      Map.of(
          "create_method", List.of("post", "put"),
          "update_method", List.of("patch", "put", "post"),
          "paging", List.of("link", "cursor", "page", "offset", "keyset", "none"),
          "body", List.of("multipart", "raw"),
          "file", List.of("multipart", "raw"),
          "grant", List.of("client_credentials", "password", "refresh_token", "authorization_code"),
          "client_auth", List.of("form", "basic"));

  private RestKeys() {}

  /** Returns the value of each of these keys that the node has. */
  public static Map<String, String> read(YamlNode node, List<String> keys) {
    Map<String, String> texts = new TreeMap<>();
    keys.forEach(key -> node.find(key).ifPresent(value -> texts.put(key, text(value))));
    return texts;
  }

  private static String text(YamlNode value) {
    return switch (value.name()) {
      case "idempotency_keys", "assume_no_comments", "trace", Call.SINGLE, Call.WHOLE ->
          Boolean.toString(value.flag());
      case "volatile" -> String.join(",", value.names());
      case "fields" -> String.join("\n", value.names());
      case "page_size" -> Long.toString(value.positive(100_000));
      case "redirect_port" -> Long.toString(value.positive(65_535));
      case "first_page" -> value.choice(List.of("0", "1"));
      case "token_header" -> tokenHeader(value);
      default ->
          CHOICES.containsKey(value.name())
              ? value.choice(requireNonNull(CHOICES.get(value.name())))
              : value.text();
    };
  }

  private static String tokenHeader(YamlNode value) {
    if (!value.text().matches("[\\w-]+:.*\\{token}.*")) {
      throw value
          .place()
          .refuse(
              "\"token_header\" needs a header with {token} in it, as in \"X-Api-Key: {token}\".");
    }
    return value.text();
  }
}
