package dev.layover.script;

/**
 * Python raised, died or ran out of time. The message is the end of a sentence about what it was
 * running.
 */
public final class ScriptFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  ScriptFailure(String message) {
    super(message);
  }
}
