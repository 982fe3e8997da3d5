package dev.layover.cli.team;

import static java.util.stream.Collectors.joining;

import dev.layover.cli.option.Invocation;
import dev.layover.cli.output.ShellQuoting;
import dev.layover.run.RefusedException;
import dev.layover.spi.app.Call;
import dev.layover.text.Messages;
import dev.layover.web.job.CommandCatalog;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Describes the command line to the console, from the commands' own options. */
final class ConsoleCommands implements CommandCatalog {
  /**
   * These make or remove a project, print a password, need a terminal, or have a screen of their
   * own.
   */
  private static final Set<String> LEFT_OUT =
      Set.of("demo", "init", "app", "db", "sql", "serve", "unpack", "purge", "completion");

  private static final Set<String> SENDING =
      Set.of("restore", "retry", "tweak", "delta", "run", "conflicts", "remove", "undo");

  private static final String DRY_RUN = "--dry-run";
  private static final String VALUES = "--values";
  private static final String YES = "--yes";

  /** The console gives these itself, or never. */
  private static final Set<String> OWN_OPTIONS =
      Set.of("-C", "--json", "--help", DRY_RUN, VALUES, YES);

  private final Invocation parent;
  private @Nullable List<Form> forms;

  ConsoleCommands(Invocation parent) {
    this.parent = parent;
  }

  @Override
  public synchronized List<Form> forms() {
    if (forms == null) {
      forms =
          parent.parserFor("completion").getSubcommands().values().stream()
              .map(CommandLine::getCommandSpec)
              .filter(command -> !LEFT_OUT.contains(command.name()))
              .map(ConsoleCommands::formOf)
              .toList();
    }
    return forms;
  }

  @Override
  public Call parse(List<String> words) {
    if (words.isEmpty() || forms().stream().noneMatch(form -> form.name().equals(words.get(0)))) {
      throw new RefusedException("The console does not start this command. Run it in a terminal.");
    }
    String name = words.get(0);
    CommandLine.ParseResult parsed;
    try {
      parsed = parent.parserFor(name).parseArgs(words.toArray(String[]::new)).subcommand();
    } catch (CommandLine.ParameterException e) {
      throw new RefusedException(e.getMessage() + ". Correct that, and start it again.", e);
    }
    if (OWN_OPTIONS.stream().anyMatch(parsed::hasMatchedOption)) {
      throw new RefusedException(
          "The console tries a command and asks by itself. Leave out: "
              + Messages.list(new TreeSet<>(OWN_OPTIONS)));
    }
    if (parsed.hasMatchedOption("--delete") && !parsed.hasMatchedOption("--at-most")) {
      throw new RefusedException(
          "A delta reads the source again after you have agreed, and may then find more to delete. Say how many records it may delete, with --at-most.");
    }
    Predicate<String> takes = option -> parsed.commandSpec().findOption(option) != null;
    boolean onlyLists =
        Map.of(
                "conflicts",
                List.of("--take", "--as"),
                "duplicates",
                List.of("--merge"),
                "pack",
                List.of("--take-back", "--hand-over"))
            .entrySet()
            .stream()
            .anyMatch(
                each ->
                    each.getKey().equals(name)
                        && each.getValue().stream().noneMatch(parsed::hasMatchedOption));
    boolean asksFirst =
        !onlyLists
            && (SENDING.contains(name)
                || takes.test(DRY_RUN)
                || takes.test(YES)
                || parsed.hasMatchedOption("--load"));
    return new Call(
        words,
        // A backup's dry run would read the whole source once more, only to count it.
        asksFirst && takes.test(DRY_RUN) && !name.equals("backup")
            ? with(words, takes.test(VALUES) ? List.of(DRY_RUN, VALUES + "=20") : List.of(DRY_RUN))
            : List.of(),
        asksFirst && takes.test(YES) ? with(words, List.of(YES)) : words,
        asksFirst,
        name.equals("playbook") || name.equals("delta"),
        name.equals("backup") || name.equals("delta"),
        asksFirst && SENDING.contains(name),
        name.equals("run") ? parsed.matchedPositionalValue(0, "") : null,
        outputOf(name, parsed));
  }

  @Override
  public List<String> javaArguments() {
    return Stream.concat(
            // The command's output goes to a file, and not to this terminal.
            ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> !option.matches("-Dlayover\\.(width|printsToTerminal)=.*")),
            Stream.of("-cp", classPath(), parent.mainClass()))
        .toList();
  }

  @Override
  public String quoted(String word) {
    return ShellQuoting.word(word);
  }

  /** The command starts in the project's folder, which need not be this process's. */
  private static String classPath() {
    return Stream.of(
            StringUtils.split(System.getProperty("java.class.path"), File.pathSeparatorChar))
        .map(entry -> new File(entry).getAbsolutePath())
        .collect(joining(File.pathSeparator));
  }

  /** Options go right after the name, since after a "--" they would be taken for tables. */
  private static List<String> with(List<String> words, List<String> options) {
    List<String> all = new ArrayList<>(words);
    all.addAll(1, options);
    return all;
  }

  private @Nullable Path outputOf(String name, CommandLine.ParseResult parsed) {
    Path named =
        parsed.matchedOptionValue(
            "--output",
            name.equals("report") && !parsed.hasMatchedOption("--ids")
                ? Path.of("report.html")
                : null);
    return named == null ? null : parent.folder().resolve(named);
  }

  private static Form formOf(CommandLine.Model.CommandSpec command) {
    Stream<Input> options =
        command.options().stream()
            .filter(option -> !OWN_OPTIONS.contains(option.longestName()))
            .map(option -> inputOf(option.longestName(), option));
    return new Form(
        command.name(),
        String.join(" ", command.usageMessage().description()),
        Stream.concat(
                command.positionalParameters().stream().map(argument -> inputOf("", argument)),
                options)
            .toList());
  }

  private static Input inputOf(String option, CommandLine.Model.ArgSpec input) {
    List<String> choices = new ArrayList<>();
    Optional.ofNullable(input.completionCandidates())
        .ifPresent(all -> all.forEach(choice -> choices.add(choice.toLowerCase(Locale.ROOT))));
    return new Input(
        option,
        input.arity().max() == 0 ? "" : StringUtils.strip(input.paramLabel(), "\"'"),
        String.join(" ", input.description()),
        input.required(),
        input.isMultiValue(),
        choices);
  }
}
