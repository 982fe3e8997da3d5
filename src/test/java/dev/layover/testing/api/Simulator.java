package dev.layover.testing.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.layover.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An API on loopback, with faults that a test switches on. It handles one call at a time, after any
 * delay.
 */
@SuppressWarnings("ArrayRecordComponent") // No request or reply is compared.
public abstract class Simulator implements AutoCloseable {
  public static final String USER = "migrator";
  public static final String PASSWORD = "s3cret-of-the-api";

  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  /** What may go wrong with a call. */
  public enum Fault {
    NONE,
    THROTTLED,
    ERROR_BEFORE,
    ERROR_AFTER,
    LOST_BEFORE,
    LOST_AFTER,
    /** Status 200, and half of the body. */
    CUT
  }

  /** A request. The path is as it was sent. */
  public record Asked(
      String method,
      String path,
      Map<String, String> query,
      com.sun.net.httpserver.Headers headers,
      byte[] body) {
    public JsonNode json() {
      return Json.read(new String(body, UTF_8));
    }

    public boolean is(String verb, String pattern) {
      return method.matches(verb) && path.matches(pattern);
    }

    public String part(int index) {
      return URLDecoder.decode(path.split("/", -1)[index + 1], UTF_8);
    }

    public String header(String name) {
      return requireNonNullElse(headers.getFirst(name), "");
    }

    /** The name and the bytes of a form's one file. */
    public Map.Entry<String, byte[]> file() {
      String text = new String(body, StandardCharsets.ISO_8859_1);
      int start = text.indexOf("\r\n\r\n") + 4;
      Matcher name =
          Pattern.compile("name=\"file\"; filename=\"([^\"\r\n]*)\"\r\n")
              .matcher(new String(body, 0, start, UTF_8));
      assertThat(name.find()).isTrue();
      return Map.entry(
          name.group(1),
          Arrays.copyOfRange(
              body,
              start,
              text.lastIndexOf("\r\n--" + header("Content-Type").replaceFirst(".*boundary=", ""))));
    }
  }

  /** A reply. */
  public record Answer(int status, byte[] body, Map<String, String> headers) {
    public static Answer of(int status, Object json, String... headers) {
      Map<String, String> all = new HashMap<>();
      for (int i = 0; i < headers.length; i += 2) {
        all.put(headers[i], headers[i + 1]);
      }
      return new Answer(
          status,
          json instanceof byte[] bytes
              ? bytes
              : (json instanceof String text ? text : Json.write(json)).getBytes(UTF_8),
          all);
    }
  }

  public final List<Asked> calls = new CopyOnWriteArrayList<>();
  public volatile Function<Asked, Fault> faults = asked -> Fault.NONE;

  /** Runs first, beside other calls, and may answer in the simulator's place. */
  public volatile Function<Asked, Answer> before = asked -> null;

  public volatile boolean wantsPassword = true;
  public volatile int largestBody = Integer.MAX_VALUE;

