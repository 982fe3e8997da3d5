package dev.layover.connector.http.rest.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.layover.connector.http.ApiClient;
import dev.layover.run.RefusedException;
import dev.layover.spi.ApiSettings;
import dev.layover.spi.app.ApiDefinition;
import dev.layover.spi.app.TableDefinition;
import dev.layover.spi.app.Template;
import dev.layover.text.Json;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One REST API and its tables, with or without a definition. Thread-safe. */
public final class RestApi implements AutoCloseable {
  private static final Pattern NUMBER = Pattern.compile("0|-?[1-9]\\d{0,30}");

  private final ApiClient client;
  private final @Nullable ApiDefinition definition;
  private final Map<String, RestTable> tables = new ConcurrentHashMap<>();
  private final Placeholders placeholders = new Placeholders(this);
  private final PythonHooks hooks;

  /** Whether the API writes numeric ids as JSON strings. If so, references are sent as strings. */
  private volatile boolean quotesIds;

  public RestApi(ApiClient client) {
    this.client = client;
    definition = client.endpoint().api().definition();
    quotesIds = definition != null && definition.hasTextIds();
    hooks = new PythonHooks(this);
  }

  public ApiClient client() {
    return client;
  }

  public Optional<ApiDefinition> definition() {
    return Optional.ofNullable(definition);
  }

  /** Returns the tables that are known without being asked for. */
  public List<RestTable> tables() {
    return (definition != null
            ? definition.tables().keySet().stream()
            : client.endpoint().api().settings().keySet().stream().filter(path -> !path.isEmpty()))
        .map(this::table)
        .toList();
  }

  /**
   * Returns a table of the definition. Without one, or with a leading slash, any path is a table.
   */
  public Optional<RestTable> find(String name) {
    return definition == null || name.startsWith("/") || definition.tables().containsKey(name)
        ? Optional.of(table(name))
        : Optional.empty();
  }

  public RestTable table(String name) {
    TableDefinition described = definition == null ? null : definition.tables().get(name);
    return tables.computeIfAbsent(
        described == null ? ApiSettings.normalizePath(name) : name,
        same ->
            described == null ? undescribed(name, false) : RestTable.described(this, described));
  }

  /** Returns the table of the files that are uploaded to a path. */
  public RestTable uploadsAt(String path) {
    return undescribed(path, true);
  }

  /** Returns an id as a JSON number or string, whichever the API uses. */
  public JsonNode key(String id) {
    return !quotesIds && isNumber(id) ? Json.read(id) : TextNode.valueOf(id);
  }

  /** Learns from a record's id how the API spells ids, unless a definition says so. */
  public void noteId(JsonNode id) {
    if (definition == null && id.isTextual() && isNumber(id.asText())) {
      quotesIds = true;
    }
  }

  /** Returns the URL of a path, whose values are escaped already. */
  URI at(String path) {
    String prefix =
        definition == null || client.site().canonical().endsWith(definition.path())
            ? ""
            : definition.path();
    URI uri = client.site().at(prefix + path);
    return path.contains("/../") ? uri.normalize() : uri;
  }

  Placeholders placeholders() {
    return placeholders;
  }

  PythonHooks hooks() {
    return hooks;
  }

  @Override
  public void close() {
    hooks.close();
  }

  private RestTable undescribed(String path, boolean ofFiles) {
    if (path.matches("(?is)/?https?:.*")) {
      throw new RefusedException(
          "A table names a whole URL of \""
              + client.endpoint().name()
              + "\". Give only the path that follows the connection's url, such as /contacts.");
    }
    Route route =
        Route.of(
            ApiSettings.normalizePath(path),
            client.endpoint().api().settingsOf(path),
            Template.namesIn(path).distinct().toList());
    return new RestTable(this, route, UsualCalls.of(route, ofFiles));
  }

  private static boolean isNumber(String id) {
    return NUMBER.matcher(id).matches();
  }
}
