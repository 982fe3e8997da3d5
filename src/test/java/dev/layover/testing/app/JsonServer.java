package dev.layover.testing.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.layover.testing.Scratch;
import dev.layover.testing.Spawned;
import dev.layover.text.Json;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** A json-server on loopback, which is a REST server that others wrote. */
public final class JsonServer implements AutoCloseable {
  public final String url;
  private final Spawned server;

  /** Starts it with these records, which it keeps in memory. */
  public JsonServer(String json) throws IOException {
    Optional<Path> program =
        Stream.concat(
                Stream.of("target/npm/node_modules/.bin"),
                Stream.of(System.getenv("PATH").split(File.pathSeparator, -1)))
            .map(folder -> Path.of(folder, "json-server").toAbsolutePath())
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(
        program.isPresent() || "true".equals(System.getenv("CI")),
        "json-server is not installed: npm install --prefix target/npm json-server@0.17.4");
    int port = RealApplication.freePort();
    url = "http://127.0.0.1:" + port;
    Path data =
        Files.writeString(
            Scratch.folder().resolve("data.js"), "module.exports = () => (" + json + ")");
    server =
        new Spawned(
            new ProcessBuilder(
                    program.orElseThrow().toString(),
                    "--quiet",
                    "--host",
                    "127.0.0.1",
                    "--port",
                    Integer.toString(port),
                    data.toString())
                .directory(data.getParent().toFile()));
    await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(() -> get("/db").isObject());
  }

  public JsonNode get(String path) throws IOException {
    try (InputStream reply = URI.create(url + path).toURL().openStream()) {
      return Json.read(new String(reply.readAllBytes(), UTF_8));
    }
  }

  @Override
  public void close() {
    server.process.destroyForcibly();
  }
}
