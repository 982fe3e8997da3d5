package dev.layover.connector;

import java.nio.file.Path;

/** Opens the sources and destinations of one kind of system. */
public interface Connector {
  /** How its URLs look, for messages. */
  String urlForm();

  boolean accepts(Endpoint endpoint);

  /**
   * The same endpoint with no secret in its URL, and any path in it as the project would write it.
   */
  Endpoint portable(Endpoint endpoint, Path projectFolder);

  /** Connects, or throws a {@code RefusedException} that says what to put right. */
  Source source(Endpoint endpoint);

  /** Connects, or throws a {@code RefusedException} that says what to put right. */
  Destination destination(Endpoint endpoint);
}
