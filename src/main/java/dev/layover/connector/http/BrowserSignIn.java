package dev.layover.connector.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.layover.run.RefusedException;
import dev.layover.spi.Endpoint;
import dev.layover.text.Digest;
import dev.layover.text.Messages;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The first half of OAuth's authorization code flow, with PKCE. A person signs in through a
 * browser, which then brings a code to a server that listens on loopback for just that.
 */
record BrowserSignIn(Endpoint endpoint, BaseUrl baseUrl) {
  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final String DEFAULT_PORT = "8765";
  private static final String CALLBACK = "/callback";
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();

  /** Shows the page to open, waits for the sign-in, and returns the form that redeems its code. */
  Map<String, String> awaitCode(Consumer<URI> show) {
    int port = Integer.parseInt(endpoint.api().oauth().getOrDefault("redirect_port", DEFAULT_PORT));
    String redirect = "http://127.0.0.1:" + port + CALLBACK;
    String state = randomText();
    String verifier = randomText();
    CompletableFuture<URI> callback = new CompletableFuture<>();
    HttpServer server = listen(port);
    try {
      server.createContext(CALLBACK, exchange -> answer(exchange, state, callback));
      server.start();
      show.accept(page(redirect, state, verifier));
      for (Instant end = Instant.now().plus(PATIENCE); !callback.isDone(); ) {
        if (Instant.now().isAfter(end)) {
          throw new RefusedException(
              "Nobody signed in within "
                  + PATIENCE.toMinutes()
                  + " minutes. Run the command again.");
        }
        endpoint.userChannel().stop().pause(Duration.ofMillis(50));
      }
    } finally {
      server.stop(0);
    }
    URI answer = callback.join();
    String code =
        BaseUrl.parameter(answer, "code")
            .orElseThrow(
                () ->
                    new RefusedException(
                        "The sign-in was refused: "
                            + Messages.brief(
                                BaseUrl.parameter(answer, "error_description")
                                    .or(() -> BaseUrl.parameter(answer, "error"))
                                    .orElse("no reason was given"),
                                200)
                            + "\nCheck the client_id, and that the app's redirect URI is "
                            + redirect));
    return Map.of("code", code, "redirect_uri", redirect, "code_verifier", verifier);
  }

  private URI page(String redirect, String state, String verifier) {
    Map<String, String> oauth = endpoint.api().oauth();
    URI page =
        baseUrl
            .resolveLink(baseUrl.at("/"), requireNonNull(oauth.get("authorize_url")))
            .orElseThrow(
                () ->
                    new RefusedException(
                        "The authorize_url of \"" + endpoint.name() + "\" is no URL. Correct it."));
    Map<String, String> query =
        new TreeMap<>(
            Map.of(
                "response_type",
                "code",
                "client_id",
                requireNonNull(oauth.get("client_id")),
                "redirect_uri",
                redirect,
                "state",
                state,
                "code_challenge",
                BASE64.encodeToString(Digest.start().digest(verifier.getBytes(UTF_8))),
                "code_challenge_method",
                "S256"));
    Optional.ofNullable(oauth.get("scope")).ifPresent(scope -> query.put("scope", scope));
    for (Map.Entry<String, String> parameter : query.entrySet()) {
      page = BaseUrl.with(page, parameter.getKey(), parameter.getValue());
    }
    return page;
  }

  /** A request with another state did not come from this sign-in, and does not end it. */
  private static void answer(HttpExchange exchange, String state, CompletableFuture<URI> callback)
      throws IOException {
    boolean isOurs =
        BaseUrl.parameter(exchange.getRequestURI(), "state").filter(state::equals).isPresent();
    byte[] text =
        (isOurs
                ? "You can close this page, and go back to Layover."
                : "This is not the sign-in that Layover is waiting for.")
            .getBytes(UTF_8);
    try (exchange) {
      exchange.getResponseHeaders().add("Content-Type", "text/plain; charset=utf-8");
      exchange.sendResponseHeaders(isOurs ? 200 : 400, text.length);
      exchange.getResponseBody().write(text);
    }
    if (isOurs) {
      callback.complete(exchange.getRequestURI());
    }
  }

  private static HttpServer listen(int port) {
    try {
      return HttpServer.create(
          new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port), 0);
    } catch (IOException e) {
      throw new RefusedException(
          "Cannot listen on port "
              + port
              + " for the sign-in: "
              + e.getMessage()
              + "\nName another with \"redirect_port:\" under \"oauth:\", and in the app's redirect URI.",
          e);
    }
  }

  private static String randomText() {
    byte[] bytes = new byte[32];
    RANDOM.nextBytes(bytes);
    return BASE64.encodeToString(bytes);
  }
}
