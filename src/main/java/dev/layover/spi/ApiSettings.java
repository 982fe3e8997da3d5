package dev.layover.spi;

import dev.layover.spi.app.ApiDefinition;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a project says about a connection beyond its URL and login.
 *
 * @param type the connection's {@code type:}, or empty if the URL decides
 * @param token a bearer token
 * @param oauth the keys under {@code oauth:}; empty for none
 * @param interval the least time between two calls; zero for no limit
 * @param settleTime how long after its reply was lost a record may still appear
 * @param settings how a web API's resources are laid out, by path; the entry "" applies to all
 *     paths
 * @param options the values of the connector's own keys, which it reads with {@link
 *     Endpoint#option}
 * @param definition the application behind a REST connection, or null if it is not described
 */
public record ApiSettings(
    String type,
    @Nullable String token,
    Map<String, String> headers,
    Map<String, String> oauth,
    Duration interval,
    Duration timeout,
    @Nullable Duration settleTime,
    Map<String, Map<String, String>> settings,
    Map<ConnectionKey, String> options,
    @Nullable ApiDefinition definition) {
  /**
   * The keys that describe a REST resource. A connection may give each for all its paths, or for
   * one.
   */
  public static final List<String> REST_KEYS =
      List.of(
          "records",
          "record",
          "id",
          "wrap",
          "item",
          "create_method",
          "update_method",
          "marker",
          "idempotency_keys",
          "volatile",
          "assume_no_comments",
          "paging",
          "page_parameter",
          "size_parameter",
          "page_size",
          "first_page",
          "next",
          "total",
          "body",
          "part",
          "size",
          "sha256");

  /** Matches a web URL, which may start with its type, as in {@code jira+https://HOST}. */
  public static final Pattern TYPED_URL = Pattern.compile("(?is)\\s*(?:(\\w+)\\+)?(https?://.*)");

  public static final ApiSettings UNSTATED =
      new ApiSettings(
          "",
          null,
          Map.of(),
          Map.of(),
          Duration.ZERO,
          Duration.ofSeconds(60),
          null,
          Map.of(),
          Map.of(),
          null);

  /**
   * Returns a copy in which each text that may hold a {@code ${NAME}} has passed through the
   * function.
   */
  public ApiSettings filled(UnaryOperator<String> fill) {
    return new ApiSettings(
        type,
        token == null ? null : fill.apply(token),
        filled(headers, fill),
        filled(oauth, fill),
        interval,
        timeout,
        settleTime,
        settings,
        filled(options, fill),
        definition);
  }

  private static <K> Map<K, String> filled(Map<K, String> values, UnaryOperator<String> fill) {
    Map<K, String> filled = new LinkedHashMap<>(values);
    filled.replaceAll((key, value) -> fill.apply(value));
    return filled;
  }

  /** Returns the settings of a connection whose connector has keys of its own. */
  public static ApiSettings ofOptions(String type, Map<ConnectionKey, String> options) {
    return new ApiSettings(
        type,
        null,
        Map.of(),
        Map.of(),
        Duration.ZERO,
        UNSTATED.timeout,
        null,
        Map.of(),
        options,
        null);
  }

  /** Returns a copy for an application that a definition describes. */
  public ApiSettings describedBy(ApiDefinition described) {
    return new ApiSettings(
        type, token, headers, oauth, interval, timeout, settleTime, settings, options, described);
  }

  /** Returns the type that a web URL names by its prefix or its host, or "" if it names none. */
  public static String typeOf(String url) {
    Matcher parts = TYPED_URL.matcher(url);
    if (!parts.matches()) {
      return "";
    }
    if (parts.group(1) != null) {
      return parts.group(1).toLowerCase(Locale.ROOT);
    }
    String host =
        parts.group(2).replaceFirst("(?s)^[^/]*//(.*@)?([^/:?]*).*", "$2").toLowerCase(Locale.ROOT);
    if (host.endsWith(".service-now.com")) {
      return "servicenow";
    }
    return host.endsWith(".atlassian.net") ? "jira" : "";
  }

  /** Returns the names of the given keys that affect sign-in or the layout of resources. */
  Stream<String> givenKeys() {
    Stream.Builder<String> names = Stream.builder();
    settings.values().forEach(resource -> resource.keySet().forEach(names));
    if (token != null) {
      names.add("token");
    }
    if (!headers.isEmpty()) {
      names.add("headers");
    }
    if (!oauth.isEmpty()) {
      names.add("oauth");
    }
    return names.build();
  }

  /** Returns the texts that may be secrets. */
  public List<String> secrets() {
    return Stream.of(
            Stream.ofNullable(token),
            headers.values().stream(),
            options.entrySet().stream()
                .filter(option -> option.getKey().kind() == ConnectionKey.Kind.SECRET)
                .map(Map.Entry::getValue),
            Stream.of("client_secret", "refresh_token")
                .flatMap(key -> Stream.ofNullable(oauth.get(key))))
        .flatMap(texts -> texts)
        .toList();
  }

  /** Returns a resource's own settings, merged over those for all resources. */
  public Map<String, String> settingsOf(String path) {
    Map<String, String> merged = new TreeMap<>(settings.getOrDefault("", Map.of()));
    merged.putAll(settings.getOrDefault(normalizePath(path), Map.of()));
    return merged;
  }

  /**
   * Returns the names under a resource's {@code fields:}, or an empty list if the project gives
   * none.
   */
  public List<String> fieldsOf(String path) {
    return settingsOf(path).getOrDefault("fields", "").lines().toList();
  }

  /** Returns a setting of the whole connection, such as {@code ca_file}. */
  public Optional<String> setting(String key) {
    return Optional.ofNullable(settings.getOrDefault("", Map.of()).get(key));
  }

  /**
   * Returns a path as {@link #settings} spells it: with one slash at its start and none at its end.
   */
  public static String normalizePath(String path) {
    return "/" + path.strip().replaceAll("^/+|/+$", "");
  }

  @Override
  public String toString() {
    return type;
  }
}
