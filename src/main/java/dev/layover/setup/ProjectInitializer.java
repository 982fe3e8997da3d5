package dev.layover.setup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.project.ProjectSecrets;
import dev.layover.project.Secrets;
import dev.layover.project.ZoneSetting;
import dev.layover.project.app.Application;
import dev.layover.project.model.Model;
import dev.layover.project.yaml.TextFiles;
import dev.layover.project.yaml.Yaml;
import dev.layover.run.RefusedException;
import dev.layover.run.UserChannel;
import dev.layover.setup.app.ModelDraft;
import dev.layover.spi.ApiSettings;
import dev.layover.spi.Connectors;
import dev.layover.spi.Destination;
import dev.layover.spi.Endpoint;
import dev.layover.spi.Source;
import dev.layover.spi.file.DurableFiles;
import dev.layover.spi.schema.Catalog;
import dev.layover.text.Json;
import dev.layover.text.PrivateFiles;
import dev.layover.text.Resources;
import dev.layover.text.UrlSecrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a project that runs without editing, from the catalogues of a source and a destination.
 */
public final class ProjectInitializer {
  static final String SOURCE = "source";
  static final String DESTINATION = "destination";

  /**
   * What a new project holds.
   *
   * @param unpaired the tables that are only backed up
   */
  public record Written(List<String> tables, List<String> unpaired, List<String> notes) {}

  private final Connectors connectors;
  private final Path workingFolder;
  private final Path folder;
  private final @Nullable String driver;
  private final @Nullable String encoding;
  private final StringBuilder secrets = new StringBuilder();
  private final List<Endpoint> endpoints = new ArrayList<>();
  private final Set<String> variables = new HashSet<>();
  private final Map<String, StringJoiner> connections = new LinkedHashMap<>();

  /**
   * Prepares to write a project. Relative paths start from the working folder. The driver and the
   * encoding apply to the source.
   */
  public ProjectInitializer(
      Connectors connectors,
      Path workingFolder,
      Path folder,
      @Nullable String driver,
      @Nullable String encoding) {
    this.driver = driver;
    this.encoding = encoding;
    this.connectors = connectors;
    this.workingFolder = workingFolder;
    this.folder = folder;
  }

  /**
   * Writes the project. If {@code layover.yml} exists with only connections in it, their names are
   * given in place of the URLs, and the tables are appended to it.
   */
  public Written run(
      String sourceUrl,
      @Nullable String destinationUrl,
      List<String> tables,
      @Nullable String model) {
    Path file = folder.resolve(ProjectFile.NAME);
    if (!Files.exists(file)
        && (model != null
            || isApplication(sourceUrl)
            || (destinationUrl != null && isApplication(destinationUrl)))) {
      return throughNewConnections(sourceUrl, destinationUrl, tables, model);
    }
    Project existingProject =
        Files.exists(file) ? projectWithOnlyConnections(file, sourceUrl, destinationUrl) : null;
    if (existingProject != null) {
      ProjectSecrets.maskOf(existingProject).install();
      Optional<Model> through = modelOf(existingProject, sourceUrl, destinationUrl, model);
      if (through.isPresent()) {
        return throughModel(through.get(), sourceUrl, destinationUrl, tables);
      }
    }
    BiFunction<String, String, Endpoint> endpoint =
        (name, url) ->
            existingProject == null ? connection(name, url) : existingProject.endpoint(url);
    ProjectDraft projectDraft;
    try (Source source = connectors.source(endpoint.apply(SOURCE, sourceUrl))) {
      Catalog chosen = ChosenTables.of(source, tables);
      try (Destination destination =
          destinationUrl == null
              ? null
              : connectors.destination(endpoint.apply(DESTINATION, destinationUrl))) {
        projectDraft =
            new ProjectDraft(
                source,
                chosen,
                encoding == null
                    ? UTF_8
                    : TextFiles.charset(
                        encoding, problem -> new RefusedException("--encoding: " + problem)),
                destination,
                existingProject == null);
      }
    }
    projectDraft.zones.forEach(
        (name, zone) ->
            requireNonNull(connections.get(name)).add(ZoneSetting.ZONE + ": " + Json.write(zone)));
    write(
        (existingProject == null
                ? header(destinationUrl != null)
                : existing(ProjectFile.NAME, "") + sides(sourceUrl, destinationUrl))
            + projectDraft.yaml());
    return new Written(projectDraft.tables(), projectDraft.unpaired(), projectDraft.notes());
  }

  /** The connections are written first, since a definition may need keys that a URL cannot give. */
  private Written throughNewConnections(
      String sourceUrl,
      @Nullable String destinationUrl,
      List<String> tables,
      @Nullable String model) {
    Optional.ofNullable(model).ifPresent(Model::named);
    connection(SOURCE, sourceUrl);
    Optional.ofNullable(destinationUrl).ifPresent(url -> connection(DESTINATION, url));
    write(connectionLines());
    secrets.setLength(0);
    try {
      return run(SOURCE, destinationUrl == null ? null : DESTINATION, tables, model);
    } catch (RefusedException e) {
      throw e.withOutcome(
          "Only the connections were written, to "
              + folder.resolve(ProjectFile.NAME)
              + ". Correct them there, and run init again with their names: --source "
              + SOURCE
              + (destinationUrl == null ? "" : " --destination " + DESTINATION));
    }
  }

