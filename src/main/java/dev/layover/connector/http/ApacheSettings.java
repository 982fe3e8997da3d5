package dev.layover.connector.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import org.apache.http.auth.AuthScope;
import org.apache.http.auth.UsernamePasswordCredentials;
import org.apache.http.client.CredentialsProvider;
import org.apache.http.conn.routing.HttpRoutePlanner;
import org.apache.http.conn.ssl.SSLConnectionSocketFactory;
import org.apache.http.impl.client.BasicCredentialsProvider;
import org.apache.http.impl.conn.SystemDefaultRoutePlanner;
import org.apache.http.ssl.SSLContexts;

/**
 * Gives the libraries that use Apache's HTTP client the same proxies and certificates as Layover's
 * own calls.
 */
public final class ApacheSettings {
  public static final int MAX_CONNECTIONS = 1_024;
  public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(15);

  /** A server may take minutes to put a large file together. */
  public static final Duration READ_TIMEOUT = Duration.ofMinutes(5);

  private ApacheSettings() {}

  public static HttpRoutePlanner routes() {
    return new SystemDefaultRoutePlanner(new Proxies(System.getenv()));
  }

  /** Returns the credentials that have the login of the proxy for this server, if there is one. */
  public static CredentialsProvider credentials(URI server) {
    CredentialsProvider credentials = new BasicCredentialsProvider();
    new Proxies(System.getenv())
        .of(server)
        .filter(proxy -> proxy.authorization() != null)
        .ifPresent(
            proxy -> {
              String[] login =
                  new String(
                          Base64.getDecoder()
                              .decode(
                                  requireNonNull(proxy.authorization())
                                      .substring("Basic ".length())),
                          UTF_8)
                      .split(":", 2);
              credentials.setCredentials(
                  new AuthScope(proxy.host(), proxy.port()),
                  new UsernamePasswordCredentials(login[0], login.length > 1 ? login[1] : ""));
            });
    return credentials;
  }

  /** {@code caFile} has further authorities to trust. */
  public static SSLConnectionSocketFactory sockets(Optional<Path> caFile) {
    return new SSLConnectionSocketFactory(
        caFile.map(TrustedCertificates::context).orElseGet(SSLContexts::createSystemDefault));
  }
}
