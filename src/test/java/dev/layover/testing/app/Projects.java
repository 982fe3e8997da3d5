package dev.layover.testing.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.layover.testing.Ran;
import dev.layover.testing.Scratch;
import dev.layover.testing.TestProject;
import dev.layover.testing.api.Simulator;
import org.apache.commons.lang3.ArrayUtils;

/** Makes projects as the guide to applications says: two connections, and then {@code init}. */
public final class Projects {
  /** Keeps the wait for a lost create short. */
  public static final String SETTLE_TIME = "settle_time: 1s";

  private Projects() {}

  /** {@code destination} may be null. */
  public static TestProject connected(String source, String destination) {
    return new TestProject(Scratch.folder())
        .write(
            "layover.yml",
            "connections:\n  old: "
                + source
                + "\n"
                + (destination == null ? "" : "  new: " + destination + "\n"))
        .withSharedStaging();
  }

  public static Ran init(TestProject project, String... more) {
    return project.ok(
        ArrayUtils.addAll(new String[] {"init", "--source", "old", "--destination", "new"}, more));
  }

  /** Runs the project that init writes, as it is, and verifies every field. */
  public static TestProject migrate(Simulator from, RealApplication to) {
    TestProject project = connected(from.connection(""), to.connection(""));
    init(project);
    project.backedUp().ok("check");
    project.ok("restore");
    Ran verified = project.ok("verify");
    assertThat(verified.out() + verified.err()).doesNotContain("Not compared");
    return project;
  }
}
