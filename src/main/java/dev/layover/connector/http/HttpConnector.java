package dev.layover.connector.http;

import dev.layover.spi.ApiSettings;
import dev.layover.spi.ConnectionKey;
import dev.layover.spi.Connector;
import dev.layover.spi.Endpoint;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The base of the built-in connectors for web APIs, which share their URLs and most of their keys.
 */
public abstract class HttpConnector implements Connector {
  /** The type of a URL that names no other. */
  protected static final String REST = "rest";

  private static final List<String> SHARED_KEYS =
      List.of(
          "token",
          "headers",
          "oauth",
          "rate_limit",
          "timeout",
          "settle_time",
          "resources",
          "ca_file",
          "trace",
          "token_header");

  private final String type;
  private final List<String> resourceKeys;

  /** {@code resourceKeys} are those that a connection may give for all its paths or for one. */
  protected HttpConnector(String type, String... resourceKeys) {
    this.type = type;
    this.resourceKeys = List.of(resourceKeys);
  }

  @Override
  public String urlForm() {
    return type.equals(REST) ? "https://HOST/PATH" : type + "+https://HOST";
  }

  @Override
  public Optional<String> type() {
    return Optional.of(type);
  }

  @Override
  public List<ConnectionKey> keys() {
    return Stream.concat(SHARED_KEYS.stream(), resourceKeys.stream())
        .map(name -> new ConnectionKey(name, ConnectionKey.Kind.WEB_API))
        .toList();
  }

  /** The stated type decides, then a prefix of the URL, and then its host. */
  @Override
  public boolean accepts(Endpoint endpoint) {
    if (!ApiSettings.TYPED_URL.matcher(endpoint.url()).matches()) {
      return false;
    }
    String stated = endpoint.api().type();
    String named = stated.isEmpty() ? ApiSettings.typeOf(endpoint.url()) : stated;
    return type.equals(named.isEmpty() ? REST : named);
  }

  /** Returns a client for the endpoint, without making a call. */
  protected abstract ApiClient client(Endpoint endpoint);

  @Override
  public void signIn(Endpoint endpoint, Consumer<URI> show) {
    client(endpoint).signIn(show);
  }

  @Override
  public Endpoint portable(Endpoint endpoint, Path projectFolder) {
    BaseUrl baseUrl = new BaseUrl(endpoint);
    String prefix = type.equals(REST) ? "" : type + "+";
    return endpoint.moved(
        prefix + baseUrl.withBaseQuery(baseUrl.base()),
        baseUrl.url().user(),
        baseUrl.url().password(),
        projectFolder);
  }
}
