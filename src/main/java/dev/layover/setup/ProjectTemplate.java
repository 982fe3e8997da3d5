package dev.layover.setup;

import dev.layover.run.RefusedException;
import dev.layover.text.Messages;
import dev.layover.text.Resources;
import java.util.List;

/** A project that ships ready to run, with a small invented source and destination. */
public record ProjectTemplate(String name) {
  private static final List<String> NAMES = List.of("practice", "incidents");

  public ProjectTemplate {
    if (!NAMES.contains(name)) {
      throw new RefusedException(
          "There is no template \"" + name + "\". " + Messages.suggest(name, NAMES));
    }
  }

  /**
   * Returns the part of {@code layover.yml} that follows the connections. An application's
   * definition takes the place of the fields that fill the sample destination.
   */
  String yaml(boolean forApplication) {
    String yaml = Resources.read("templates/" + name + "/project.yml");
    if (forApplication && !name.equals("practice")) {
      throw new RefusedException(
          "The template "
              + name
              + " is for a database as destination. For an application, leave --template out.");
    }
    return forApplication ? yaml.replaceAll("(?m)^ +fields:.*\n", "") : yaml;
  }

  /** Returns the SQLite script that creates the sample source or destination. */
  public String sample(String side) {
    return Resources.read("templates/" + name + "/" + side + ".sql");
  }
}
