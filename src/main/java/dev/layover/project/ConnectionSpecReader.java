package dev.layover.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.layover.project.app.ApiDefinitionReader;
import dev.layover.project.app.Application;
import dev.layover.project.model.Model;
import dev.layover.project.yaml.YamlNode;
import dev.layover.run.UserChannel;
import dev.layover.spi.ApiSettings;
import dev.layover.spi.ConnectionKey;
import dev.layover.spi.Connector;
import dev.layover.spi.Endpoint;
import dev.layover.spi.plugin.ConnectorLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads an entry of {@code connections:}, and checks its keys against those that its connector
 * declares.
 */
final class ConnectionSpecReader {
  private static final String TYPE = "type";

  /** The keys that every connection may have. */
  private static final List<String> COMMON_KEYS =
      List.of(
          "url", "user", "password", "driver", "encoding", ZoneSetting.ZONE, ZoneSetting.AMBIGUOUS);

  /** The keys that a connection may have when it does not use a plugin. */
  static final List<String> BUILT_IN_KEYS =
      Stream.of(COMMON_KEYS, ApiReader.KEYS, Application.CONNECTION_KEYS)
          .flatMap(List::stream)
          .toList();

  private final YamlNode node;
  private final Path folder;
  private final List<Connector> connectors;
  private final String url;

  private ConnectionSpecReader(YamlNode node, Path folder) {
    this.node = node;
    this.folder = folder;
    connectors = ConnectorLoader.availableIn(folder);
    url = requireNonNullElse(node.textOf("url"), "");
  }

  /** Reads a connection. {@code model} is the project's {@code model:}, or null if it has none. */
  static ConnectionSpec read(YamlNode given, Path folder, @Nullable YamlNode model) {
    YamlNode node =
        given.isMap()
            ? given
            : YamlNode.ofEntries(
                given.name(),
                given.place(),
                List.of(YamlNode.ofText("url", given.place(), given.text())));
    if (node.name().equals(TableSpec.PLAYBOOK)) {
      throw node.place()
          .refuse(
              "\"source: playbook\" marks a table that the playbook makes, so give this connection another name.");
    }
    Application application = applicationOf(node, folder, model);
    ApiSettings settings =
        application == null ? settingsOf(node, folder) : settingsOf(application, node, folder);
    return new ConnectionSpec(
        node.name(),
        node.place(),
        node.get("url").text(),
        node.textOf("user"),
        node.find("password").map(YamlNode::textOrEmpty).orElse(null),
        node.textOf("driver"),
        node.find("encoding").map(YamlNode::charset).orElse(UTF_8),
        settings,
        ZoneSetting.read(application == null ? node : application.withDefaults(node)),
        application);
  }

  /** Returns the definition that the connection's type or URL names, if the project needs it. */
  private static @Nullable Application applicationOf(
      YamlNode node, Path folder, @Nullable YamlNode model) {
    String type =
        requireNonNullElse(
            node.textOf(TYPE), ApiSettings.typeOf(requireNonNullElse(node.textOf("url"), "")));
    Application application =
        Application.isNamedBy(type)
                && (model != null
                    || !Application.isConnector(type)
                    || Application.CONNECTION_KEYS.stream()
                        .anyMatch(key -> node.find(key).isPresent()))
            ? Application.read(type, folder, node)
            : null;
    if (application == null) {
      Application.CONNECTION_KEYS.stream()
          .flatMap(key -> node.find(key).stream())
          .forEach(
              key -> {
                throw key.place()
                    .refuse(
                        "\"" + key.name() + "\" is for an application, such as \"type: redmine\".");
              });
      return null;
    }
    if (model != null
        && !Model.named(model).equals(application.model())
        && !Application.isConnector(type)) {
      throw model
          .place()
          .refuse(
              application.title()
                  + " is described for the model "
                  + application.model().name()
                  + ". Name that model.");
    }
    return model == null || Model.named(model).equals(application.model()) ? application : null;
  }