  private Written throughModel(
      Model model, String source, @Nullable String destination, List<String> tables) {
    String given = existing(ProjectFile.NAME, "");
    String head =
        Yaml.read(given).find("model").isPresent()
            ? given
            : given + "model: " + model.name() + "\n";
    ModelDraft draft = ModelDraft.of(connectors, folder, head, model, source, destination, tables);
    String yaml = head + sides(source, destination) + draft.yaml();
    ProjectFile.read(folder, yaml);
    Path playbook = folder.resolve("playbook");
    try {
      for (Map.Entry<String, String> script : draft.playbook().entrySet()) {
        Path file = Files.createDirectories(playbook).resolve(script.getKey());
        if (!Files.exists(file)) {
          Files.writeString(file, script.getValue());
        }
      }
    } catch (IOException e) {
      throw DurableFiles.failure(playbook, e);
    }
    write(yaml);
    return new Written(draft.tables(), draft.unpaired(), draft.notes());
  }

  /** Returns the model that is asked for, or else that of either side's definition. */
  private static Optional<Model> modelOf(
      Project project, String source, @Nullable String destination, @Nullable String asked) {
    return Optional.ofNullable(asked)
        .map(Model::named)
        .or(
            () ->
                Stream.of(source, destination)
                    .filter(Objects::nonNull)
                    .flatMap(
                        name ->
                            Stream.ofNullable(
                                requireNonNull(project.connections().get(name)).application()))
                    .map(Application::model)
                    .findFirst());
  }

  private static boolean isApplication(String url) {
    String type = ApiSettings.typeOf(url);
    return Application.isNamedBy(type) && !Application.isConnector(type);
  }

  private static String sides(String source, @Nullable String destination) {
    return "source: "
        + YamlText.scalar(source)
        + "\n"
        + (destination == null ? "" : "destination: " + YamlText.scalar(destination) + "\n")
        + "\n";
  }

  /** Writes a template's project. Neither connection is opened. */
  public void run(ProjectTemplate template, String sourceUrl, String destinationUrl) {
    connection(SOURCE, sourceUrl);
    connection(DESTINATION, destinationUrl);
    write(header(true) + template.yaml(isApplication(destinationUrl)));
  }

  private void write(String yaml) {
    try {
      Files.createDirectories(folder);
      PrivateFiles.write(
          folder.resolve(Secrets.FILE),
          existing(
                  Secrets.FILE,
                  "# The secrets that layover.yml names as ${NAME}. Keep this file to yourself.\n")
              + secrets);
      String ignored = existing(".gitignore", "");
      Files.writeString(
          folder.resolve(".gitignore"),
          ignored
              + Stream.of(Secrets.FILE, Project.WORK_FOLDER + "/")
                  .filter(line -> ignored.lines().noneMatch(line::equals))
                  .map(line -> line + "\n")
                  .collect(joining()));
      PrivateFiles.folder(folder.resolve(Project.WORK_FOLDER));
      Files.writeString(
          folder.resolve("layover.schema.json"), Resources.read("schema/layover.schema.json"));
      Files.writeString(folder.resolve(ProjectFile.NAME), yaml);
    } catch (IOException e) {
      throw new RefusedException(
          "Cannot write the project to "
              + folder
              + " ("
              + e.getClass().getSimpleName()
              + "). Name a folder that you may write to.",
          e);
    }
  }

  private Project projectWithOnlyConnections(
      Path file, String source, @Nullable String destination) {
    if (source.matches("[\\w -]+")
        && TextFiles.read(file)
            .lines()
            .noneMatch(line -> line.matches("(tables|source|destination) *:.*"))) {
      Project project = ProjectFile.read(folder);
      if (project.connections().containsKey(source)
          && (destination == null || project.connections().containsKey(destination))) {
        return project;
      }
    }
    throw new RefusedException(
        file
            + " is there already. Edit it, or name another folder.\nIf it has only connections, give their names in place of URLs, and init adds the tables.");
  }

  private String connectionLines() {
    return "# yaml-language-server: $schema=layover.schema.json\n# Next: layover backup, reshape the rows with layover sql, then layover restore.\n\nconnections:\n"
        + connections.values().stream().map(StringJoiner::toString).collect(joining());
  }

  private String header(boolean hasDestination) {
    return connectionLines()
        + "source: "
        + SOURCE
        + "\n"
        + (hasDestination ? "" : "# To restore, add a connection and name it here.\n# ")
        + "destination: "
        + DESTINATION
        + "\n\n";
  }

  private String existing(String name, String otherwise) {
    String text =
        Files.exists(folder.resolve(name)) ? TextFiles.read(folder.resolve(name)) : otherwise;
    return text.isEmpty() || text.endsWith("\n") ? text : text + "\n";
  }

  /**
   * Adds a connection to the project, with its password moved to {@code .env}, and returns the
   * endpoint as the user gave it.
   */
  private Endpoint connection(String name, String url) {
    boolean isApplication = isApplication(url);
    Endpoint given =
        new Endpoint(
            name,
            new Secrets(folder)
                .fill(isApplication ? url.replaceFirst("\\w+\\+", "") : url, RefusedException::new),
            null,
            null,
            workingFolder,
            name.equals(SOURCE) ? driver : null,
            ApiSettings.UNSTATED,
            UserChannel.none());
    endpoints.add(given);
    ProjectSecrets.maskOf(endpoints).install();
    Endpoint portable = connectors.of(given).portable(given, folder);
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
    if (encoding != null && name.equals(SOURCE)) {
      keys.add("encoding: " + Json.write(encoding));
    }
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
