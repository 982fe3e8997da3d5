package dev.layover.setup;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.connector.tree.TreeConnector;
import dev.layover.project.ProjectSecrets;
import dev.layover.project.Secrets;
import dev.layover.project.ZoneSetting;
import dev.layover.project.app.Application;
import dev.layover.project.yaml.YamlText;
import dev.layover.run.RefusedException;
import dev.layover.run.UserChannel;
import dev.layover.spi.ApiSettings;
import dev.layover.spi.ConnectionKey;
import dev.layover.spi.Connector;
import dev.layover.spi.Connectors;
import dev.layover.spi.Endpoint;
import dev.layover.text.Json;
import dev.layover.text.UrlSecrets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Turns the URLs that {@code init} is given into a project's connections, with their secrets apart.
 */
final class ConnectionDrafts {
  private final Connectors connectors;
  private final Path workingFolder;
  private final Path folder;
  private final SourceOptions options;
  private final StringBuilder secrets = new StringBuilder();
  private final List<Endpoint> endpoints = new ArrayList<>();
  private final Set<String> variables = new HashSet<>();
  private final Map<String, StringJoiner> connections = new LinkedHashMap<>();

  /** See {@link ProjectInitializer}. */
  ConnectionDrafts(Connectors connectors, Path workingFolder, Path folder, SourceOptions options) {
    this.connectors = connectors;
    this.workingFolder = workingFolder;
    this.folder = folder;
    this.options = options;
  }

  /** Returns whether a URL names an application that has no connector of its own. */
  static boolean isApplication(String url) {
    String type = ApiSettings.typeOf(url);
    return Application.isNamedBy(type) && !Application.isConnector(type);
  }

  /** Returns the start of {@code layover.yml}. */
  String yaml() {
    return "# yaml-language-server: $schema=layover.schema.json\n# Next: layover backup, reshape the rows with layover sql, then layover restore.\n\nconnections:\n"
        + connections.values().stream().map(StringJoiner::toString).collect(joining());
  }

  /** Returns the lines for {@code .env} that no earlier call has returned. */
  String takeSecrets() {
    String lines = secrets.toString();
    secrets.setLength(0);
    return lines;
  }

  void setZone(String name, String zone) {
    requireNonNull(connections.get(name)).add(ZoneSetting.ZONE + ": " + Json.write(zone));
  }

  /**
   * Adds a connection to the project, with its password moved to {@code .env}, and returns the
   * endpoint as the user gave it.
   */
  Endpoint add(String name, String url) {
    boolean isApplication = isApplication(url);
    boolean isSource = name.equals(ProjectInitializer.SOURCE);
    Map<ConnectionKey, String> ofTree = isSource ? options.ofTree() : Map.of();
    Endpoint given =
        new Endpoint(
            name,
            new Secrets(folder)
                .fill(isApplication ? url.replaceFirst("\\w+\\+", "") : url, RefusedException::new),
            null,
            null,
            workingFolder,
            isSource ? options.driver() : null,
            ApiSettings.ofOptions("", ofTree),
            UserChannel.none());
    endpoints.add(given);
    ProjectSecrets.maskOf(endpoints).install();
    Connector connector = connectors.of(given);
    if (!connector.keys().containsAll(ofTree.keySet())) {
      throw new RefusedException(
          "--pattern and --inventory are for a folder of documents, a bucket or a WebDAV server. Leave them out, or check the source's path.");
    }
    Endpoint portable = connector.portable(given, folder);
    String password = portable.password();
    StringJoiner keys = new StringJoiner(", ", "  " + name + ": {", "}\n");
    String token = isApplication && password == null ? portable.user() : null;
    if (isApplication) {
      keys.add("type: " + ApiSettings.typeOf(url));
    }
    if (token != null) {
      keys.add("url: " + Json.write(withoutSecrets(name, portable.url())))
          .add("token: " + Json.write(keepSecret(name + "_token", token)));
    } else if (!isApplication
        && Secrets.isUsedIn(url)
        && (password == null
            || url.matches("(?s).*(:\\$\\{\\w+}@|(?<!\\w)password=\\$\\{).*|\\$\\{\\w+}"))) {
      keys.add("url: " + Json.write(withoutSecrets(name, url)));
    } else {
      keys.add("url: " + Json.write(withoutSecrets(name, portable.url())));
      Optional.ofNullable(portable.user())
          .ifPresent(user -> keys.add("user: " + YamlText.scalar(user)));
      if (password != null) {
        keys.add("password: " + Json.write(keepSecret(name + "_password", password)));
      }
    }
    Optional.ofNullable(portable.driver()).ifPresent(jar -> keys.add("driver: " + Json.write(jar)));
    if (options.encoding() != null && isSource) {
      keys.add("encoding: " + Json.write(options.encoding()));
    }
    ofTree.forEach(
        (key, value) ->
            keys.add(
                key.name()
                    + ": "
                    + (key.equals(TreeConnector.INVENTORY) ? value : Json.write(value))));
    connections.put(name, keys);
    return given;
  }

  /** Returns the URL with each option that may be a secret moved to {@code .env}. */
  private String withoutSecrets(String name, String url) {
    if (!url.matches("(?is)\\s*jdbc:.*|.*://.*")) {
      return url;
    }
    return UrlSecrets.replaceOptions(
        url,
        (option, value) ->
            value.matches("\\{?\\$\\{\\w+}}?")
                ? value
                : keepSecret(
                    name + "_" + option, new Secrets(folder).fill(value, RefusedException::new)));
  }

  /**
   * Adds a value to {@code .env} under a name that is not used yet, and returns its {@code
   * ${NAME}}.
   */
  private String keepSecret(String name, String value) {
    String base = name.toUpperCase(Locale.ROOT).replaceAll("\\W", "_");
    String variable = base;
    for (int number = 2; !variables.add(variable); number++) {
      variable = base + "_" + number;
    }
    secrets.append(Secrets.line(variable, value));
    return "${" + variable + "}";
  }
}