  private final AtomicInteger callsUnderWay = new AtomicInteger();
  private final HttpServer server;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work);
            thread.setDaemon(true);
            return thread;
          });

  protected Simulator() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 200);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
  }

  protected abstract String type();

  protected abstract Answer handle(Asked asked);

  protected final void start() {
    server.createContext(
        "/",
        exchange -> {
          callsUnderWay.incrementAndGet();
          try {
            serve(exchange);
          } finally {
            callsUnderWay.decrementAndGet();
          }
        });
    server.start();
  }

  public String origin() {
    return "http://"
        + InetAddress.getLoopbackAddress().getHostAddress()
        + ":"
        + server.getAddress().getPort();
  }

  /** With its type and the sign-in. */
  public String url() {
    return type() + "+" + origin().replace("//", "//" + USER + ":" + PASSWORD + "@");
  }

  /** An entry of connections, with further keys. */
  public String connection(String keys) {
    return "{type: "
        + type()
        + ", url: \""
        + origin()
        + "\""
        + (wantsPassword ? ", user: " + USER + ", password: " + PASSWORD : "")
        + (keys.isEmpty() ? "" : ", " + keys)
        + "}";
  }

  public boolean isIdle() {
    return callsUnderWay.get() == 0;
  }

  public long count(String verb, String pattern) {
    return calls.stream().filter(asked -> asked.is(verb, pattern)).count();
  }

  /** Each of the next calls of a kind gets the next of these faults. */
  public void script(String verb, String pattern, Fault... inTurn) {
    Queue<Fault> left = new ConcurrentLinkedQueue<>(List.of(inTurn));
    faults =
        asked -> asked.is(verb, pattern) ? requireNonNullElse(left.poll(), Fault.NONE) : Fault.NONE;
  }

  /** One call in so many meets a fault, of any kind. */
  public void misbehave(long seed, int oneIn) {
    Random random = new Random(seed);
    faults =
        asked ->
            random.nextInt(oneIn) > 0
                ? Fault.NONE
                : Fault.values()[1 + random.nextInt(Fault.values().length - 1)];
  }

  /** Stands for the time that a server takes. */
  public static void takeTime(long millis) {
    LockSupport.parkNanos(millis * 1_000_000);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  public static Map<String, String> form(String encoded) {
    Map<String, String> values = new LinkedHashMap<>();
    Pattern.compile("([^&=]+)=([^&]*)")
        .matcher(requireNonNullElse(encoded, ""))
        .results()
        .forEach(
            pair ->
                values.put(
                    URLDecoder.decode(pair.group(1), UTF_8),
                    URLDecoder.decode(pair.group(2), UTF_8)));
    return values;
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      URI uri = exchange.getRequestURI();
      Asked asked =
          new Asked(
              exchange.getRequestMethod(),
              uri.getRawPath(),
              form(uri.getRawQuery()),
              exchange.getRequestHeaders(),
              exchange.getRequestBody().readAllBytes());
      calls.add(
          asked.body().length > 100_000
              ? new Asked(asked.method(), asked.path(), asked.query(), asked.headers(), new byte[0])
              : asked);
      Fault fault = faults.apply(asked);
      Answer answer =
          switch (fault) {
            case THROTTLED -> Answer.of(429, "{}", "Retry-After", "0");
            case ERROR_BEFORE, LOST_BEFORE -> Answer.of(500, "");
            default -> answer(asked);
          };
      if (fault == Fault.LOST_BEFORE || fault == Fault.LOST_AFTER) {
        return;
      }
      if (fault == Fault.ERROR_BEFORE || fault == Fault.ERROR_AFTER) {
        answer = Answer.of(500, Map.of("message", "Something broke"));
      }
      answer.headers().forEach(exchange.getResponseHeaders()::add);
      int length = fault == Fault.CUT ? answer.body().length / 2 : answer.body().length;
      exchange.sendResponseHeaders(answer.status(), length == 0 ? -1 : length);
      exchange.getResponseBody().write(answer.body(), 0, length);
    }
  }

  private Answer answer(Asked asked) {
    Answer early = before.apply(asked);
    if (early != null) {
      return early;
    }
    if (wantsPassword
        && !asked
            .header("Authorization")
            .equals(
                "Basic "
                    + Base64.getEncoder()
                        .encodeToString((USER + ":" + PASSWORD).getBytes(UTF_8)))) {
      return Answer.of(401, Map.of("error", "Not signed in by " + asked.header("Authorization")));
    }
    if (asked.body().length > largestBody) {
      return Answer.of(413, "<html>Too large</html>");
    }
    synchronized (this) {
      try {
        return handle(asked);
      } catch (RuntimeException | AssertionError e) {
        return Answer.of(
            418,
            Map.of(
                "error",
                "The simulator does not understand " + asked.path() + asked.query() + ": " + e));
      }
    }
  }
}
