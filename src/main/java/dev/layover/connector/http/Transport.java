package dev.layover.connector.http;

import com.github.mizosoft.methanol.MoreBodyHandlers;
import dev.layover.connector.UnavailableException;
import dev.layover.run.StoppedException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import javax.net.ssl.SSLHandshakeException;

/** Single requests, with a timeout on every step, and no more to them. Safe for any thread. */
final class Transport {
  /** A body has this long for each byte, on top of the timeout: that is 50 kB a second. */
  private static final Duration PER_BYTE = Duration.ofNanos(20_000);

  static {
    // A create on a connection that the server is just closing for idleness would look like a lost
    // reply.
    System.getProperties().putIfAbsent("jdk.httpclient.keepalive.timeout", "2");
  }

  private final HttpClient client;
  private final Duration timeout;

  Transport(Duration timeout) {
    this.timeout = timeout;
    // Handing each step of a reply to a pool would cost more than the step.
    client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .executor(Runnable::run)
            .followRedirects(HttpClient.Redirect.NEVER)
            .connectTimeout(timeout.dividedBy(2))
            .build();
  }

  /** Throws an {@link UnavailableException} if the request cannot have arrived. */
  HttpResponse<InputStream> open(Call call, URI uri, Map<String, String> signIn)
      throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(uri)
            .method(call.method(), call.body())
            .timeout(timeout.plus(PER_BYTE.multipliedBy(call.size())))
            .header("Accept", "application/json")
            .header("User-Agent", "Layover");
    signIn.forEach(request::setHeader);
    call.headers().forEach(request::setHeader);
    try {
      return client.send(
          request.build(),
          MoreBodyHandlers.withReadTimeout(HttpResponse.BodyHandlers.ofInputStream(), timeout));
    } catch (ConnectException | HttpConnectTimeoutException e) {
      throw new UnavailableException("nothing answers at " + Site.origin(uri));
    } catch (SSLHandshakeException e) {
      throw new StoppedException(
          "Cannot open a secure connection to "
              + Site.origin(uri)
              + ": "
              + e.getMessage()
              + "\nIf its certificate is private, name a trust store: LAYOVER_JAVA_OPTS=-Djavax.net.ssl.trustStore=FILE");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StoppedException("Interrupted.", e);
    }
  }

  /** One byte more than a reply may have shows that it is too long. */
  static byte[] read(HttpResponse<InputStream> response) throws IOException {
    try (InputStream body = response.body()) {
      return body.readNBytes(Reply.LONGEST + 1);
    }
  }
}
