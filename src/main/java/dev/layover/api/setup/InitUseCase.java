package dev.layover.api.setup;

import static java.util.Objects.requireNonNullElse;

import dev.layover.api.request.InitRequest;
import dev.layover.api.result.InitResult;
import dev.layover.project.ProjectFile;
import dev.layover.run.RefusedException;
import dev.layover.setup.ProjectInitializer;
import dev.layover.setup.ProjectTemplate;
import dev.layover.setup.SourceOptions;
import dev.layover.setup.SqliteSample;
import dev.layover.spi.Connectors;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Writes new projects. Relative paths start from {@code base}. */
public record InitUseCase(Path base, Connectors connectors) {
  private static final String SAMPLE_SOURCE = "old.db";
  private static final String SAMPLE_DESTINATION = "new.db";

  public InitResult init(InitRequest request) {
    Path folder = base.resolve(request.directory()).normalize();
    ProjectInitializer projectInitializer = initializer(folder, request);
    if (request.template() != null) {
      return fromTemplate(
          projectInitializer, new ProjectTemplate(request.template()), folder, request);
    }
    if (request.source() == null) {
      throw new RefusedException(
          "Name the source with --source URL, or start from --template practice or --template incidents.\nSee: layover init --help");
    }
    ProjectInitializer.Written written =
        projectInitializer.run(
            request.source(), request.destination(), request.tables(), request.model());
    return new InitResult.FromCatalogues(
        folder.toString(), written.tables(), written.unpaired(), written.notes());
  }

  /** Connects to the request's source or else its destination, and returns that side's tables. */
  public List<String> tryConnection(InitRequest request) {
    String url =
        Optional.ofNullable(request.source())
            .or(() -> Optional.ofNullable(request.destination()))
            .orElseThrow(() -> new RefusedException("Give the URL to try."));
    return initializer(base.resolve(request.directory()).normalize(), request)
        .tablesOf(url, request.source() != null, request.tables());
  }

  private ProjectInitializer initializer(Path folder, InitRequest request) {
    // The plugins are those of the new project, not of the folder where the command is typed.
    Connectors ofProject = new Connectors(any -> connectors.availableIn(folder));
    return new ProjectInitializer(
        ofProject,
        base,
        folder,
        new SourceOptions(
            request.driver(), request.encoding(), request.pattern(), request.inventory()));
  }

  /** A side that the request does not name gets the template's sample database. */
  private static InitResult fromTemplate(
      ProjectInitializer projectInitializer,
      ProjectTemplate projectTemplate,
      Path folder,
      InitRequest request) {
    Path source = folder.resolve(SAMPLE_SOURCE);
    Path destination = folder.resolve(SAMPLE_DESTINATION);
    requireAbsent(folder.resolve(ProjectFile.NAME));
    if (request.source() == null) {
      requireAbsent(source);
    }
    if (request.destination() == null) {
      requireAbsent(destination);
    }
    projectInitializer.run(
        projectTemplate,
        requireNonNullElse(request.source(), "sqlite:" + source),
        requireNonNullElse(request.destination(), "sqlite:" + destination));
    if (request.source() == null) {
      SqliteSample.run(source, projectTemplate.sample("source"));
    }
    if (request.destination() == null) {
      SqliteSample.run(destination, projectTemplate.sample("destination"));
    }
    return new InitResult.FromTemplate(folder.toString(), projectTemplate.name());
  }

  private static void requireAbsent(Path file) {
    if (Files.exists(file)) {
      throw new RefusedException(file + " is there already. Name another folder.");
    }
  }
}
