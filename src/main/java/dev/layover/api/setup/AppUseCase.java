package dev.layover.api.setup;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.api.callback.Confirmation;
import dev.layover.api.callback.FrontEnd;
import dev.layover.api.request.NewAppRequest;
import dev.layover.api.result.AppResult;
import dev.layover.api.result.Counts;
import dev.layover.api.usecase.Workspace;
import dev.layover.project.ConnectionSpec;
import dev.layover.project.Project;
import dev.layover.project.app.Application;
import dev.layover.run.RefusedException;
import dev.layover.run.UserChannel;
import dev.layover.setup.app.AppSummary;
import dev.layover.setup.app.DefinitionDraft;
import dev.layover.setup.app.OpenApiDraft;
import dev.layover.setup.app.Probe;
import dev.layover.setup.app.ProjectExport;
import dev.layover.spi.Connectors;
import dev.layover.spi.Destination;
import dev.layover.spi.Endpoint;
import dev.layover.spi.app.ApiDefinition;
import dev.layover.spi.app.Operation;
import dev.layover.spi.app.TableDefinition;
import dev.layover.spi.file.DurableFiles;
import dev.layover.spi.file.FileStore;
import dev.layover.staging.ledger.RedactedUrls;
import dev.layover.text.Messages;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Lists, drafts and tries applications' definitions. None of it needs staging. */
public record AppUseCase(Path folder, Connectors connectors, FrontEnd frontEnd) {
  /** {@code type} is null for all that ship with Layover. */
  public AppResult.Listed list(@Nullable String type) {
    return new AppResult.Listed(
        (type == null ? Application.SHIPPED : List.of(type))
            .stream().map(name -> AppSummary.of(name, folder)).toList());
  }

  public AppResult.Drafted draft(NewAppRequest request) {
    Path directory = folder.resolve(request.directory()).normalize();
    Path file = directory.resolve(Application.FILE);
    if (Files.exists(file)) {
      throw new RefusedException(file + " is there already. Name another folder.");
    }
    Path description = request.openApi();
    String connection = request.connection();
    if ((description == null) == (connection == null)) {
      throw new RefusedException(
          "Say what to draft it from: --openapi FILE, or --connection NAME in a project.");
    }
    DefinitionDraft draft =
        description != null
            ? OpenApiDraft.of(folder.resolve(description), request.model())
            : exportOf(project(), requireNonNull(connection))
                .draft(String.valueOf(directory.getFileName()), request.model());
    try {
      Files.createDirectories(directory);
      Files.writeString(file, draft.yaml());
    } catch (IOException e) {
      throw DurableFiles.failure(file, e);
    }
    return new AppResult.Drafted(file.toString(), draft.tables(), draft.notes());
  }

  public AppResult.Probed probe(String connection, Confirmation confirmation) {
    Project project = project();
    Endpoint endpoint = endpointOf(project, connection);
    ApiDefinition definition = endpoint.api().definition();
    if (definition == null) {
      throw new RefusedException(
          "\""
              + connection
              + "\" has no definition of a web API's calls to try. For other connections, use a pilot: layover restore --only TABLE --limit 1");
    }
    List<TableDefinition> tables = Probe.tablesOf(definition);
    List<String> kept =
        tables.stream()
            .filter(table -> !table.can(Operation.DELETE) && !table.goesWithParent())
            .map(TableDefinition::name)
            .toList();
    confirmation.present(
        "The probe creates, changes and deletes a record in "
            + RedactedUrls.of(endpoint.url())
            + ", of each of: "
            + tables.stream().map(TableDefinition::name).collect(joining(", "))
            + ".",
        new Counts(),
        "The application may send notifications and use up numbers."
            + (kept.isEmpty()
                ? ""
                : " These cannot be deleted again: " + String.join(", ", kept) + "."));
    confirmation.require("Probe it?");
    try (Destination destination = connectors.destination(endpoint)) {
      return new AppResult.Probed(
          new Probe(definition, destination, new FileStore(project.workFolder().resolve("probe")))
              .run());
    }
  }

  /** {@code show} gets the page that the user must open. */
  public AppResult.SignedIn signIn(String connection, Consumer<URI> show) {
    Endpoint endpoint = endpointOf(project(), connection);
    connectors.of(endpoint).signIn(endpoint, show);
    return new AppResult.SignedIn(connection);
  }

  private Project project() {
    return Workspace.project(folder, connectors, frontEnd);
  }

  private static ProjectExport exportOf(Project project, String connection) {
    return new ProjectExport(project, connectionOf(project, connection));
  }

  private Endpoint endpointOf(Project project, String connection) {
    return project
        .endpoint(connectionOf(project, connection).name())
        .withUser(new UserChannel(frontEnd.progress()::note, frontEnd.stop()));
  }

  private static ConnectionSpec connectionOf(Project project, String name) {
    ConnectionSpec connection = project.connections().get(name);
    if (connection == null) {
      throw new RefusedException(
          "The project has no connection \""
              + name
              + "\". "
              + Messages.suggest(name, project.connections().keySet()));
    }
    return connection;
  }
}
