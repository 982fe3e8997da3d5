package dev.layover.spi;

import dev.layover.run.RefusedException;
import dev.layover.spi.tree.FileTree;
import dev.layover.sql.Sql;
import dev.layover.text.ServerUrl;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Opens the sources and destinations of one kind of system.
 *
 * <p>Connectors are found by {@link java.util.ServiceLoader}, so an implementation needs a public
 * constructor without parameters. Every connector is instantiated whenever a command opens any
 * connection. The class must therefore be cheap to load, and leave its driver alone until {@link
 * #source} or {@link #destination} is called.
 */
public interface Connector {
  /**
   * Returns the form of this connector's URLs, for the message that lists what Layover can open.
   */
  String urlForm();

  /**
   * Returns the lower-case word that selects this connector as a connection's {@code type:}, or
   * empty if only the URL selects it.
   */
  default Optional<String> type() {
    return Optional.empty();
  }

  /** Returns the further keys that its connections may have. Any other key is an error. */
  default List<ConnectionKey> keys() {
    return List.of();
  }

  /**
   * Returns whether this connector opens the endpoint, without connecting to it. By default it does
   * if the connection states its {@link #type}, or else if the URL starts with {@code TYPE:} or
   * {@code TYPE+}.
   */
  default boolean accepts(Endpoint endpoint) {
    String stated = endpoint.api().type();
    String scheme = endpoint.url().strip().replaceFirst("(?s)[:+].*", ":").toLowerCase(Locale.ROOT);
    return type()
        .filter(type -> stated.isEmpty() ? scheme.equals(type + ":") : stated.equals(type))
        .isPresent();
  }

  /**
   * Returns the endpoint as {@code layover init} should write it into a project: with no login in
   * its URL, and with any path spelt for the project's folder. By default the login is taken out of
   * a URL of the form {@code scheme://user:password@host}.
   */
  default Endpoint portable(Endpoint endpoint, Path projectFolder) {
    String url = endpoint.url().strip();
    Matcher parts = Pattern.compile("(?s)([\\w+:]+)(://.*@.*)").matcher(url);
    if (!parts.matches()) {
      return endpoint.moved(url, null, null, projectFolder);
    }
    // ServerUrl takes no "+" in a scheme, and escapes the slashes of a path.
    ServerUrl parsed = ServerUrl.parse("url" + parts.group(2));
    String rest = parsed.withoutLogin().substring("url".length()).replace("%2F", "/");
    return endpoint.moved(parts.group(1) + rest, parsed.user(), parsed.password(), projectFolder);
  }

  /** Connects for reading, or throws a {@code RefusedException} that says what to put right. */
  default Source source(Endpoint endpoint) {
    throw new RefusedException(
        "\"" + endpoint.name() + "\" can only be a destination.\nName another source.");
  }

  /** Connects for writing, or throws a {@code RefusedException} that says what to put right. */
  default Destination destination(Endpoint endpoint) {
    throw new RefusedException(
        "\"" + endpoint.name() + "\" can only be a source.\nName another destination.");
  }

  /**
   * Opens a folder below the connection's, or the connection's own for "", for attachments to come
   * from or go to. Returns empty if the system is no tree of files.
   */
  default Optional<FileTree> tree(Endpoint endpoint, String folder) {
    return Optional.empty();
  }

  /**
   * Lets a person sign in through a browser, and keeps the result for later commands.
   *
   * @param show is given the address of the page to open
   */
  default void signIn(Endpoint endpoint, Consumer<URI> show) {
    throw new RefusedException(
        "\"" + endpoint.name() + "\" is no web API, so it has no sign-in through a browser.");
  }

  /**
   * Opens a connection for a project's own SQL, or throws a {@code RefusedException}.
   *
   * @param readOnly whether to forbid writes, as far as the system can enforce that
   */
  default Sql connect(Endpoint endpoint, boolean readOnly) {
    throw new RefusedException(
        "\"" + endpoint.name() + "\" is no database that a step can run SQL on.");
  }
}
