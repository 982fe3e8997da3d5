package dev.layover.connector.http.webdav;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.sardine.impl.SardineException;
import com.github.sardine.impl.SardineImpl;
import com.github.sardine.impl.SardineRedirectStrategy;
import dev.layover.connector.http.ServerAccess;
import dev.layover.connector.http.StorageUrl;
import dev.layover.run.StoppedException;
import dev.layover.spi.Endpoint;
import dev.layover.spi.record.RejectedException;
import dev.layover.spi.record.Rejection;
import dev.layover.text.Messages;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.http.HttpHost;
import org.apache.http.HttpRequest;
import org.apache.http.HttpResponse;
import org.apache.http.ProtocolException;
import org.apache.http.auth.AuthSchemeProvider;
import org.apache.http.auth.AuthScope;
import org.apache.http.auth.UsernamePasswordCredentials;
import org.apache.http.client.CredentialsProvider;
import org.apache.http.client.config.AuthSchemes;
import org.apache.http.client.config.CookieSpecs;
import org.apache.http.client.config.RequestConfig;
import org.apache.http.client.utils.URIUtils;
import org.apache.http.config.RegistryBuilder;
import org.apache.http.impl.auth.BasicSchemeFactory;
import org.apache.http.impl.auth.DigestSchemeFactory;
import org.apache.http.impl.client.BasicAuthCache;
import org.apache.http.impl.client.BasicCredentialsProvider;
import org.apache.http.impl.client.HttpClientBuilder;
import org.apache.http.impl.client.HttpClients;
import org.apache.http.protocol.HttpContext;

/**
 * Makes calls to one WebDAV server, and repeats those that fail for a moment. It follows no
 * redirect to another server. Thread-safe.
 */
final class DavClient implements AutoCloseable {
  private static final int MAX_ATTEMPTS = 5;

  /**
   * The statuses that are the server's or the login's fault, and no file's. All but the first may
   * pass.
   */
  private static final Set<Integer> OF_THE_SERVER = Set.of(401, 408, 423, 429, 502, 503, 504, 507);

  final Endpoint endpoint;
  final URI server;
  private final SardineImpl sardine;

  DavClient(Endpoint endpoint, StorageUrl url) {
    this.endpoint = endpoint;
    server = url.server();
    ServerAccess access = ServerAccess.of(endpoint, server);
    HttpHost proxy = access.proxy().map(URIUtils::extractHost).orElse(null);
    CredentialsProvider credentials = new BasicCredentialsProvider();
    if (proxy != null && !access.proxyLogin().isEmpty()) {
      credentials.setCredentials(
          new AuthScope(proxy),
          new UsernamePasswordCredentials(access.proxyLogin().get(0), access.proxyLogin().get(1)));
    }
    if (url.user() != null) {
      credentials.setCredentials(
          new AuthScope(server.getHost(), server.getPort()),
          new UsernamePasswordCredentials(url.user(), requireNonNullElse(url.password(), "")));
    }
    HttpClientBuilder http =
        HttpClients.custom()
            .setMaxConnTotal(ServerAccess.MAX_CONNECTIONS)
            .setMaxConnPerRoute(ServerAccess.MAX_CONNECTIONS)
            .setProxy(proxy)
            .setDefaultCredentialsProvider(credentials)
            .setDefaultAuthSchemeRegistry(
                RegistryBuilder.<AuthSchemeProvider>create()
                    .register(AuthSchemes.BASIC, new BasicSchemeFactory(UTF_8))
                    .register(AuthSchemes.DIGEST, new DigestSchemeFactory(UTF_8))
                    .build())
            .setSSLContext(access.tls())
            // A stored .gz file would otherwise arrive unpacked from some servers.
            .disableContentCompression()
            .disableAutomaticRetries()
            .setRedirectStrategy(new SameServer())
            .setDefaultRequestConfig(
                RequestConfig.custom()
                    .setCookieSpec(CookieSpecs.STANDARD)
                    .setNormalizeUri(false)
                    .setConnectTimeout((int) ServerAccess.CONNECT_TIMEOUT.toMillis())
                    .setSocketTimeout((int) ServerAccess.READ_TIMEOUT.toMillis())
                    .build());
    sardine =
        new SardineImpl(http) {
          {
            // The way to sign in is learnt from the first call, so that no file is sent twice.
            context.setAuthCache(new BasicAuthCache());
          }
        };
  }

  /** Returns the URL of a path on the server. */
  String urlOf(String path) {
    return server + "/" + URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/");
  }

  /**
   * Makes a call that is safe to repeat.
   *
   * @param expected the statuses that are an answer, for which the result is empty
   * @throws RejectedException if the server refuses this one call
   */
  <T> Optional<T> call(IOFunction<SardineImpl, T> work, Integer... expected) {
    for (int attempt = 1; ; attempt++) {
      try {
        return Optional.of(work.apply(sardine));
      } catch (IOException e) {
        int status = e instanceof SardineException answer ? answer.getStatusCode() : 0;
        String reason =
            e instanceof SardineException answer
                ? "the server answers "
                    + status
                    + " "
                    + Messages.brief(answer.getResponsePhrase(), 100)
                : requireNonNullElse(ExceptionUtils.getRootCause(e).getMessage(), "no reply");
        if (List.of(expected).contains(status)) {
          return Optional.empty();
        } else if (status != 0
            && !OF_THE_SERVER.contains(status)
            && (status < 500 || attempt == MAX_ATTEMPTS)) {
          throw new RejectedException(
              new Rejection(
                  Integer.toString(status),
                  reason,
                  status == 413
                      ? "Raise the server's limit on the size of a request, such as Apache's LimitRequestBody."
                      : ""));
        } else if (status == 401 || e instanceof SSLException || attempt == MAX_ATTEMPTS) {
          throw new StoppedException(
              "\""
                  + endpoint.name()
                  + "\" failed: "
                  + reason
                  + "\n"
                  + (status == 401
                      ? "Check the connection's user and password."
                      : "Check the server. For a certificate of your own authority, add \"ca_file: PATH\"."),
              e);
        }
        endpoint.userChannel().stop().pause(Duration.ofMillis(50L << attempt));
      }
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(sardine::shutdown);
  }

  /** Apache's server redirects a folder to its URL with a closing slash. */
  private final class SameServer extends SardineRedirectStrategy {
    @Override
    public boolean isRedirected(HttpRequest request, HttpResponse response, HttpContext context)
        throws ProtocolException {
      return request.getRequestLine().getMethod().matches("PROPFIND|GET")
          && super.isRedirected(request, response, context)
          && URIUtils.extractHost(getLocationURI(request, response, context))
              .equals(URIUtils.extractHost(server));
    }
  }
}
