package dev.layover.connector.http.rest.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.layover.connector.call.UnansweredException;
import dev.layover.connector.http.ApiRequest;
import dev.layover.connector.http.ApiResponse;
import dev.layover.python.PythonEnvironment;
import dev.layover.python.PythonProcess;
import dev.layover.python.ScriptFailure;
import dev.layover.run.RefusedException;
import dev.layover.spi.Endpoint;
import dev.layover.spi.app.Call;
import dev.layover.spi.file.DurableFiles;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.spi.record.StatusCodes;
import dev.layover.text.Json;
import dev.layover.text.PrivateFiles;
import dev.layover.text.SecretMask;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Runs the Python functions that stand in for an API's calls, one at a time. A function makes its
 * own calls through Layover, so Python never sees the credentials. Thread-safe.
 */
final class PythonHooks implements AutoCloseable {
  private final RestApi api;
  private @Nullable PythonProcess python;

  PythonHooks(RestApi api) {
    this.api = api;
  }

  /**
   * Runs a function, and returns its result as a response. None is a 204.
   *
   * @param inFlight see {@link ApiClient#sendOnce}; null if the function's calls may be repeated
   * @throws UnansweredException if a function that must not be repeated fails after a write
   */
  synchronized ApiResponse run(
      Call.Hook hook, ObjectNode row, @Nullable Consumer<Boolean> inFlight) {
    Endpoint endpoint = api.client().endpoint();
    Path script = endpoint.path(hook.script().toString());
    if (!Files.isRegularFile(script)) {
      throw new RefusedException(
          "The definition of \""
              + endpoint.name()
              + "\" names the script "
              + script
              + ", and there is no such file.");
    }
    boolean hasWritten = false;
    ApiResponse last = null;
    try {
      JsonNode reply =
          ask(
              "hook",
              Json.object()
                  .put("script", script.toString())
                  .put("function", hook.function())
                  .set("row", row));
      while (reply.has("call")) {
        ApiRequest request = requestOf(reply.path("call"));
        boolean writes = !request.method().equals("GET");
        boolean wroteEarlier = hasWritten;
        last =
            !writes
                ? api.client().read(request)
                : inFlight == null
                    ? api.client().write(request)
                    : api.client().sendOnce(request, out -> inFlight.accept(out || wroteEarlier));
        hasWritten |= writes && last.isOk();
        reply = ask("answer", answerOf(last));
      }
      if (reply.has("refused") && hasWritten && inFlight != null) {
        throw new UnansweredException(
            500,
            hook.function()
                + " was refused after an earlier write: "
                + requireNonNull(last).summary());
      }
      return reply.has("refused") ? requireNonNull(last) : responseOf(reply.path("result"));
    } catch (ScriptFailure e) {
      close();
      String problem = hook.function() + " " + e.getMessage();
      if (hasWritten && inFlight != null) {
        throw new UnansweredException(500, problem);
      }
      throw new RejectedException(new Rejection(StatusCodes.SCRIPT_ERROR, problem));
    } catch (RuntimeException e) {
      // The function is still waiting for its answer.
      close();
      throw e;
    }
  }

  @Override
  public synchronized void close() {
    if (python != null) {
      python.close();
      python = null;
    }
  }

  private JsonNode ask(String operation, ObjectNode request) {
    Endpoint endpoint = api.client().endpoint();
    if (python == null) {
      python =
          new PythonProcess(
              environment(endpoint),
              "The definition of \"" + endpoint.name() + "\" has a script, so it");
    }
    return python.request(operation, request, endpoint.api().timeout().plusSeconds(10));
  }

  private static PythonEnvironment environment(Endpoint endpoint) {
    Path work = endpoint.folder().resolve(".layover");
    try {
      PrivateFiles.folder(work);
    } catch (IOException e) {
      throw DurableFiles.failure(work, e);
    }
    return new PythonEnvironment(
        endpoint.folder(),
        work,
        (name, value) -> !SecretMask.current().apply(value).equals(value),
        endpoint.userChannel().stop(),
        line -> LoggerFactory.getLogger(PythonHooks.class).info("{}", line));
  }

  private ApiRequest requestOf(JsonNode call) {
    URI uri =
        Requests.withQuery(
            api.at("/" + StringUtils.stripStart(call.path("path").asText(), "/")),
            call.path("query"));
    String method = call.path("method").asText();
    return Requests.withHeaders(
        call.hasNonNull("body")
            ? ApiRequest.json(method, uri, call.path("body"))
            : ApiRequest.of(method, uri),
        call.path("headers"));
  }

  private static ObjectNode answerOf(ApiResponse response) {
    ObjectNode answer =
        Json.object().put("status", response.status()).put("message", response.errorMessage());
    return response.json().isMissingNode() ? answer : answer.set("reply", response.json());
  }

  private ApiResponse responseOf(JsonNode result) {
    return api.client()
        .responseOf(
            ApiRequest.of("POST", api.at("/")),
            result.isNull() ? 204 : 200,
            result.isNull() ? new byte[0] : Json.write(result).getBytes(UTF_8));
  }
}
