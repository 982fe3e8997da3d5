package dev.layover.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** {@code layover serve} as a process of its own, and plain HTTP to it. */
public final class ServedConsole implements AutoCloseable {
  public final URI url;
  public final URI watching;
  public final Spawned server;

  public ServedConsole(TestProject project) {
    server = project.spawn(List.of(), "serve", "--no-browser");
    List<URI> urls =
        await()
            .atMost(Duration.ofMinutes(2))
            .until(server::outputSoFar, printed -> printed.matches("(?s).*\n.*\n"))
            .lines()
            .map(line -> URI.create(line.substring(line.indexOf("http://"))))
            .toList();
    url = urls.get(0);
    watching = urls.get(1);
  }

  /** Returns the whole reply, with its status line and headers. */
  public static String get(URI page, String... headers) {
    return send("GET", page, "", headers);
  }

  public static String post(URI call, Object body, String... headers) {
    return send("POST", call, Json.write(body), headers);
  }

  /** Returns the answer to a call that must succeed. */
  public JsonNode call(String path, Object body) {
    String reply = post(url.resolve(path), body);
    assertThat(reply).startsWith("HTTP/1.1 200");
    return Json.read(StringUtils.substringAfter(reply, "\r\n\r\n"));
  }

  /** Java's own client would not send another Host. HTTP/1.0 keeps the reply in one piece. */
  private static String send(String method, URI page, String body, String... headers) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), page.getPort())) {
      List<String> lines =
          new ArrayList<>(
              List.of(
                  method + " " + page.toString().replaceFirst("http://[^/]*", "") + " HTTP/1.0"));
      lines.addAll(List.of(headers));
      if (lines.stream().noneMatch(line -> line.startsWith("Host"))) {
        lines.add("Host: " + page.getAuthority());
      }
      lines.addAll(List.of("Content-Length: " + body.getBytes(UTF_8).length, "", body));
      socket.getOutputStream().write(String.join("\r\n", lines).getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    server.process.destroyForcibly().onExit().join();
  }
}
