package dev.layover.cli;

import dev.layover.postgres.Sql;
import dev.layover.project.Project;
import dev.layover.run.RefusedException;
import dev.layover.staging.Staging;
import dev.layover.staging.WriteLock;
import dev.layover.staging.embedded.EmbeddedServer;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "db",
    description =
        "Print staging's URL (db url), stop its server (db stop), or take it over (db adopt).")
final class DbCommand extends Subcommand {
  enum Action {
    URL,
    STOP,
    ADOPT
  }

  @Parameters(
      paramLabel = "url|stop|adopt",
      description =
          "url starts staging if need be, and prints a URL for psql or any SQL client, password included. adopt makes this project the owner of a staging database that was refused as another's.")
  Action action = Action.URL;

  @Override
  public Integer call() {
    if (action == Action.URL) {
      try (Staging staging = Staging.open(layover.project(), console().progress)) {
        report(object("url", staging.url()), out -> out.println(staging.url()));
      }
      return Exit.DONE;
    }
    if (action == Action.ADOPT) {
      Staging.adopt(layover.readProject(), console().progress);
      report(
          object("adopted", true),
          out -> out.println("Staging now belongs to this project. No staged row was changed."));
      return Exit.DONE;
    }
    // A server must be stoppable even while layover.yml is broken.
    Path work = layover.folder().resolve(Project.WORK_FOLDER);
    EmbeddedServer server = new EmbeddedServer(work);
    boolean stopped = Files.isDirectory(work) && server.isRunning() && stop(server);
    String otherwise =
        stopped || layover.readProject().staging() == null
            ? "Staging is not running."
            : "Staging is a server of your own, which Layover does not stop.";
    report(
        object("stopped", stopped),
        out ->
            out.println(
                stopped
                    ? "Stopped staging. The next command that needs it starts it again."
                    : otherwise));
    return Exit.DONE;
  }

  private boolean stop(EmbeddedServer server) {
    try (Sql sql = new Sql(server.start(console().progress::note).connect())) {
      if (sql.exists("select where " + WriteLock.HELD)) {
        throw new RefusedException(
            "A Layover command is writing to this project. Wait for it, or stop it with Ctrl-C, and then stop staging.");
      }
    }
    return server.stop();
  }
}
