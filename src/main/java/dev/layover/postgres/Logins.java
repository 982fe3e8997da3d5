package dev.layover.postgres;

import java.util.Optional;

/** What any driver's failure to connect may mean. */
public final class Logins {
  private Logins() {}

  /** The cause and the next step, if the server was never reached. */
  public static Optional<String> unreachable(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof java.net.UnknownHostException) {
        return Optional.of("there is no such host.\nCheck the host name in the URL.");
      }
      if (cause instanceof java.net.ConnectException) {
        return Optional.of(
            "nothing answers there.\nCheck the host and port, and that the server is running.");
      }
    }
    return Optional.empty();
  }
}
