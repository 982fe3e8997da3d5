package dev.layover.connector.http;

import static java.util.Objects.requireNonNull;

import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.spi.Endpoint;
import dev.layover.spi.file.DurableFiles;
import dev.layover.text.Digest;
import dev.layover.text.Json;
import dev.layover.text.PrivateFiles;
import dev.layover.text.ServerUrl;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/**
 * Gets and refreshes OAuth 2 tokens. A refresh token may work only once, so only one thread of one
 * process refreshes at a time. The new tokens are saved in a file for the other processes and for
 * the next command. Thread-safe.
 */
final class OAuthTokens {
  /** A file lock excludes only other processes, so threads need this monitor too. */
  private static final Object IN_THIS_PROCESS = new Object();

  private static final String AUTHORIZATION_CODE = "authorization_code";

  /**
   * The tokens as they are saved.
   *
   * @param due when to refresh, in milliseconds since 1970. This is shortly before the access token
   *     expires
   */
  record Pair(String access, @Nullable String refresh, long due) {
    boolean serves(String rejected) {
      return !access.equals(rejected) && System.currentTimeMillis() < due;
    }

    @Override
    public String toString() {
      return "tokens";
    }
  }

  private final String name;
  private final Map<String, String> settings;
  private final ServerUrl login;
  private final URI url;
  private final Path file;
  private final Function<ApiRequest, ApiResponse> unauthenticated;
  private final Consumer<String> hide;
  private Pair pair;
  private String rejected = "";
  private @Nullable StoppedException refusal;

  OAuthTokens(
      Endpoint endpoint,
      BaseUrl baseUrl,
      String tokenPath,
      Function<ApiRequest, ApiResponse> unauthenticated,
      Consumer<String> hide) {
    name = endpoint.name();
    settings = endpoint.api().oauth();
    login = baseUrl.url();
    this.unauthenticated = unauthenticated;
    this.hide = hide;
    url =
        baseUrl
            .resolveLink(baseUrl.at("/"), settings.getOrDefault("token_url", tokenPath))
            .filter(found -> settings.containsKey("token_url") || !tokenPath.isEmpty())
            .orElseThrow(
                () ->
                    new RefusedException(
                        "\""
                            + name
                            + "\" needs the URL that gives tokens. Add it under \"oauth:\" as token_url."));
    file =
        endpoint
            .folder()
            .resolve(".layover/tokens")
            .resolve(
                Digest.of(url + " " + new TreeMap<>(settings) + login.inFull()).substring(0, 32));
    pair = new Pair("", settings.get("refresh_token"), 0);
  }

  synchronized String current() {
    if (refusal != null) {
      throw refusal;
    }
    if (!pair.serves(rejected)) {
      whileLocked(this::renew);
    }
    return pair.access();
  }

  synchronized void reject(String access) {
    rejected = access.equals(pair.access()) ? access : rejected;
  }

  /**
   * Exchanges the code of a sign-in through the browser for tokens, and saves them. Returns true.
   */
  synchronized boolean redeem(Map<String, String> code) {
    code.forEach((key, value) -> hide.accept(key.startsWith("code") ? value : ""));
    whileLocked(() -> save(tokensOf(post(AUTHORIZATION_CODE, code))));
    return true;
  }

  private void renew() throws IOException {
    if (Files.exists(file)) {
      use(Json.read(Files.readString(file), Pair.class));
    }
    if (!pair.serves(rejected)) {
      save(requestTokens());
    }
  }

  private void save(Pair tokens) throws IOException {
    use(tokens);
    // A server that is asked early may give the same token again.
    rejected = "";
    PrivateFiles.write(file, Json.write(pair));
  }

  private void whileLocked(IORunnable work) {
    synchronized (IN_THIS_PROCESS) {
      try {
        PrivateFiles.folder(requireNonNull(file.getParent()));
        try (FileChannel lock =
            FileChannel.open(
                file.resolveSibling("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
          lock.lock();
          work.run();
        }
      } catch (IOException e) {
        throw DurableFiles.failure(requireNonNull(file.getParent()), e);
      }
    }
  }

  private void use(Pair other) {
    pair = other;
    hide.accept(other.access());
    Optional.ofNullable(other.refresh()).ifPresent(hide);
  }

  private Pair requestTokens() {
    String grant = requireNonNull(settings.get("grant"));
    if (pair.refresh() == null && grant.equals(AUTHORIZATION_CODE)) {
      throw new RefusedException("Nobody is signed in to \"" + name + "\". " + signInAdvice());
    }
    ApiResponse response = post(pair.refresh() != null ? "refresh_token" : grant, Map.of());
    if (!response.isOk()
        && pair.refresh() != null
        && grant.matches("password|client_credentials")) {
      response = post(grant, Map.of());
    }
    return tokensOf(response);
  }

  private String signInAdvice() {
    return "Sign in with: layover app login " + name;
  }

  private Pair tokensOf(ApiResponse response) {
    String grant = requireNonNull(settings.get("grant"));
    String access = response.json().path("access_token").asText("");
    if (!response.isOk() || !access.matches("[!-~]+")) {
      refusal =
          new StoppedException(
              "\""
                  + name
                  + "\" gave no token: "
                  + response.summary()
                  + "\nCheck the keys under \"oauth:\""
                  + (grant.equals("refresh_token")
                      ? ", and get a new refresh_token if it has run out."
                      : grant.equals(AUTHORIZATION_CODE) ? ". " + signInAdvice() : "."));
      throw refusal;
    }
    long lifetimeMillis = 1_000 * response.json().path("expires_in").asLong(3_600);
    return new Pair(
        access,
        response.json().path("refresh_token").asText(pair.refresh()),
        System.currentTimeMillis()
            + Math.max(1_000, lifetimeMillis - Math.min(30_000, lifetimeMillis / 20)));
  }

  private ApiResponse post(String grant, Map<String, String> more) {
    boolean basic = "basic".equals(settings.get("client_auth"));
    Map<String, @Nullable String> form = new TreeMap<>(more);
    form.put("grant_type", grant);
    (basic ? Stream.of("scope") : Stream.of("scope", "client_id", "client_secret"))
        .forEach(key -> form.put(key, settings.get(key)));
    if (grant.equals("password")) {
      form.put("username", login.user());
      form.put("password", login.password());
    } else if (grant.equals("refresh_token")) {
      form.put("refresh_token", pair.refresh());
    }
    StringJoiner body = new StringJoiner("&");
    form.forEach(
        (key, value) ->
            Optional.ofNullable(value)
                .ifPresent(text -> body.add(key + "=" + BaseUrl.escape(text))));
    ApiRequest request =
        new ApiRequest(
            "POST",
            url,
            Map.of("Content-Type", "application/x-www-form-urlencoded"),
            HttpRequest.BodyPublishers.ofString(body.toString()));
    return unauthenticated.apply(
        basic
            ? request.with(
                "Authorization",
                Authentication.basic(
                    BaseUrl.escape(settings.getOrDefault("client_id", "")),
                    BaseUrl.escape(settings.getOrDefault("client_secret", "")),
                    hide))
            : request);
  }
}
