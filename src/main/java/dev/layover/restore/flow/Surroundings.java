package dev.layover.restore.flow;

import dev.layover.connector.Session;
import dev.layover.project.Project;
import dev.layover.script.Scope;
import dev.layover.staging.Staging;
import java.util.function.Function;

/** What the rows' programs need of the command that runs them. */
public record Surroundings(Project project, Staging staging, Scope scope, Asker destinations) {

  /** Reaches the destinations. */
  public interface Asker {
    /** Does work on a session, through any short outage, and rolls back what it did not commit. */
    <T> T ask(String destination, Function<Session, T> work);
  }

  /** A preview has no run, and creates nothing. */
  boolean isPreview() {
    return scope.run().isEmpty();
  }
}
