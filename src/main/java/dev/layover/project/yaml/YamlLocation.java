package dev.layover.project.yaml;

import dev.layover.run.RefusedException;

/** A line of {@code layover.yml} or of an application's definition, to point at in a message. */
public record YamlLocation(String file, int line) {
  public static final String FILE = "layover.yml";

  public YamlLocation(int line) {
    this(FILE, line);
  }

  public RefusedException refuse(String message) {
    return new RefusedException(this + ": " + message);
  }

  @Override
  public String toString() {
    return file + ":" + line;
  }
}
