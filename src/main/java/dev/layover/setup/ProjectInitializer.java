package dev.layover.setup;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.project.ProjectSecrets;
import dev.layover.project.Secrets;
import dev.layover.project.app.Application;
import dev.layover.project.model.Model;
import dev.layover.project.yaml.TextFiles;
import dev.layover.project.yaml.Yaml;
import dev.layover.project.yaml.YamlText;
import dev.layover.run.RefusedException;
import dev.layover.setup.app.ModelDraft;
import dev.layover.spi.Connectors;
import dev.layover.spi.Destination;
import dev.layover.spi.Endpoint;
import dev.layover.spi.Source;
import dev.layover.spi.file.DurableFiles;
import dev.layover.spi.schema.Catalog;
import dev.layover.text.PrivateFiles;
import dev.layover.text.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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
  private final Path folder;
  private final SourceOptions options;
  private final SourceFolder sourceFolder;
  private final ConnectionDrafts connections;

  /** Prepares to write a project. Relative paths start from the working folder. */
  public ProjectInitializer(
      Connectors connectors, Path workingFolder, Path folder, SourceOptions options) {
    this.options = options;
    sourceFolder = new SourceFolder(connectors, workingFolder, options);
    this.connectors = connectors;
    connections = new ConnectionDrafts(connectors, workingFolder, folder, options);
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
            || ConnectionDrafts.isApplication(sourceUrl)
            || (destinationUrl != null && ConnectionDrafts.isApplication(destinationUrl)))) {
      return throughNewConnections(sourceUrl, destinationUrl, tables, model);
    }
    Project existingProject =
        Files.exists(file) ? projectWithOnlyConnections(file, sourceUrl, destinationUrl) : null;
    if (existingProject != null) {
      if (!options.ofTree().isEmpty()) {
        throw new RefusedException(
            "The connection is in "
                + file
                + " already. Give it \"pattern:\" or \"inventory: true\" there, and leave the option out.");
      }
      ProjectSecrets.maskOf(existingProject).install();
      Optional<Model> through = modelOf(existingProject, sourceUrl, destinationUrl, model);
      if (through.isPresent()) {
        return throughModel(through.get(), sourceUrl, destinationUrl, tables);
      }
    }
    BiFunction<String, String, Endpoint> endpoint =
        (name, url) ->
            existingProject == null ? connections.add(name, url) : existingProject.endpoint(url);
    ProjectDraft projectDraft;
    List<String> notes = new ArrayList<>();
    String opened =
        existingProject == null ? sourceFolder.urlOf(sourceUrl, tables, notes) : sourceUrl;
    try (Source source = connectors.source(endpoint.apply(SOURCE, opened))) {
      Catalog chosen = ChosenTables.of(source, tables);
      try (Destination destination =
          destinationUrl == null
              ? null
              : connectors.destination(endpoint.apply(DESTINATION, destinationUrl))) {
        projectDraft =
            new ProjectDraft(
                source, chosen, options.charset(), destination, existingProject == null);
      }
    }
    projectDraft.zones.forEach(connections::setZone);
    write(
        (existingProject == null
                ? header(destinationUrl != null)
                : existing(ProjectFile.NAME, "") + sides(sourceUrl, destinationUrl))
            + projectDraft.yaml());
    notes.addAll(0, projectDraft.notes());
    return new Written(projectDraft.tables(), projectDraft.unpaired(), notes);
  }

  /** Opens one side as {@link #run} would, and returns its tables. It writes nothing. */
  public List<String> tablesOf(String url, boolean isSource, List<String> named) {
    if (ConnectionDrafts.isApplication(url)) {
      throw new RefusedException(
          "An application is read through its definition, so it is first tried when the project is made. Go on, and see what that says.");
    }
    if (isSource) {
      try (Source source =
          connectors.source(
              connections.add(SOURCE, sourceFolder.urlOf(url, named, new ArrayList<>())))) {
        return ChosenTables.of(source, named).names();
      }
    }
    try (Destination destination = connectors.destination(connections.add(DESTINATION, url))) {
      return destination.catalog().names();
    }
  }

  /** The connections are written first, since a definition may need keys that a URL cannot give. */
  private Written throughNewConnections(
      String sourceUrl,
      @Nullable String destinationUrl,
      List<String> tables,
      @Nullable String model) {
    Optional.ofNullable(model).ifPresent(Model::named);
    connections.add(SOURCE, sourceUrl);
    Optional.ofNullable(destinationUrl).ifPresent(url -> connections.add(DESTINATION, url));
    write(connections.yaml());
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

  private static String sides(String source, @Nullable String destination) {
    return "source: "
        + YamlText.scalar(source)
        + "\n"
        + (destination == null ? "" : "destination: " + YamlText.scalar(destination) + "\n")
        + "\n";
  }

  /** Writes a template's project. Neither connection is opened. */
  public void run(ProjectTemplate template, String sourceUrl, String destinationUrl) {
    connections.add(SOURCE, sourceUrl);
    connections.add(DESTINATION, destinationUrl);
    write(header(true) + template.yaml(ConnectionDrafts.isApplication(destinationUrl)));
  }

  private void write(String yaml) {
    try {
      Files.createDirectories(folder);
      PrivateFiles.write(
          folder.resolve(Secrets.FILE),
          existing(
                  Secrets.FILE,
                  "# The secrets that layover.yml names as ${NAME}. Keep this file to yourself.\n")
              + connections.takeSecrets());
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

  private String header(boolean hasDestination) {
    return connections.yaml()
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
}
