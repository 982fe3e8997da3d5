package dev.layover.history;

import dev.layover.cli.Main;
import dev.layover.testing.CrashingMain;
import dev.layover.testing.Database;
import dev.layover.testing.Ran;
import dev.layover.testing.TestProject;
import dev.layover.testing.TestServer;
import dev.layover.testing.Watched;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Ends a command early, just before or just after one of its commits to the destination. */
record Stop(Kind kind, boolean after, int commit) {
  enum Kind {
    CTRL_C,
    /** The command is cut off from staging and the destination, and cannot tidy up. */
    KILL,
    /** The command runs in a process of its own, which halts. */
    HALT
  }

  /** What a killed command gets from the destination. */
  private static final class Killed extends Error {
    private static final long serialVersionUID = 1;
  }

  static Stop random(Dice dice) {
    Kind kind = dice.oneIn(25) ? Kind.HALT : dice.oneIn(3) ? Kind.CTRL_C : Kind.KILL;
    return new Stop(kind, dice.oneIn(2), 1 + dice.below(1 + dice.below(5)));
  }

  /** A command that has fewer commits runs to its end. */
  Ran run(World world, String... arguments) {
    TestProject project = world.project;
    try {
      return switch (kind) {
        case CTRL_C ->
            project.through(Watched.at(after, "commit", commit, project::interrupt)).run(arguments);
        case KILL -> kill(world, arguments);
        case HALT ->
            project
                .spawn(
                    List.of("-Dcrash=" + (after ? "after" : "before") + ":commit:" + commit),
                    arguments)
                .finish();
      };
    } finally {
      project.through(Main.standardConnectors());
    }
  }

  private Ran kill(World world, String... arguments) {
    String staging = world.staging.texts("select current_database()").get(0);
    String ours = world.staging.texts("select pg_backend_pid()").get(0);
    Database server = Database.at(TestServer.url("postgres"));
    AtomicInteger commits = new AtomicInteger();
    AtomicBoolean dead = new AtomicBoolean();
    Watched.Watcher watcher =
        (method, values, call) -> {
          if (dead.get() && !method.equals("close")) {
            throw new Killed();
          }
          boolean now = method.equals("commit") && commits.incrementAndGet() == commit;
          Object result = now && !after ? null : call.get();
          if (!now) {
            return result;
          }
          dead.set(true);
          server.run(
              "alter database "
                  + staging
                  + " allow_connections false;"
                  + " select pg_terminate_backend(pid) from pg_stat_activity where datname = '"
                  + staging
                  + "' and pid <> "
                  + ours);
          throw new Killed();
        };
    Ran killed = new Ran(CrashingMain.KILLED, "", "");
    try {
      Ran ran = world.project.through(Watched.connectors(watcher)).run(arguments);
      return dead.get() ? killed : ran;
    } catch (Killed expected) {
      return killed;
    } finally {
      if (dead.get()) {
        server.run("alter database " + staging + " allow_connections true");
      }
    }
  }

  @Override
  public String toString() {
    return kind + (after ? " after" : " before") + " commit " + commit;
  }
}
