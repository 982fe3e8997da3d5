package dev.layover.connector.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.text.Json;
import dev.layover.text.Messages;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.net.http.HttpHeaders;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * An HTTP response with its body parsed.
 *
 * @param json the body, or the missing node if that is not JSON
 * @param size the body's length in bytes, or -1 if it is too long to hold
 * @param errorMessage the server's error message with secrets removed, or empty
 * @param advice what the user can do if this fails a row, or empty
 */
public record ApiResponse(
    ApiRequest request,
    int status,
    HttpHeaders headers,
    JsonNode json,
    int size,
    String errorMessage,
    String advice) {
  /**
   * The longest body that is read. The heap holds a body several times over, and on several
   * threads.
   */
  static final int MAX_BODY_BYTES = (int) Math.min(Runtime.getRuntime().maxMemory() / 16, 1 << 30);

  private static final Pattern LINK = Pattern.compile("<([^>]*)>((?:[^<\"]|\"[^\"]*\")*)");
  private static final Pattern NEXT =
      Pattern.compile("(?i);\\s*rel\\s*=\\s*(\"([^\"]*\\s)?next(\\s[^\"]*)?\"|next\\b(?!-))");

  public static ApiResponse of(
      ApiRequest request,
      int status,
      HttpHeaders headers,
      byte[] body,
      UnaryOperator<String> scrub) {
    String text = body.length > MAX_BODY_BYTES ? "" : new String(body, UTF_8);
    JsonNode json = MissingNode.getInstance();
    try {
      json = Json.read(text.startsWith("\uFEFF") ? text.substring(1) : text);
    } catch (UncheckedIOException e) {
      LoggerFactory.getLogger(ApiResponse.class)
          .debug("A reply of {} bytes is no JSON", body.length);
    }
    String complaint =
        status < 300 && !reportsError(json)
            ? ""
            : json.isContainerNode()
                ? complaints(json, "").distinct().collect(joining("; "))
                : text.contains("<") ? "" : text.strip();
    if (status >= 300 && complaint.isEmpty() && json.isContainerNode() && !json.isEmpty()) {
      complaint = json.toString();
    }
    return new ApiResponse(
        request,
        status,
        headers,
        json,
        body.length > MAX_BODY_BYTES ? -1 : body.length,
        Messages.brief(scrub.apply(complaint), 1_000),
        "");
  }

  ApiResponse advising(String remedy) {
    return new ApiResponse(request, status, headers, json, size, errorMessage, remedy);
  }

  public boolean isOk() {
    return status / 100 == 2;
  }

  /** Returns whether a body reports an error, whatever the HTTP status. */
  public static boolean reportsError(JsonNode body) {
    return Stream.of("success", "ok")
            .map(body::path)
            .anyMatch(flag -> flag.isBoolean() && !flag.asBoolean())
        || Stream.of("error", "errors")
            .map(body::path)
            .anyMatch(
                error -> !error.isEmpty() || (error.isTextual() && !error.asText().isEmpty()));
  }

  public RejectedException refusal() {
    return new RejectedException(
        new Rejection(StatusCodes.NOT_STORED, "the server answered " + summary()));
  }

  /** Returns whether the status is 404 or 410. */
  public boolean isAbsent() {
    return status == 404 || status == 410;
  }

  /** Returns the status and the error message, such as {@code 404: No Record found}. */
  public String summary() {
    return status + (errorMessage.isEmpty() ? "" : ": " + errorMessage);
  }

  /**
   * Returns this response if it is a success. Otherwise throws a {@link RejectedException} whose
   * code is the status.
   */
  public ApiResponse orReject() {
    if (isOk()) {
      return this;
    }
    throw new RejectedException(
        new Rejection(
            Integer.toString(status),
            status == 413
                ? "at " + request.size() + " bytes it is too large for the server"
                : errorMessage.isEmpty() ? "the server answered " + status : errorMessage,
            status == 413 ? errorMessage : advice));
  }

  /** Returns the next page's link from the Link header, unresolved. */
  public Optional<String> next() {
    return headers.allValues("Link").stream()
        .flatMap(header -> LINK.matcher(header).results())
        .filter(link -> NEXT.matcher(link.group(2)).find())
        .map(link -> link.group(1))
        .findFirst();
  }

  /** Returns the number of records on all pages, if a header gives it. */
  public Optional<Long> total() {
    return Stream.of(
            "X-Total-Count", "X-Total", "X-WP-Total", "Total-Count", "X-Pagination-Total-Count")
        .flatMap(name -> headers.firstValue(name).stream())
        .findFirst()
        .filter(text -> text.matches("\\d{1,18}"))
        .map(Long::valueOf);
  }

  /** Returns the wait that the Retry-After header asks for, in seconds or as a date. */
  Optional<Duration> retryAfter() {
    String text = headers.firstValue("Retry-After").orElse("").strip();
    if (text.matches("\\d{1,9}(\\.\\d+)?")) {
      return Optional.of(Duration.ofMillis(new BigDecimal(text).movePointRight(3).longValue()));
    }
    return Optional.of(text)
        .filter(value -> !value.isEmpty())
        .flatMap(ApiResponse::date)
        .map(until -> Duration.between(serverTime().orElseGet(Instant::now), until))
        .map(wait -> wait.isNegative() ? Duration.ZERO : wait);
  }

  /** Returns the time in the Date header, which is by the server's clock. */
  public Optional<Instant> serverTime() {
    return headers.firstValue("Date").flatMap(ApiResponse::date);
  }

  /** Parses any of HTTP's three date formats. */
  private static Optional<Instant> date(String text) {
    for (String pattern :
        List.of(
            "EEE, d MMM uuuu HH:mm:ss 'GMT'",
            "EEEE, dd-MMM-uu HH:mm:ss 'GMT'",
            "EEE MMM d HH:mm:ss uuuu")) {
      try {
        return Optional.of(
            LocalDateTime.parse(
                    text.replaceAll(" +", " "), DateTimeFormatter.ofPattern(pattern, Locale.US))
                .toInstant(ZoneOffset.UTC));
      } catch (DateTimeException e) {
        LoggerFactory.getLogger(ApiResponse.class).trace("A date is not {}", pattern);
      }
    }
    return Optional.empty();
  }

  /**
   * Collects the error messages from the members that APIs usually put them in. Each is prefixed
   * with the field that it concerns.
   */
  private static Stream<String> complaints(JsonNode node, String prefix) {
    if (node.isArray()) {
      return node.valueStream().flatMap(item -> complaints(item, prefix));
    }
    if (!node.isObject()) {
      return node.isTextual() && !node.asText().isBlank()
          ? Stream.of(prefix + node.asText().strip())
          : Stream.empty();
    }
    return node.properties().stream()
        .flatMap(
            member -> {
              JsonNode value = member.getValue();
              if (member.getKey().equals("errors") && value.isObject()) {
                return value.properties().stream()
                    .flatMap(field -> complaints(field.getValue(), field.getKey() + ": "));
              }
              return member
                      .getKey()
                      .matches("(?i)errors?|(error_?)?(messages?|description)|msg|detail|title")
                  ? complaints(
                      value,
                      node.path("field").isTextual() ? node.path("field").asText() + ": " : prefix)
                  : Stream.empty();
            });
  }
}
