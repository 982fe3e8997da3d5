package dev.layover.run;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The work stopped early, and can go on once the cause is gone: exit status 3. Unless it has advice
 * of its own, or a cause that is known to pass, the user is told to put right what the message
 * names.
 */
public final class StoppedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private @Nullable String advice;

  public StoppedException(String message) {
    super(message);
  }

  public StoppedException(String message, Throwable cause) {
    super(message, cause);
  }

  /** For work that another command than its own resumes. */
  public StoppedException resumedBy(String command) {
    return advising("Put that right, then go on with: " + command);
  }

  /** Gives it a sentence on how to go on. */
  public StoppedException advising(String sentence) {
    advice = sentence;
    return this;
  }

  public Optional<String> advice() {
    return Optional.ofNullable(advice);
  }
}
