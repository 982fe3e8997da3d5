package dev.layover.project;

import static java.util.Objects.requireNonNullElse;

import dev.layover.project.app.RestKeys;
import dev.layover.project.yaml.YamlNode;
import dev.layover.spi.ApiSettings;
import dev.layover.spi.ConnectionKey;
import dev.layover.spi.Connector;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the keys that the built-in connectors for web APIs share, such as those for sign-in and
 * paging.
 */
final class ApiReader {
  /**
   * The keys that a connection may give for all its paths, or for one path under {@code
   * resources:}.
   */
  static final List<String> RESOURCE_KEYS =
      Stream.concat(ApiSettings.REST_KEYS.stream(), Stream.of("fields")).toList();

  /**
   * The keys that apply to the whole connection, but reach its connector through {@link
   * ApiSettings#setting}.
   */
  private static final List<String> SITE_KEYS = List.of("ca_file", "trace", "token_header");

  static final List<String> KEYS =
      Stream.of(
              List.of(
                  "type",
                  "token",
                  "headers",
                  "oauth",
                  "rate_limit",
                  "timeout",
                  "settle_time",
                  "resources"),
              SITE_KEYS,
              RESOURCE_KEYS)
          .flatMap(List::stream)
          .toList();

  static final List<String> OAUTH_KEYS =
      List.of(
          "token_url",
          "authorize_url",
          "redirect_port",
          "grant",
          "client_id",
          "client_secret",
          "client_auth",
          "refresh_token",
          "scope");

  private ApiReader() {}

  /**
   * Reads a connection's settings.
   *
   * @param type the connection's {@code type:}, or "" if it has none
   * @param connector the connection's connector, or null if that is not known yet
   */
  static ApiSettings read(YamlNode node, String type, @Nullable Connector connector) {
    String url = node.get("url").text();
    if (!url.matches("(?is)\\s*((\\w+\\+)?https?:|\\$\\{).*")) {
      KEYS.stream()
          .flatMap(key -> node.find(key).stream())
          .forEach(
              key -> {
                throw key.place()
                    .refuse(
                        "\"" + key.name() + "\" is for a web API, whose URL starts with https://.");
              });
    }
    node.oneOf(List.of("token", "oauth"));
    if (connector != null) {
      requireKeysOf(connector, node);
    }
    Map<String, String> forAll = RestKeys.read(node, RESOURCE_KEYS);
    forAll.putAll(RestKeys.read(node, SITE_KEYS));
    Map<String, Map<String, String>> settings = new TreeMap<>(Map.of("", forAll));
    node.entriesOf("resources")
        .forEach(
            entry ->
                settings.put(
                    ApiSettings.normalizePath(entry.name()),
                    RestKeys.read(entry.only(RESOURCE_KEYS), RESOURCE_KEYS)));
    Map<String, String> headers = new LinkedHashMap<>();
    node.entriesOf("headers").forEach(entry -> headers.put(entry.name(), entry.text()));
    return new ApiSettings(
        type,
        node.textOf("token"),
        headers,
        node.find("oauth").map(oauth -> oauth(oauth.only(OAUTH_KEYS), node)).orElse(Map.of()),
        node.find("rate_limit").map(ApiReader::interval).orElse(Duration.ZERO),
        node.find("timeout")
            .map(time -> time.duration(Duration.ofSeconds(1), Duration.ofHours(1)))
            .orElse(ApiSettings.UNSTATED.timeout()),
        node.find("settle_time")
            .map(time -> time.duration(Duration.ZERO, Duration.ofHours(1)))
            .orElse(null),
        settings,
        Map.of(),
        null);
  }

  /** Refuses the keys that only another type of API uses, since they would have no effect. */
  private static void requireKeysOf(Connector connector, YamlNode connection) {
    List<String> valid = connector.keys().stream().map(ConnectionKey::name).toList();
    Stream.concat(Stream.of(connection), connection.entriesOf("resources").stream())
        .flatMap(node -> RESOURCE_KEYS.stream().flatMap(key -> node.find(key).stream()))
        .filter(key -> !valid.contains(key.name()))
        .forEach(
            key -> {
              throw key.place()
                  .refuse(
                      "unknown key \""
                          + key.name()
                          + "\" in the "
                          + connector.type().orElse("web")
                          + " connection \""
                          + connection.name()
                          + "\". Remove it.");
            });
  }

  private static Map<String, String> oauth(YamlNode oauth, YamlNode connection) {
    oauth.get("client_id");
    Map<String, String> keys = RestKeys.read(oauth, OAUTH_KEYS);
    keys.putIfAbsent("grant", usualGrant(keys, connection));
    if ("refresh_token".equals(keys.get("grant"))) {
      oauth.get("refresh_token");
    } else if ("password".equals(keys.get("grant"))) {
      connection.get("user");
      connection.get("password");
    } else if ("authorization_code".equals(keys.get("grant"))) {
      oauth.get("authorize_url");
    }
    return keys;
  }

  private static String usualGrant(Map<String, String> oauth, YamlNode connection) {
    if (oauth.containsKey("refresh_token")) {
      return "refresh_token";
    }
    if (oauth.containsKey("authorize_url")) {
      return "authorization_code";
    }
    return connection.find("user").isPresent() ? "password" : "client_credentials";
  }

  private static Duration interval(YamlNode node) {
    Matcher rate =
        Pattern.compile(
                "(?i)([1-9]\\d{0,8}) *(?:(?:/|per|an?) *(s|sec|second|m|min|minute|h|hour))?")
            .matcher(node.text().strip());
    if (!rate.matches()) {
      throw node.place()
          .refuse("\"rate_limit\" needs a number of calls, written as 100/s, 600/m or 5000/h.");
    }
    int unit =
        "smh".indexOf(requireNonNullElse(rate.group(2), "s").toLowerCase(Locale.ROOT).charAt(0));
    return Duration.ofSeconds(List.of(1, 60, 3_600).get(unit))
        .dividedBy(Long.parseLong(rate.group(1)));
  }

  /**
   * Refuses an entry of {@code resources:} that no table uses, since a misspelt path would have no
   * effect.
   */
  static void requireUsed(YamlNode connection, YamlNode tables) {
    Set<String> used = tables.words().map(ApiSettings::normalizePath).collect(Collectors.toSet());
    connection.entriesOf("resources").stream()
        .filter(entry -> !used.contains(ApiSettings.normalizePath(entry.name())))
        .forEach(
            entry -> {
              throw entry
                  .place()
                  .refuse(
                      "no table uses the path "
                          + entry.name()
                          + ". Spell it as its table does, or remove it.");
            });
  }
}
