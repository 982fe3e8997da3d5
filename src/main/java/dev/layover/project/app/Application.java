package dev.layover.project.app;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.layover.project.model.Model;
import dev.layover.project.yaml.TextFiles;
import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlLocation;
import dev.layover.project.yaml.YamlNode;
import dev.layover.run.RefusedException;
import dev.layover.spi.app.Template;
import dev.layover.text.Resources;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An application's definition, with a connection's overrides and variables applied.
 *
 * @param type what the connection's {@code type:} calls it
 * @param folder where a user's own definition is; null for one that ships with Layover
 * @param variables the value of each variable that has one
 */
public record Application(
    String type, @Nullable Path folder, YamlNode root, Model model, Map<String, String> variables) {
  public static final String FILE = "app.yml";
  public static final List<String> SHIPPED =
      List.of("clio", "gitea", "jira", "redmine", "servicenow");

  /** The keys that a connection has only if it is an application's. */
  public static final List<String> CONNECTION_KEYS = List.of("variables", "override");

  public static final String REST = "rest";
  public static final String DATABASE = "database";
  public static final String AS_SOURCE = "as_source";
  public static final String AS_DESTINATION = "as_destination";

  static final List<String> KEYS =
      List.of(
          "title",
          "model",
          "connector",
          "connection",
          "path",
          "me",
          "variables",
          "ids",
          "partial_put",
          "prepare",
          "prepare_destination",
          "unread",
          "losses",
          "errors",
          "tables");

  private static final List<String> CONNECTORS = List.of(REST, DATABASE, "servicenow", "jira");
  private static final Set<String> SECRET_KEYS =
      Set.of("url", "user", "password", "token", "client_secret", "refresh_token");

  /** Returns whether a {@code type:} names a definition. */
  public static boolean isNamedBy(String type) {
    return isPath(type) || SHIPPED.contains(type.toLowerCase(Locale.ROOT));
  }

  /** Returns whether a type is a Java connector's, which needs its definition only for a model. */
  public static boolean isConnector(String type) {
    return CONNECTORS.contains(type.toLowerCase(Locale.ROOT));
  }

  /** Reads a definition with nothing overridden. A path starts from {@code base}. */
  public static Application read(String type, Path base) {
    return read(type, base, YamlNode.ofEntries(type, new YamlLocation(1), List.of()));
  }

  /**
   * Reads the definition of a connection, and applies the connection's {@link #CONNECTION_KEYS}.
   */
  public static Application read(String type, Path base, YamlNode connection) {
    Path folder = isPath(type) ? folderOf(type, base, connection) : null;
    String name = folder == null ? type.toLowerCase(Locale.ROOT) : type;
    YamlNode shipped =
        folder == null
            ? Yaml.read(Resources.read("schema/apps/" + name + "/" + FILE), name + "/" + FILE)
            : Yaml.read(
                TextFiles.read(folder.resolve(FILE)),
                type.replaceFirst("/?(app\\.yml)?$", "/" + FILE));
    requireNoSecret(shipped);
    YamlNode root =
        connection
            .find("override")
            .map(override -> shipped.overlaid(override.only(KEYS), Integer.MAX_VALUE))
            .orElse(shipped)
            .only(KEYS);
    Model model = Model.named(root.get("model"));
    root.get("tables").only(List.copyOf(model.tables().keySet()));
    return new Application(name, folder, root, model, variables(root, connection));
  }

  public String title() {
    return requireNonNullElse(root.textOf("title"), type);
  }

  /** Returns the type of the connector that opens it, or {@link #DATABASE}. */
  public String connector() {
    return root.find("connector").map(key -> key.choice(CONNECTORS)).orElse(REST);
  }

  /**
   * Returns whether it describes calls, rather than the tables or paths that a connector has by
   * itself.
   */
  public boolean describesCalls() {
    return connector().equals(REST)
        && root.entriesOf("tables").stream()
            .anyMatch(
                table ->
                    table.isMap()
                        && !table.without(List.of(AS_SOURCE, AS_DESTINATION)).entries().isEmpty());
  }

  /** Returns a model table's entry, unless the definition lacks it or an override removes it. */
  public Optional<YamlNode> table(String name) {
    return root.get("tables").find(name).filter(table -> !table.isNone());
  }

  /** Returns a connection's keys, with the definition's beneath them. */
  public YamlNode withDefaults(YamlNode connection) {
    YamlNode own = connection.without(CONNECTION_KEYS);
    return root.find("connection")
        .map(
            defaults ->
                defaults
                    .without(connection.find("oauth").isPresent() ? List.of() : List.of("oauth"))
                    .overlaid(own, 2))
        .orElse(own);
  }

  /** Returns what the application's administrator must do first. */
  public List<String> preparations(boolean asDestination) {
    return Stream.of("prepare", asDestination ? "prepare_destination" : "")
        .flatMap(key -> root.itemsOf(key).stream())
        .map(YamlNode::text)
        .toList();
  }

  /** Returns the reason that the definition gives for not taking a table or a column. */
  public Optional<String> lossReason(String... names) {
    return Stream.of(names)
        .flatMap(name -> root.find("losses").flatMap(losses -> losses.find(name)).stream())
        .filter(reason -> !reason.isNone() && !reason.isMap())
        .map(YamlNode::text)
        .findFirst();
  }

  List<Losses.Partial> partialLosses(String table) {
    return root.entriesOf("losses").stream()
        .filter(loss -> loss.isMap() && loss.name().startsWith(table + "."))
        .map(
            loss ->
                new Losses.Partial(
                    loss.name().substring(table.length() + 1),
                    loss.only(List.of("reason", "where")).get("reason").text(),
                    loss.get("where").expression()))
        .toList();
  }

  /** Returns a text with its variables filled in, and refuses one that has no value. */
  public String filled(YamlNode text) {
    return Template.rewrite(
        text.text(),
        name ->
            variables.containsKey(name)
                ? requireNonNull(variables.get(name))
                : refuseVariable(name, text));
  }

  String refuseVariable(String name, YamlNode user) {
    YamlNode declared =
        root.find("variables")
            .flatMap(all -> all.find(name))
            .orElseThrow(
                () -> user.place().refuse("{" + name + "} is no variable of the definition."));
    throw new RefusedException(
        title()
            + " needs the variable \""
            + name
            + "\""
            + Optional.ofNullable(declared.textOf("about")).map(about -> ": " + about).orElse("")
            + ".\nIn layover.yml, give the connection \"variables: {"
            + name
            + ": VALUE}\".");
  }

  private static boolean isPath(String type) {
    return type.contains("/") || type.contains("\\") || type.startsWith(".");
  }

  private static Path folderOf(String type, Path base, YamlNode connection) {
    Path folder = base.resolve(type.replaceFirst("app\\.yml$", "")).toAbsolutePath().normalize();
    if (!Files.isRegularFile(folder.resolve(FILE))) {
      throw connection
          .place()
          .refuse(
              "there is no "
                  + folder.resolve(FILE)
                  + ". A type that is a path starts from the project's folder, and names the folder that has "
                  + FILE
                  + ".");
    }
    return folder;
  }

  private static Map<String, String> variables(YamlNode root, YamlNode connection) {
    Map<String, String> values = new HashMap<>();
    for (YamlNode declared : root.entriesOf("variables")) {
      declared
          .only(List.of("about", "default"))
          .find("default")
          .ifPresent(value -> values.put(declared.name(), value.text()));
    }
    List<String> names = root.entriesOf("variables").stream().map(YamlNode::name).toList();
    connection
        .find("variables")
        .ifPresent(
            given ->
                given
                    .only(names)
                    .entries()
                    .forEach(value -> values.put(value.name(), value.text())));
    return values;
  }

  /** A definition is passed around, so it may neither hold a secret nor ask for one by name. */
  private static void requireNoSecret(YamlNode root) {
    root.find("connection").stream()
        .flatMap(
            connection ->
                Stream.concat(
                    connection.entries().stream(), connection.entriesOf("oauth").stream()))
        .filter(
            key ->
                SECRET_KEYS.contains(key.name())
                    || key.words().anyMatch(word -> word.contains("${")))
        .filter(key -> !key.name().equals("oauth"))
        .forEach(
            key -> {
              throw key.place()
                  .refuse(
                      "a definition holds no address, login or secret. Move \""
                          + key.name()
                          + "\" to the connection in layover.yml.");
            });
  }
}
