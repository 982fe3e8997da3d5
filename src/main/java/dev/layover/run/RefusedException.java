package dev.layover.run;

/** The call or the project is wrong and nothing was written: exit status 2. */
public final class RefusedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The message names the cause and the next step, and holds no secret. */
  public RefusedException(String message) {
    super(message);
  }

  public RefusedException(String message, Throwable cause) {
    super(message, cause);
  }
}
