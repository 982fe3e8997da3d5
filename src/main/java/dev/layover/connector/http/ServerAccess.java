package dev.layover.connector.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.layover.spi.Endpoint;
import java.net.URI;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.apache.commons.lang3.StringUtils;

/**
 * How a library's own HTTP client reaches a server, so that it uses the same proxies and
 * certificates as Layover's calls.
 *
 * @param proxy the environment's proxy for the server
 * @param proxyLogin that proxy's user and password, or empty
 * @param trust empty for Java's own authorities
 */
public record ServerAccess(Optional<URI> proxy, List<String> proxyLogin, List<TrustManager> trust) {
  public static final int MAX_CONNECTIONS = 1_024;
  public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(15);

  /** A server may take minutes to put a large file together. */
  public static final Duration READ_TIMEOUT = Duration.ofMinutes(5);

  public static ServerAccess of(Endpoint endpoint, URI server) {
    Optional<Proxies.ConfiguredProxy> proxy = new Proxies(System.getenv()).of(server);
    return new ServerAccess(
        proxy.map(found -> URI.create("http://" + found.host() + ":" + found.port())),
        proxy
            .map(Proxies.ConfiguredProxy::authorization)
            .map(
                header ->
                    new String(
                        Base64.getDecoder().decode(header.substring("Basic ".length())), UTF_8))
            .map(
                login ->
                    List.of(
                        StringUtils.substringBefore(login, ":"),
                        StringUtils.substringAfter(login, ":")))
            .orElse(List.of()),
        endpoint
            .option(StorageUrl.CA_FILE)
            .map(endpoint::path)
            .map(TrustedCertificates::managers)
            .orElse(List.of()));
  }

  public SSLContext tls() {
    return TrustedCertificates.context(trust);
  }

  /** Shows no secret. */
  @Override
  public String toString() {
    return String.valueOf(proxy);
  }
}
