package dev.layover.web.job;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the console knows of the command line. */
public interface CommandCatalog {
  /**
   * One option or argument of a command.
   *
   * @param option such as {@code --batch}; empty for an argument
   * @param label what its value is; empty for an option that takes none
   * @param choices its only values, or empty
   */
  record Input(
      String option,
      String label,
      String description,
      boolean isRequired,
      boolean takesMany,
      List<String> choices) {}

  /** A command that the console can start. */
  record Form(String name, String description, List<Input> inputs) {}

  /**
   * A command that has been checked.
   *
   * @param words as the user gave them
   * @param trial the words that show what it would do; empty if it cannot
   * @param agreed the words that do it without asking again
   * @param asksFirst whether the user has to agree to it
   * @param procedure the one that it runs, or null
   * @param output the file that it writes for the user, or null
   */
  record Call(
      List<String> words,
      List<String> trial,
      List<String> agreed,
      boolean asksFirst,
      boolean replaysPlaybook,
      boolean readsSource,
      boolean writesToDestination,
      @Nullable String procedure,
      @Nullable Path output) {}

  List<Form> forms();

  /**
   * Checks the words after {@code layover}, and refuses a command that the console does not start.
   */
  Call parse(List<String> words);

  /** Returns the arguments with which {@code java} starts Layover, as it started this process. */
  List<String> javaArguments();

  /** Spells a word for the user's shell. */
  String quoted(String word);
}
