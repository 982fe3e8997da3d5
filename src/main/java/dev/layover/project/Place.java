package dev.layover.project;

import dev.layover.run.RefusedException;

/** A line of {@code layover.yml}, to point at in a message. */
public record Place(int line) {
  public RefusedException refuse(String message) {
    return new RefusedException(this + ": " + message);
  }

  @Override
  public String toString() {
    return ProjectFile.NAME + ":" + line;
  }
}
