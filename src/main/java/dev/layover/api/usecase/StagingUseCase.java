package dev.layover.api.usecase;

import dev.layover.api.callback.FrontEnd;
import dev.layover.api.result.StagingResult;
import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.run.RefusedException;
import dev.layover.spi.Connectors;
import dev.layover.sql.Sql;
import dev.layover.staging.Staging;
import dev.layover.staging.WriteLock;
import dev.layover.staging.embedded.EmbeddedServer;
import dev.layover.staging.ledger.HandoverStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Looks after the staging server of the project in a folder. */
public record StagingUseCase(Path folder, Connectors connectors, FrontEnd frontEnd) {
  public StagingResult.Url url() {
    try (Workspace workspace = Workspace.open(folder, List.of(), connectors, frontEnd)) {
      new HandoverStore(workspace.sql())
          .find()
          .ifPresent(
              handover -> workspace.note(handover + " An edit here does not reach that pack."));
      return new StagingResult.Url(workspace.staging().url());
    }
  }

  public boolean isStopped() {
    return Staging.isStopped(ProjectFile.read(folder));
  }

  public StagingResult.Adopted adopt() {
    Staging.adopt(Workspace.readProject(folder, frontEnd), frontEnd.progress());
    return new StagingResult.Adopted(true);
  }

  /**
   * The project is read only if no server was stopped, so that one can be stopped while layover.yml
   * is broken.
   */
  public StagingResult.Stopped stop() {
    Path work = folder.resolve(Project.WORK_FOLDER);
    EmbeddedServer server = new EmbeddedServer(work);
    boolean stopped = Files.isDirectory(work) && server.isRunning() && stopIfIdle(server);
    return new StagingResult.Stopped(
        stopped, !stopped && Workspace.readProject(folder, frontEnd).staging() != null);
  }

  private boolean stopIfIdle(EmbeddedServer server) {
    try (Sql sql = new Sql(server.start(frontEnd.progress()::note).connect())) {
      if (sql.exists("select where " + WriteLock.HELD)) {
        throw new RefusedException(
            "A Layover command is writing to this project. Wait for it, or stop it with Ctrl-C, and then stop staging.");
      }
    }
    return server.stop();
  }
}
