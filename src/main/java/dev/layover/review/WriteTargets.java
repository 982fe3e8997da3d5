package dev.layover.review;

import java.util.List;
import java.util.Map;
/**
 * Where a project writes, for a front end to name before it starts a command.
 *
 * @param version changes with the project's files, its connections, its runs and any edit by hand. What was shown under
 *     another version may no longer be what the command does
 */
public record WriteTargets(List<Target> destinations, List<Procedure> procedures, String version) {
  /** A connection and its address, without credentials. */
  public record Target(String name, String address) {}

  /**
   * A procedure, with the steps of those that it calls.
   *
   * @param variables each with its type and default in words
   * @param sqlConnections the connections on which its steps run SQL
   */
  public record Procedure(String name, Map<String, String> variables, List<String> steps, List<Target> sqlConnections) {}
}
