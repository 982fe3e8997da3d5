package dev.layover.run;

import static java.util.Objects.requireNonNullElse;

import java.net.InetAddress;
import java.net.UnknownHostException;

/** Who is running Layover, and where. */
public final class Operator {
  private Operator() {}

  /** Returns {@code user@host}. The environment's {@code LAYOVER_USER} overrides the login name. */
  public static String current() {
    return requireNonNullElse(System.getenv("LAYOVER_USER"), System.getProperty("user.name"))
        + "@"
        + host();
  }

  private static String host() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "unknown";
    }
  }
}
