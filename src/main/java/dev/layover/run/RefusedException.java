package dev.layover.run;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Thrown when the command line or the project is wrong and nothing was written. The exit status is
 * 2.
 */
public final class RefusedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private @Nullable String outcome;
  private transient List<RefusedException> parts = List.of();

  /**
   * Creates a refusal. The message must name the cause and the next step, and contain no secret.
   */
  public RefusedException(String message) {
    super(message);
  }

  public RefusedException(String message, Throwable cause) {
    super(message, cause);
  }

  RefusedException(String message, List<RefusedException> parts) {
    super(message);
    this.parts = parts;
  }

  /** Returns the refusals that {@link Problems} has joined into this one, or else this one. */
  List<RefusedException> parts() {
    return parts.isEmpty() ? List.of(this) : parts;
  }

  /** Returns the refusal of a command that needs staged rows before there are any. */
  public static RefusedException nothingStaged() {
    return new RefusedException("Nothing is staged yet. Run: layover backup");
  }

  /**
   * Sets a sentence about what the command had already changed, which is shown in place of "Nothing
   * was written."
   */
  public RefusedException withOutcome(String sentence) {
    outcome = sentence;
    return this;
  }

  public Optional<String> outcome() {
    return Optional.ofNullable(outcome);
  }

  /**
   * Returns whether the message names a next step. By convention the cause is its first line, and
   * the next step follows.
   */
  public boolean hasAdvice() {
    return String.valueOf(getMessage()).lines().count() > 1;
  }
}
