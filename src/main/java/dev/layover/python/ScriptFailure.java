package dev.layover.python;

/**
 * Thrown when Python raises an exception, exits or times out. The message is the end of a sentence
 * about what was running.
 */
public final class ScriptFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  ScriptFailure(String message) {
    super(message);
  }
}
