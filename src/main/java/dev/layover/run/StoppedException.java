package dev.layover.run;

/** The work stopped early and running the command again resumes it: exit status 3. */
public final class StoppedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private String resume = "Run the same command again to resume.";

  public StoppedException(String message) {
    super(message);
  }

  public StoppedException(String message, Throwable cause) {
    super(message, cause);
  }

  /** For work that another command than its own resumes. */
  public StoppedException resumedBy(String command) {
    resume = "Put that right, then go on with: " + command;
    return this;
  }

  /** How to go on, as a sentence. */
  public String resume() {
    return resume;
  }
}
