package dev.layover.cli;

import picocli.CommandLine.Option;

/** The options of every command that writes. */
final class Writes {
  @Option(names = "--dry-run", description = "Show what would be done, and change nothing.")
  boolean dryRun;
}
