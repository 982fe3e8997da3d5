package dev.layover.review;

import java.util.List;
import java.util.Map;

/**
 * Where a project reads and writes, for a front end to name before it starts a command.
 *
 * @param version changes with the project's files, its connections and its runs. What was shown
 *     under another version may no longer be what the command does
 * @param edits grows when staged rows are edited, and with a dry run of the playbook
 */
public record WriteTargets(
    List<Target> sources,
    List<Target> destinations,
    List<Procedure> procedures,
    String version,
    long edits,
    boolean hasUnsettledWrites) {
  /** A connection and its address, without credentials. */
  public record Target(String name, String address) {}

  /**
   * A procedure, with the steps of those that it calls.
   *
   * @param variables each with its type and default in words
   * @param sqlConnections the connections on which its steps run SQL
   */
  public record Procedure(
      String name,
      Map<String, String> variables,
      List<String> steps,
      List<Target> sqlConnections) {}
}