  private static ApiSettings settingsOf(YamlNode node, Path folder) {
    // Most connections have only common keys, and can be read without loading any connector.
    return node.entries().stream().map(YamlNode::name).allMatch(COMMON_KEYS::contains)
        ? ApiSettings.UNSTATED
        : new ConnectionSpecReader(node, folder).settings();
  }

  /** Reads the settings of the connector that opens an application. */
  private static ApiSettings settingsOf(Application application, YamlNode node, Path folder) {
    YamlNode keys = application.withDefaults(node).without(List.of(TYPE));
    if (application.connector().equals(Application.DATABASE)) {
      return settingsOf(keys, folder);
    }
    YamlNode type =
        YamlNode.ofEntries(
            node.name(),
            node.place(),
            List.of(YamlNode.ofText(TYPE, node.place(), application.connector())));
    ApiSettings settings = settingsOf(keys.overlaid(type, 1), folder);
    return application.describesCalls()
        ? settings.describedBy(ApiDefinitionReader.read(application))
        : settings;
  }

  private ApiSettings settings() {
    String type = statedType();
    Optional<Connector> connector = connectorOf(type);
    if (connector.isPresent() && !isWebApi(connector.get())) {
      return ownKeys(connector.get(), type);
    }
    if (connector.isEmpty() && url.contains("${")) {
      refuseKeysThatNeedAType();
    }
    node.only(BUILT_IN_KEYS);
    // A variable in the URL may yet select another connector. Connectors checks the keys then.
    boolean isCertain = !type.isEmpty() || !url.contains("${");
    return ApiReader.read(node, type, connector.filter(any -> isCertain).orElse(null));
  }

  /** Returns the value of {@code type:}, or "" if there is none. */
  private String statedType() {
    List<String> types =
        Stream.concat(
                connectors.stream().flatMap(connector -> connector.type().stream()),
                Application.SHIPPED.stream())
            .distinct()
            .toList();
    return node.find(TYPE).map(type -> type.choice(types)).orElse("");
  }

  /**
   * Returns the connector that the type or else the URL selects, among those that declare keys or a
   * type.
   */
  private Optional<Connector> connectorOf(String type) {
    if (!type.isEmpty()) {
      return connectors.stream()
          .filter(connector -> connector.type().equals(Optional.of(type)))
          .findFirst();
    }
    Endpoint unfilled =
        new Endpoint(
            node.name(), url, null, null, folder, null, ApiSettings.UNSTATED, UserChannel.none());
    return connectors.stream()
        .filter(connector -> connector.type().isPresent() || !connector.keys().isEmpty())
        .filter(connector -> connector.accepts(unfilled))
        .findFirst();
  }

  private static boolean isWebApi(Connector connector) {
    return connector.keys().stream().anyMatch(key -> key.kind() == ConnectionKey.Kind.WEB_API);
  }

  private ApiSettings ownKeys(Connector connector, String type) {
    List<String> valid = new ArrayList<>(COMMON_KEYS);
    valid.add(TYPE);
    connector.keys().forEach(key -> valid.add(key.name()));
    node.only(valid);
    Map<ConnectionKey, String> options = new LinkedHashMap<>();
    for (ConnectionKey key : connector.keys()) {
      node.find(key.name()).ifPresent(value -> options.put(key, value.text()));
    }
    return ApiSettings.ofOptions(type, options);
  }

  /**
   * Explains a plugin's key in a connection whose URL is a variable, and so selects no connector
   * yet.
   */
  private void refuseKeysThatNeedAType() {
    for (Connector connector : connectors) {
      for (ConnectionKey key : connector.keys()) {
        Optional<YamlNode> given = node.find(key.name());
        if (given.isPresent()
            && connector.type().isPresent()
            && !BUILT_IN_KEYS.contains(key.name())) {
          throw given
              .get()
              .place()
              .refuse(
                  "\""
                      + key.name()
                      + "\" needs a connection whose type is known. Add \"type: "
                      + connector.type().get()
                      + "\".");
        }
      }
    }
  }
}
