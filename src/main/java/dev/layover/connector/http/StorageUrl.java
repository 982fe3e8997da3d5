package dev.layover.connector.http;

import dev.layover.run.RefusedException;
import dev.layover.spi.ConnectionKey;
import dev.layover.spi.Endpoint;
import dev.layover.spi.tree.TreePaths;
import dev.layover.text.ServerUrl;
import java.net.URI;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The URL and login of a connection to a server that keeps files.
 *
 * @param scheme http or https, or the connector's own if the URL names no server
 * @param host with its port, if that is not the usual one
 * @param path decoded, with no slash at either end
 */
public record StorageUrl(
    String scheme,
    String host,
    String path,
    Map<String, String> options,
    @Nullable String user,
    @Nullable String password) {
  public static final ConnectionKey CA_FILE = ConnectionKey.text("ca_file");

  /**
   * Reads a connection whose URL is {@code [TYPE+]SCHEME://[USER:PASSWORD@]HOST/PATH}. {@code form}
   * shows it in the refusal of any other.
   */
  public static StorageUrl of(Endpoint endpoint, String schemes, String form) {
    // A path may have an "@", as in a user's own folder, where the URL has no login.
    String text = endpoint.url().strip().replaceFirst("^\\w+\\+", "");
    boolean hasLogin = text.matches("(?s)\\w+://([^/]*@|[^/:]*:(?!\\d+/).*@).*");
    ServerUrl url =
        text.matches("(?is)(" + schemes + ")://[^/?].*")
            ? ServerUrl.parse(hasLogin ? text : text.replace("@", "%40"))
                .withLogin(endpoint.user(), endpoint.password())
            : null;
    String path = url == null ? null : TreePaths.normalize(url.database()).orElse(null);
    if (url == null || path == null) {
      throw new RefusedException(
          "Cannot read the URL of \"" + endpoint.name() + "\".\nWrite it as " + form + ".");
    }
    String scheme = url.scheme().toLowerCase(Locale.ROOT);
    return new StorageUrl(
        scheme,
        url.hosts()
            .toLowerCase(Locale.ROOT)
            .replaceFirst(scheme.equals("http") ? ":80$" : ":443$", ""),
        path,
        url.options(),
        url.user(),
        url.password());
  }

  public URI server() {
    return URI.create(scheme + "://" + host);
  }

  /** Returns the endpoint with its login apart from its URL. */
  public Endpoint portable(Endpoint endpoint, String type, Path project) {
    String url =
        new ServerUrl(scheme, null, null, host, path, options).withoutLogin().replace("%2F", "/");
    return endpoint.moved((scheme.equals(type) ? "" : type + "+") + url, user, password, project);
  }

  /** Shows no secret. */
  @Override
  public String toString() {
    return TreePaths.join(scheme + "://" + host, path);
  }
}
