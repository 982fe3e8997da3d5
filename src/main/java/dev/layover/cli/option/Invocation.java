package dev.layover.cli.option;

import dev.layover.api.Layover;
import dev.layover.cli.terminal.Console;
import java.nio.file.Path;
import picocli.CommandLine;

/**
 * What a command knows of the command line that called it: the options before its name, and the
 * process's streams.
 */
public interface Invocation {
  Console console();

  /** Whether {@code --json} was given. */
  boolean json();

  /** The project's folder as the user typed it, for messages. */
  Path directory();

  /** A path from the command line, in full. */
  Path path(Path given);

  /** The project's folder, in full. */
  default Path folder() {
    return path(directory());
  }

  Layover layover(Path folder);

  /**
   * Returns a new parser that has the named command in full. For {@code completion} it has them
   * all.
   */
  CommandLine parserFor(String command);

  /** The class that starts Layover as a process. */
  String mainClass();

  /** Runs another command as if it were typed in a folder, and returns its exit status. */
  int runIn(Path folder, String... arguments);
}
