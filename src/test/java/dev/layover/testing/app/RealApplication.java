package dev.layover.testing.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Scratch;
import dev.layover.testing.api.Simulator;
import dev.layover.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.ArrayUtils;

/**
 * A real application on loopback. Layover reaches it through this relay, which has a simulator's
 * faults and counts the calls. A test's own calls go to it directly.
 */
public abstract class RealApplication extends Simulator {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Set<String> NOT_RELAYED =
      Set.of(
          "host",
          "content-length",
          "connection",
          "upgrade",
          "expect",
          "transfer-encoding",
          "http2-settings",
          "accept-encoding");

  protected final Path folder = Scratch.folder();
  protected final int port = freePort();
  protected String token;
  protected ProcessHandle process;

  protected RealApplication() {
    wantsPassword = false;
    start();
  }

  /** Describes each issue as the application's own API shows it, in the order of their titles. */
  public abstract List<Issue> issues();

  /**
   * What must survive a migration.
   *
   * @param parent the title of its parent or, in Gitea, of the issue that it blocks
   * @param comments each one's author and text, in order
   * @param files each one's name and bytes
   */
  public record Issue(
      String title,
      String project,
      boolean closed,
      String author,
      String assignee,
      String parent,
      List<String> comments,
      Map<String, String> files) {}

  protected abstract String[] signIn();

  @Override
  public String connection(String keys) {
    return super.connection("token: \"" + token + "\"" + (keys.isEmpty() ? "" : ", " + keys));
  }

  /** Makes a call that must succeed. The body is JSON with single quotes for double ones. */
  public JsonNode call(String request, String body, String... headers) {
    return Json.read(
        new String(
            send(
                request,
                body.replace('\'', '"').getBytes(UTF_8),
                ArrayUtils.addAll(headers, "Content-Type", "application/json")),
            UTF_8));
  }

  public JsonNode get(String path) {
    return call("GET " + path, "");
  }

  protected byte[] send(String request, byte[] body, String... headers) {
    String[] parts = request.split(" ", 2);
    HttpResponse<byte[]> response =
        exchange(
            requestFor(parts[0], parts[1], body).headers(ArrayUtils.addAll(headers, signIn())));
    assertThat(response.statusCode())
        .as("%s: %s", request, new String(response.body(), UTF_8))
        .isBetween(200, 299);
    return response.body();
  }

  @Override
  protected Answer handle(Asked asked) {
    String query =
        asked.query().entrySet().stream()
            .map(
                pair ->
                    URLEncoder.encode(pair.getKey(), UTF_8)
                        + "="
                        + URLEncoder.encode(pair.getValue(), UTF_8))
            .collect(joining("&"));
    HttpRequest.Builder request =
        requestFor(
            asked.method(), asked.path() + (query.isEmpty() ? "" : "?" + query), asked.body());
    asked
        .headers()
        .forEach(
            (name, values) ->
                values.stream()
                    .filter(value -> !NOT_RELAYED.contains(name.toLowerCase(Locale.ROOT)))
                    .forEach(value -> request.header(name, value)));
    HttpResponse<byte[]> response = exchange(request);
    Map<String, String> headers = new HashMap<>();
    response
        .headers()
        .map()
        .forEach(
            (name, values) ->
                headers.put(name, values.get(0).replace("http://127.0.0.1:" + port, origin())));
    headers.keySet().removeAll(NOT_RELAYED);
    return new Answer(response.statusCode(), response.body(), headers);
  }

  @Override
  public void close() {
    super.close();
    process.destroyForcibly();
    process.onExit().join();
  }

  /** Skips the test if a program is missing, except in CI. */
  protected static void require(boolean isInstalled, String what) {
    assumeTrue(isInstalled || System.getenv("CI") != null, what + " is not installed. See .ci/run");
  }

  private HttpRequest.Builder requestFor(String method, String path, byte[] body) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
        .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
  }

  private static HttpResponse<byte[]> exchange(HttpRequest.Builder request) {
    return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray()).join();
  }

  public static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
