package dev.layover.connector.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.spi.ApiSettings;
import dev.layover.spi.Endpoint;
import dev.layover.text.SecretMask;
import dev.layover.text.ServerUrl;
import java.net.http.HttpRequest;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Provides the headers that authenticate a call, and removes the credentials from any text that is
 * shown. Thread-safe.
 */
final class Authentication {
  private static final String AUTHORIZATION = "Authorization";

  private final Map<String, String> fixed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<String> secrets = ConcurrentHashMap.newKeySet();
  private volatile SecretMask mask = SecretMask.NONE;
  private final @Nullable OAuthTokens oAuthTokens;

  /**
   * Sets up Basic, bearer or OAuth authentication.
   *
   * @param unauthenticated sends a request without credentials, to get a token
   */
  Authentication(
      Endpoint endpoint,
      BaseUrl baseUrl,
      String tokenPath,
      Function<ApiRequest, ApiResponse> unauthenticated) {
    ApiSettings apiSettings = endpoint.api();
    ServerUrl url = baseUrl.url();
    Stream.of(apiSettings.secrets().stream(), url.options().values().stream())
        .flatMap(texts -> texts)
        .flatMap(text -> Stream.of(text, text.replaceFirst("^\\w+ ", "")))
        .filter(text -> text.length() >= 6)
        .forEach(this::hide);
    Stream.of(url.password(), apiSettings.token(), apiSettings.oauth().get("client_secret"))
        .filter(Objects::nonNull)
        .forEach(this::hide);
    oAuthTokens =
        apiSettings.oauth().isEmpty()
            ? null
            : new OAuthTokens(endpoint, baseUrl, tokenPath, unauthenticated, this::hide);
    if (apiSettings.token() != null) {
      String[] header =
          apiSettings
              .setting("token_header")
              .orElse(AUTHORIZATION + ": Bearer {token}")
              .split(":", 2);
      fixed.put(header[0], header[1].strip().replace("{token}", apiSettings.token().strip()));
    } else if (oAuthTokens == null && url.user() != null) {
      fixed.put(
          AUTHORIZATION, basic(url.user(), requireNonNullElse(url.password(), ""), this::hide));
    }
    fixed.putAll(apiSettings.headers());
    fixed.forEach(
        (name, value) -> {
          try {
            HttpRequest.newBuilder().header(name, value);
          } catch (IllegalArgumentException e) {
            // The cause is dropped because its message would show the header's value.
            throw new RefusedException(
                "\""
                    + endpoint.name()
                    + "\" cannot send the header "
                    + name
                    + ".\nA header is one line of plain letters, and Host, Connection and Content-Length are Layover's to set.");
          }
        });
    if (url.scheme().equalsIgnoreCase("http")
        && !secrets.isEmpty()
        && !baseUrl.base().getHost().matches("localhost|127\\.[\\d.]+|\\[::1]")) {
      endpoint
          .userChannel()
          .notes()
          .accept(
              "The URL of \""
                  + endpoint.name()
                  + "\" starts with http://, so its sign-in and rows travel unencrypted.");
    }
  }

  /** Returns the exception that stops a run whose credentials the server refuses. */
  static StoppedException refused(String connection, ApiResponse response) {
    return new StoppedException(
        "\""
            + connection
            + "\" refuses the sign-in: "
            + response.summary()
            + "\nCheck the connection's user, password, token or oauth, and their rights. No row was failed for it.");
  }

  static String basic(String user, String password, Consumer<String> hide) {
    String credentials =
        Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    hide.accept(credentials);
    return "Basic " + credentials;
  }

  @Nullable OAuthTokens tokens() {
    return oAuthTokens;
  }

  Map<String, String> headers() {
    if (oAuthTokens == null) {
      return fixed;
    }
    Map<String, String> headers = new HashMap<>(fixed);
    headers.put(AUTHORIZATION, "Bearer " + oAuthTokens.current());
    return headers;
  }

  /** Discards the token in these headers after a 401. Returns whether a new token can be tried. */
  boolean renew(Map<String, String> refused) {
    if (oAuthTokens != null) {
      oAuthTokens.reject(requireNonNull(refused.get(AUTHORIZATION)).substring("Bearer ".length()));
    }
    return oAuthTokens != null;
  }

  /** Replaces secrets with asterisks. A server may repeat in an error message what it was sent. */
  String redact(String text) {
    return mask.apply(text);
  }

  /** Adds a secret. Tokens arrive during the run, so the project's own mask cannot know them. */
  private synchronized void hide(String secret) {
    if (!secret.isBlank() && secrets.add(secret)) {
      mask = new SecretMask(secrets, List.of(), List.of());
    }
  }
}
