package dev.layover.setup.app;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.layover.project.ConnectionSpec;
import dev.layover.project.ModelSpec;
import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.project.TableSpec;
import dev.layover.project.ZoneSetting;
import dev.layover.project.app.Application;
import dev.layover.project.model.Model;
import dev.layover.project.yaml.TextFiles;
import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlNode;
import dev.layover.run.RefusedException;
import dev.layover.spi.ApiSettings;
import dev.layover.text.Json;
import dev.layover.text.JsonPaths;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a definition from what a project says about one of its connections. */
public final class ProjectExport {
  private static final List<String> READ_KEYS =
      Stream.concat(Stream.of("from", "columns"), ProjectFile.FILE_KEYS.stream()).toList();

  private static final List<String> WRITE_KEYS =
      List.of("to", "fields", "match", "create", "ids", "omit", "reference_code", "rules");

  /** The keys of a connection that say where one client's system is, or may hold its secrets. */
  private static final List<String> PRIVATE_KEYS =
      List.of(
          "url",
          "user",
          "password",
          "token",
          "headers",
          "driver",
          "ca_file",
          "trace",
          "type",
          "variables",
          "override",
          ZoneSetting.ZONE);

  private final YamlNode root;
  private final Project project;
  private final ConnectionSpec connection;
  private final List<String> notes = new ArrayList<>();

  public ProjectExport(Project project, ConnectionSpec connection) {
    this.project = project;
    root = Yaml.read(TextFiles.read(project.folder().resolve(ProjectFile.NAME)));
    this.connection = connection;
  }

  /** {@code modelName} is needed only if the project has no model. */
  public DefinitionDraft draft(String title, @Nullable String modelName) {
    Model model =
        root.find("model")
            .map(Model::named)
            .or(() -> Optional.ofNullable(modelName).map(Model::named))
            .orElseThrow(
                () ->
                    new RefusedException(
                        "The project has no model. Name one with --model, and its tables of that model's names are taken."));
    Application application = connection.application();
    ObjectNode definition =
        application != null
            ? overridden(application)
            : Json.object()
                .put("title", title)
                .put("model", model.name())
                .put("connector", connector());
    ObjectNode settings = settings();
    if (!settings.isEmpty()) {
      definition.set("connection", JsonPaths.merged(definition.path("connection"), settings));
    }
    List<String> tables = new ArrayList<>();
    for (YamlNode entry : root.entriesOf("tables")) {
      TableSpec spec = project.table(entry.name()).orElseThrow();
      boolean reads = spec.isRead() && spec.extract().sources().containsKey(connection.name());
      boolean writes = connection.name().equals(spec.destination());
      if ((reads || writes) && !model.tables().containsKey(entry.name())) {
        notes.add(entry.name() + " is left out, as the model has no table of that name.");
      } else if (reads || writes) {
        tables.add(entry.name());
        entry
            .find("filter")
            .filter(any -> reads)
            .ifPresent(
                filter ->
                    notes.add(
                        "The filter of "
                            + entry.name()
                            + " is left out: "
                            + filter.expression()
                            + ". If it holds for every client, add it under as_source."));
        ObjectNode table = definition.withObjectProperty("tables").withObjectProperty(entry.name());
        add(table, Application.AS_SOURCE, reads ? asSource(entry, spec) : null);
        add(table, Application.AS_DESTINATION, writes ? asDestination(entry, spec) : null);
      }
    }
    if (tables.isEmpty()) {
      throw new RefusedException(
          "No table of the model "
              + model.name()
              + " is read from \""
              + connection.name()
              + "\" or written to it.");
    }
    notes.add(
        "Read it before you pass it on: its maps, constants and queries may be this client's. The playbook, scripts, filters and headers are not in it.");
    return new DefinitionDraft(yamlOf(definition), tables, notes);
  }

  /** Returns the definition with the connection's overrides, less those that may hold a secret. */
  private ObjectNode overridden(Application application) {
    JsonNode own = root.get("connections").get(connection.name()).json().path("override");
    if (own instanceof ObjectNode override) {
      override.remove("connection");
      override.findParents("headers").forEach(call -> ((ObjectNode) call).remove("headers"));
    }
    return (ObjectNode)
        JsonPaths.merged(Application.read(application.type(), project.folder()).root().json(), own);
  }

  private void add(ObjectNode table, String role, @Nullable ObjectNode keys) {
    if (keys != null && (!keys.isEmpty() || connection.application() == null)) {
      table.set(role, JsonPaths.merged(table.path(role), keys));
    }
  }

  private ObjectNode asSource(YamlNode entry, TableSpec spec) {
    ObjectNode keys = only(entry, READ_KEYS);
    entry
        .find("per_source")
        .flatMap(all -> all.find(connection.name()))
        .ifPresent(own -> keys.setAll(only(own, READ_KEYS)));
    if (spec.key().size() == 1) {
      keys.withObjectProperty("columns").put(ModelSpec.KEY, spec.key().get(0));
    }
    entry
        .find("attachments")
        .ifPresent(
            files ->
                keys.set(
                    "attachments",
                    files.isMap() ? files.without(List.of("to")).json() : files.json()));
    return connection.application() == null && !keys.has("from")
        ? keys.put("from", entry.name())
        : keys;
  }

  private ObjectNode asDestination(YamlNode entry, TableSpec spec) {
    ObjectNode keys = only(entry, WRITE_KEYS);
    if (keys.path("match") instanceof ObjectNode match) {
      match.remove(List.of("pairs", "otherwise"));
    }
    entry
        .find("attachments")
        .flatMap(files -> files.find("to"))
        .ifPresent(to -> keys.putObject("attachments").set("to", to.json()));
    return connection.application() == null ? keys.put("to", spec.to()) : keys;
  }

  private ObjectNode settings() {
    YamlNode own = root.get("connections").get(connection.name());
    ObjectNode settings =
        own.isMap() ? (ObjectNode) own.without(PRIVATE_KEYS).json() : Json.object();
    if (settings.path("oauth") instanceof ObjectNode oauth) {
      oauth.retain("authorize_url", "token_url", "scope", "grant");
    }
    return settings.removeIf(value -> value.toString().contains("${"));
  }

  private String connector() {
    String url = project.endpoint(connection.name()).url();
    String type =
        connection.api().type().isEmpty() ? ApiSettings.typeOf(url) : connection.api().type();
    return !ApiSettings.TYPED_URL.matcher(url).matches()
        ? Application.DATABASE
        : type.isEmpty() ? Application.REST : type;
  }

  private static ObjectNode only(YamlNode node, List<String> keys) {
    return node.json() instanceof ObjectNode all ? all.retain(keys) : Json.object();
  }

  private static String yamlOf(JsonNode definition) {
    try {
      return YAMLMapper.builder()
          .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER, YAMLGenerator.Feature.SPLIT_LINES)
          .enable(YAMLGenerator.Feature.INDENT_ARRAYS_WITH_INDICATOR)
          .build()
          .writeValueAsString(definition);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
