package dev.layover.connector.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.layover.connector.call.UnansweredException;
import dev.layover.spi.Endpoint;
import dev.layover.spi.UnavailableException;
import dev.layover.spi.app.ApiDefinition;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Sends one request through the {@link AdaptiveRateLimiter}, with the connection's credentials. It
 * sends the request again when the server turns it away unprocessed: after a 429, a 503 or a reply
 * that its definition says means "try later", and after a 401 if the OAuth token can be renewed.
 * Thread-safe.
 */
final class RequestSender {
  private static final int MAX_REFUSALS = 100;
  private static final int MAX_TOKEN_RENEWALS = 2;

  /** The rate limiter does the waiting, and {@link #attempt} decides when to give up. */
  private static final RetryPolicy<Optional<Result>> WHILE_REFUSED =
      RetryPolicy.<Optional<Result>>builder()
          .handleIf((result, failure) -> failure == null && result.isEmpty())
          .withMaxRetries(-1)
          .build();

  /** What kind of call a request is. */
  enum Mode {
    /** It may be sent again after any 503. */
    REPEATABLE,
    /**
     * It must not be processed twice. A 503 with no Retry-After may come from a gateway after the
     * work was done, so it counts as a lost reply.
     */
    AT_MOST_ONCE,
    /** It is repeatable, and the caller reads the body as a stream. */
    DOWNLOAD
  }

  /** A response, with the unread body of a successful download. */
  record Result(ApiResponse response, @Nullable InputStream stream) {}

  /** One request, and how often it has been turned away. */
  private record Call(
      ApiRequest request,
      boolean authenticate,
      Consumer<Boolean> inFlight,
      Mode mode,
      AtomicInteger refusals,
      AtomicInteger renewals) {}

  private final Endpoint endpoint;
  private final BaseUrl baseUrl;
  private final Transport transport;
  private final AdaptiveRateLimiter limiter;
  private final String hibernationText;
  private final Authentication authentication;
  private final HttpTrace trace;

  RequestSender(
      Endpoint endpoint,
      BaseUrl baseUrl,
      Transport transport,
      AdaptiveRateLimiter limiter,
      String tokenPath,
      String hibernationText) {
    this.endpoint = endpoint;
    this.baseUrl = baseUrl;
    this.transport = transport;
    this.limiter = limiter;
    this.hibernationText = hibernationText;
    authentication = new Authentication(endpoint, baseUrl, tokenPath, this::requestToken);
    trace = new HttpTrace(endpoint, authentication::redact);
  }

  Authentication authentication() {
    return authentication;
  }

  /**
   * Sends the request until the server takes it on.
   *
   * @param inFlight see {@link ApiClient#sendOnce}
   * @throws UnavailableException if the request cannot have arrived
   * @throws UnansweredException if it may have arrived and there is no reply
   */
  Result send(ApiRequest request, boolean authenticate, Consumer<Boolean> inFlight, Mode mode) {
    Call call =
        new Call(request, authenticate, inFlight, mode, new AtomicInteger(), new AtomicInteger());
    return Failsafe.with(WHILE_REFUSED).get(() -> attempt(call)).orElseThrow();
  }

