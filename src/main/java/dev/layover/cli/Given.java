package dev.layover.cli;

import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** The option of every command whose filters and fields may use a procedure's variables. */
final class Given {
  @Option(
      names = "--var",
      paramLabel = "NAME=VALUE",
      description = "A value for a procedure's variable.")
  Map<String, String> variables = new LinkedHashMap<>();
}
