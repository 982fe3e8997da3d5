package dev.layover.connector.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.layover.connector.call.UnansweredException;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.spi.Endpoint;
import dev.layover.spi.record.LostReply;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.spi.record.StoredRecord;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;

/**
 * The client that connectors use to call one web API. Thread-safe.
 *
 * <p>Each call passes through {@link RedirectFollower}, {@link HttpRetry}, {@link RequestSender}
 * (credentials and the {@link AdaptiveRateLimiter}) and {@link Transport}. An outage or a refused
 * sign-in throws a {@link StoppedException}.
 */
public final class ApiClient {

  private static final Duration SETTLE_TIME = Duration.ofSeconds(30);

  private final Endpoint endpoint;
  private final BaseUrl baseUrl;
  private final AdaptiveRateLimiter limiter;
  private final Authentication authentication;
  private final HttpRetry retry;
  private final RedirectFollower redirects;

  /**
   * Sets up the client without making a call.
   *
   * @param tokenPath the default path of the OAuth token endpoint, or empty if there is none
   * @param hibernationText text of the page that a hibernating server gives in place of any reply,
   *     or empty
   */
  public ApiClient(Endpoint endpoint, String tokenPath, String hibernationText) {
    this.endpoint = endpoint;

    baseUrl = new BaseUrl(endpoint);
    SSLContext trust =
        endpoint
            .api()
            .setting("ca_file")
            .map(endpoint::path)
            .map(TrustedCertificates::context)
            .orElse(null);
    Transport transport =
        new Transport(endpoint.api().timeout(), new Proxies(System.getenv()), trust);
    limiter =
        new AdaptiveRateLimiter(endpoint.name(), endpoint.api().interval(), endpoint.userChannel());
    retry = new HttpRetry(endpoint.name());
    RequestSender sender =
        new RequestSender(endpoint, baseUrl, transport, limiter, tokenPath, hibernationText);
    authentication = sender.authentication();
    redirects = new RedirectFollower(endpoint.name(), baseUrl, sender, retry);
  }

  /** Limits how many calls may be in flight at once. */
  public void limitCalls(int atOnce) {
    limiter.limitCalls(atOnce);
  }

  public BaseUrl site() {
    return baseUrl;
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  /**
   * Sends a call that must not be processed twice, such as a create.
   *
   * @param inFlight is given true as the call goes out, and false if it is then known to have had
   *     no effect
   * @throws UnansweredException if the call may or may not have taken effect
   */
  public ApiResponse sendOnce(ApiRequest request, Consumer<Boolean> inFlight) {
    return redirects.send(request, inFlight, RequestSender.Mode.AT_MOST_ONCE).response();
  }

  /**
   * Sends a call that cannot make two records, and so may be sent again after any 503.
   *
   * @throws UnansweredException if the call may or may not have taken effect
   */
  public ApiResponse sendRepeatable(ApiRequest request) {
    return redirects.send(request, out -> {}, RequestSender.Mode.REPEATABLE).response();
  }

  /** Sends an idempotent write, with retries. A server error that lasts fails the row. */
  public ApiResponse write(ApiRequest request) {
    return retry.forRow(() -> sendRepeatable(request));
  }

  /**
   * Sends a read, with retries. A successful response has complete JSON, unless it is too long to
   * hold.
   */
  public ApiResponse read(ApiRequest request) {
    return withRetries(() -> requireCompleteJson(sendRepeatable(request)));
  }

  /**
   * Returns the JSON at a URL, or the missing node for a 404 or 410. Any other failure stops the
   * run.
   */
  public JsonNode fetch(URI uri) {
    ApiResponse response = read(ApiRequest.get(uri));
    if (!response.isAbsent() && (!response.isOk() || response.size() < 0)) {
      throw unreadable(response);
    }
    return response.isOk() ? response.json() : MissingNode.getInstance();
  }

  public StoppedException unreadable(ApiResponse response) {
    String what =
        "\""
            + endpoint.name()
            + "\" answers a read of "
            + response.request().uri().getRawPath()
            + " with ";
    return new StoppedException(
        response.size() < 0
            ? what
                + "more than "
                + (ApiResponse.MAX_BODY_BYTES >> 20)
                + " MB.\nAsk for smaller pages, or give Java more, as in LAYOVER_JAVA_OPTS=-Xmx4g."
            : what
                + response.summary()
                + "\nCheck the URL, and the rights of the connection's user.");
  }

  /**
   * Retries a read for as long as it throws an {@link UnansweredException}, and then stops the run.
   */
  public <T> T withRetries(Supplier<T> reading) {
    return retry.forRead(reading);
  }

  /**
   * Returns the response, or throws an {@link UnansweredException} if it is a success without
   * complete JSON.
   */
  public static ApiResponse requireCompleteJson(ApiResponse response) {
    if (response.isOk()
        && response.status() != 204
        && response.size() >= 0
        && !response.json().isContainerNode()) {
      throw new UnansweredException(
          0,
          "its reply to " + response.request().uri().getRawPath() + " is cut off, or is no JSON");
    }
    return response;
  }

  /**
   * Opens a file for reading. Throws a {@link RejectedException} if the server refuses this file.
   */
  public InputStream download(URI uri) {
    return download(ApiRequest.get(uri));
  }

  /** Like {@link #download(URI)}, for a request with headers of its own. */
  public InputStream download(ApiRequest plain) {
    ApiRequest request = plain.with("Accept", plain.headers().getOrDefault("Accept", "*/*"));
    RequestSender.Result result =
        retry.forRow(() -> redirects.send(request, out -> {}, RequestSender.Mode.DOWNLOAD));
    InputStream body = result.stream();
    if (body == null) {
      throw new RejectedException(
          new Rejection(
              StatusCodes.FILE_MISSING, "the source answers " + result.response().summary()));
    }
    return body;
  }

  /**
   * Polls for the record of a lost create until it is found or the settle time has passed. The
   * lookup must be able to see every stored record.
   */
  public Optional<StoredRecord> awaitRecord(
      LostReply loss, Supplier<Optional<StoredRecord>> lookup) {
    Duration configured = endpoint.api().settleTime();
    return loss.await(
        configured != null
            ? configured
            : loss.way() == LostReply.Way.ERROR ? Duration.ZERO : SETTLE_TIME,
        endpoint.userChannel(),
        lookup);
  }

  /** See {@code Connector#signIn}. */
  void signIn(Consumer<URI> show) {
    OAuthTokens tokens = authentication.tokens();
    if (tokens == null || !endpoint.api().oauth().containsKey("authorize_url")) {
      throw new RefusedException(
          "\""
              + endpoint.name()
              + "\" has no sign-in through a browser.\nGive it \"oauth:\" with client_id, authorize_url and token_url.");
    }
    Map<String, String> grant = new BrowserSignIn(endpoint, baseUrl).awaitCode(show);
    retry.untilReached(() -> tokens.redeem(grant));
  }

  public StoppedException refusedSignIn(ApiResponse response) {
    return Authentication.refused(endpoint.name(), response);
  }

  /** Builds a response that did not come by itself, such as one part of a batch's. */
  public ApiResponse responseOf(ApiRequest request, int status, byte[] body) {
    return ApiResponse.of(
        request,
        status,
        HttpHeaders.of(Map.of(), (name, value) -> true),
        body,
        authentication::redact);
  }

  /** Deletes a record. A record that is not there counts as deleted. */
  public void delete(URI uri) {
    ApiResponse response = write(ApiRequest.of("DELETE", uri));
    if (!response.isAbsent()) {
      response.orReject();
    }
  }
}