  /** Returns empty if the server turned the request away and it is to be sent again. */
  private Optional<Result> attempt(Call call) {
    ApiRequest request = call.request();
    AdaptiveRateLimiter.Ticket ticket = limiter.enter();
    boolean served = false;
    try {
      Map<String, String> headers = call.authenticate() ? authentication.headers() : Map.of();
      call.inFlight().accept(true);
      URI uri = call.authenticate() ? baseUrl.withBaseQuery(request.uri()) : request.uri();
      HttpTrace.Detail detail =
          call.authenticate() ? HttpTrace.Detail.WHOLE : HttpTrace.Detail.PATH_ONLY;
      Result result =
          traced(
              request, detail, () -> exchange(request, uri, headers, call.mode() == Mode.DOWNLOAD));
      ApiResponse response = result.response();
      Optional<ApiDefinition.ErrorRule> rule = ruleFor(response);
      int status =
          rule.filter(ApiDefinition.ErrorRule::retries).isPresent() ? 429 : response.status();
      if ((status != 401 || !call.authenticate()) && status != 429 && status != 503) {
        served = true;
        return Optional.of(
            rule.map(known -> new Result(response.advising(known.advice()), result.stream()))
                .orElse(result));
      }
      if (call.mode() == Mode.AT_MOST_ONCE && status == 503 && response.retryAfter().isEmpty()) {
        limiter.refused(ticket, response);
        return Optional.of(result);
      }
      call.inFlight().accept(false);
      if (call.refusals().incrementAndGet() > MAX_REFUSALS) {
        throw HttpRetry.outage(
            endpoint.name(), "it answers " + response.summary() + ", time after time");
      } else if (status != 401) {
        limiter.refused(ticket, response);
      } else if (call.renewals().incrementAndGet() > MAX_TOKEN_RENEWALS
          || !authentication.renew(headers)) {
        throw Authentication.refused(endpoint.name(), response);
      }
      return Optional.empty();
    } catch (UnavailableException e) {
      call.inFlight().accept(false);
      throw e;
    } catch (IOException e) {
      boolean timedOut = ExceptionUtils.indexOfType(e, HttpTimeoutException.class) >= 0;
      if (timedOut) {
        limiter.timedOut(ticket);
      }
      String cause =
          timedOut
              ? "no reply came in " + endpoint.api().timeout().toSeconds() + " s"
              : "the connection broke";
      throw new UnansweredException(
          0,
          cause + (request.size() > 500_000 ? ", for a call of " + request.size() + " bytes" : ""));
    } finally {
      limiter.leave(ticket, served);
    }
  }

  /** Returns what the application's definition says of a reply. */
  private Optional<ApiDefinition.ErrorRule> ruleFor(ApiResponse response) {
    return Stream.ofNullable(endpoint.api().definition())
        .flatMap(definition -> definition.errors().stream())
        .filter(
            rule -> rule.covers(response.status(), () -> response.errorMessage() + response.json()))
        .findFirst();
  }

  private Result traced(ApiRequest request, HttpTrace.Detail detail, IOSupplier<Result> exchange)
      throws IOException {
    Instant start = Instant.now();
    Result result = null;
    try {
      result = exchange.get();
      return result;
    } finally {
      trace.add(request, result == null ? null : result.response(), start, detail);
    }
  }

  private Result exchange(ApiRequest request, URI uri, Map<String, String> headers, boolean streams)
      throws IOException {
    HttpResponse<InputStream> raw = transport.open(request, uri, headers);
    boolean open = streams && raw.statusCode() == 200;
    byte[] body = open ? new byte[0] : Transport.read(raw);
    ApiResponse response =
        ApiResponse.of(request, raw.statusCode(), raw.headers(), body, authentication::redact);
    if (!hibernationText.isEmpty()
        && response.json().isMissingNode()
        && new String(body, UTF_8).contains(hibernationText)) {
      throw new UnavailableException(
          "the instance is hibernating. Wake it by signing in to its developer account");
    }
    return new Result(response, open ? raw.body() : null);
  }

  /** Calls the token endpoint, without credentials and without waiting for the rate limiter. */
  private ApiResponse requestToken(ApiRequest request) {
    try {
      ApiResponse response =
          traced(
                  request,
                  HttpTrace.Detail.PATH_ONLY,
                  () -> exchange(request, request.uri(), Map.of(), false))
              .response();
      if (response.status() == 429 || response.status() >= 500) {
        endpoint
            .userChannel()
            .stop()
            .pause(
                response.retryAfter().filter(time -> time.toMinutes() < 5).orElse(Duration.ZERO));
        throw new UnavailableException(
            "it answers " + response.summary() + " when asked for a token");
      }
      return response;
    } catch (IOException e) {
      throw new UnavailableException("it gives no reply when asked for a token");
    }
  }
}
