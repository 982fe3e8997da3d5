package dev.layover.cli;

import static java.util.Objects.requireNonNullElse;

import dev.layover.api.Layover;
import dev.layover.api.StopMessage;
import dev.layover.api.callback.FrontEnd;
import dev.layover.cli.command.AcceptCommand;
import dev.layover.cli.command.AppCommand;
import dev.layover.cli.command.BackupCommand;
import dev.layover.cli.command.CheckCommand;
import dev.layover.cli.command.CompletionCommand;
import dev.layover.cli.command.ConflictsCommand;
import dev.layover.cli.command.DbCommand;
import dev.layover.cli.command.DeltaCommand;
import dev.layover.cli.command.DemoCommand;
import dev.layover.cli.command.ErrorsCommand;
import dev.layover.cli.command.InitCommand;
import dev.layover.cli.command.PlaybookCommand;
import dev.layover.cli.command.PreviewCommand;
import dev.layover.cli.command.RemoveCommand;
import dev.layover.cli.command.ReportCommand;
import dev.layover.cli.command.ResetCommand;
import dev.layover.cli.command.RestoreCommand;
import dev.layover.cli.command.RetryCommand;
import dev.layover.cli.command.RunCommand;
import dev.layover.cli.command.RunsCommand;
import dev.layover.cli.command.SqlCommand;
import dev.layover.cli.command.StatusCommand;
import dev.layover.cli.command.TraceCommand;
import dev.layover.cli.command.TweakCommand;
import dev.layover.cli.command.UndoCommand;
import dev.layover.cli.command.VerifyCommand;
import dev.layover.cli.option.Invocation;
import dev.layover.cli.option.Subcommand;
import dev.layover.cli.prepare.DuplicatesCommand;
import dev.layover.cli.prepare.ExcludeCommand;
import dev.layover.cli.prepare.ProfileCommand;
import dev.layover.cli.prepare.SheetCommand;
import dev.layover.cli.prepare.SuggestCommand;
import dev.layover.cli.team.PackCommand;
import dev.layover.cli.team.PurgeCommand;
import dev.layover.cli.team.SchedulesCommand;
import dev.layover.cli.team.ServeCommand;
import dev.layover.cli.team.UnpackCommand;
import dev.layover.cli.terminal.Console;
import dev.layover.cli.terminal.ExitStatus;
import dev.layover.cli.terminal.LogFile;
import dev.layover.project.Project;
import dev.layover.run.Progress;
import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.text.Messages;
import dev.layover.text.SecretMask;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * The root of the command line. It lists the commands, runs the one that was typed, and turns each
 * kind of failure into a message and an exit status.
 */
@Command(
    name = "layover",
    description = "Moves data between business systems by way of a SQL database that you own.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "",
      "New here? Try: layover demo",
      "Exit status: 0 done; 1 done, but some rows need attention; 2 wrong call or",
      "project, and nothing written; 3 stopped early, and can be resumed."
    })
public final class LayoverCommand implements Invocation {
  private static final List<Class<? extends Subcommand>> COMMANDS =
      List.of(
          DemoCommand.class,
          InitCommand.class,
          AppCommand.class,
          BackupCommand.class,
          ProfileCommand.class,
          SuggestCommand.class,
          SheetCommand.class,
          DuplicatesCommand.class,
          ExcludeCommand.class,
          SqlCommand.class,
          PlaybookCommand.class,
          DbCommand.class,
          CheckCommand.class,
          PreviewCommand.class,
          RestoreCommand.class,
          RetryCommand.class,
          TweakCommand.class,
          DeltaCommand.class,
          RunCommand.class,
          UndoCommand.class,
          RemoveCommand.class,
          ResetCommand.class,
          ConflictsCommand.class,
          StatusCommand.class,
          ErrorsCommand.class,
          RunsCommand.class,
          TraceCommand.class,
          VerifyCommand.class,
          AcceptCommand.class,
          ReportCommand.class,
          ServeCommand.class,
          SchedulesCommand.class,
          PackCommand.class,
          UnpackCommand.class,
          PurgeCommand.class,
          CompletionCommand.class);

  private static final Logger LOG = LoggerFactory.getLogger(LayoverCommand.class);

  @Option(
      names = "-C",
      paramLabel = "DIR",
      scope = CommandLine.ScopeType.INHERIT,
      description = "The project's folder. Default: this one.")
  Path directory = Path.of("");

  @Option(
      names = "--json",
      scope = CommandLine.ScopeType.INHERIT,
      description = "Print the result as JSON.")
  boolean json;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private final Console console;
  private @Nullable Path log;

  private final Path workingFolder;

  private LayoverCommand(Console console, Path workingFolder) {
    this.console = console;
    this.workingFolder = workingFolder;
  }

  /** Runs one command, as if typed in the given folder, and returns its exit status. */
  public static int run(Console console, Path workingFolder, String... arguments) {
    LogFile.silence();
    SecretMask.NONE.install();
    LayoverCommand root = new LayoverCommand(console, workingFolder);
    CommandLine line = root.parser(arguments).setOut(console.out()).setErr(console.err());
    line.getCommandSpec()
        .version(
            "layover "
                + requireNonNullElse(
                    LayoverCommand.class.getPackage().getImplementationVersion(), "(unpackaged)"));
    line.setParameterExceptionHandler((wrong, given) -> root.explain(wrong));
    line.setExecutionExceptionHandler((failure, command, parsed) -> root.explain(failure, command));
    try {
      int status =
          line.execute(
              Arrays.stream(arguments)
                  .map(
                      word ->
                          word.startsWith("--") && word.matches("(?s)--(\\s|[^=]*\n).*")
                              ? " " + word
                              : word)
                  .toArray(String[]::new));
      return root.afterOutput(status);
    } catch (OutOfMemoryError | StackOverflowError e) {
      return root.stopped(e);
    } finally {
      console.out().flush();
    }
  }

  private CommandLine parser(String... arguments) {
    CommandLine line = new CommandLine(this);
    commandsFor(arguments).forEach(line::addSubcommand);
    // A query may start with @ or with a -- comment.
    return line.setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true);
  }

  /**
   * Returns the commands to register. Reading every command's options would take a third of the
   * start-up time, so only the command that was typed is registered in full.
   */
  private static List<?> commandsFor(String[] arguments) {
    int at = 0;
    while (at < arguments.length && arguments[at].matches("-C.*|--json.*")) {
      at += arguments[at].equals("-C") ? 2 : 1;
    }
    String first = at < arguments.length ? arguments[at] : "--help";
    if (at + 1 >= arguments.length && first.matches("-h|--help|--version")) {
      return COMMANDS.stream().map(LayoverCommand::brief).toList();
    }
    List<?> called =
        COMMANDS.stream()
            .filter(
                command ->
                    command != CompletionCommand.class
                        && command.getAnnotation(Command.class).name().equals(first))
            .toList();
    return called.isEmpty() ? COMMANDS : called;
  }

  private static CommandLine.Model.CommandSpec brief(Class<?> command) {
    Command about = command.getAnnotation(Command.class);
    CommandLine.Model.CommandSpec brief = CommandLine.Model.CommandSpec.create().name(about.name());
    brief.usageMessage().description(about.description());
    return brief;
  }

  @Override
  public Console console() {
    return console;
  }

  @Override
  public boolean json() {
    return json;
  }

  @Override
  public Path directory() {
    return directory;
  }

  @Override
  public CommandLine parserFor(String command) {
    return new LayoverCommand(console, workingFolder).parser(command);
  }

  @Override
  public String mainClass() {
    return Main.class.getName();
  }

  @Override
  public int runIn(Path folder, String... arguments) {
    return run(console, folder, arguments);
  }

  @Override
  public Path path(Path given) {
    return workingFolder.resolve(given).toAbsolutePath().normalize();
  }

  @Override
  public Layover layover(Path folder) {
    return new Layover(
        folder,
        console.connectors(),
        new FrontEnd() {
          @Override
          public Progress progress() {
            return console.progress();
          }

          @Override
          public StopSignal stop() {
            return console.stop();
          }

          @Override
          public void projectRead(Project project) {
            log = LogFile.into(project).orElse(null);
          }

          @Override
          public void writingStarts() {
            console.startWriting();
          }
        });
  }

  private int explain(CommandLine.ParameterException wrong) {
    CommandLine command = wrong.getCommandLine();
    String advice = "";
    if (wrong instanceof CommandLine.UnmatchedArgumentException unmatched
        && !unmatched.getUnmatched().isEmpty()
        && !unmatched.getUnmatched().get(0).contains(":")) {
      String word = unmatched.getUnmatched().get(0);
      Set<String> valid =
          word.startsWith("-")
              ? command.getCommandSpec().optionsMap().keySet()
              : command.getSubcommands().keySet();
      advice = valid.isEmpty() ? "" : " " + Messages.suggest(word, valid);
    }
    String message =
        String.valueOf(wrong.getMessage())
            .replaceFirst(
                "Unmatched arguments? (at|from) index \\d+",
                command.getSubcommands().isEmpty() ? "Too many arguments" : "Unknown command");
    return fail(
        wrong,
        ExitStatus.REFUSED,
        message + "." + advice + "\nSee: " + command.getCommandSpec().qualifiedName() + " --help");
  }

  private int explain(Exception failure, CommandLine command) {
    if (failure instanceof RefusedException refusal) {
      boolean writes =
          command.getCommandSpec().findOption("--dry-run") != null
              || command.getCommand() instanceof InitCommand;
      String outcome =
          refusal
              .outcome()
              .map(sentence -> "\n" + sentence)
              .orElse(writes ? "\nNothing was written." : "");
      return fail(failure, ExitStatus.REFUSED, failure.getMessage() + outcome);
    }
    return stopped(failure);
  }

  private int stopped(Throwable failure) {
    return fail(
        failure,
        ExitStatus.STOPPED,
        new StopMessage(failure, console.stop().isRaised(), log).text());
  }

  /**
   * Returns the final exit status. A command whose result did not reach standard output has not
   * succeeded.
   */
  private int afterOutput(int status) {
    Optional<IOException> lost = console.outputFailure();
    if (lost.isEmpty() || status > ExitStatus.ROWS_IN_TROUBLE) {
      return status;
    }
    return fail(
        lost.get(),
        ExitStatus.STOPPED,
        "Cannot write the result to standard output: "
            + lost.get().getMessage()
            + ".\nThe command has run, and whatever it changed stays changed. Only what it printed is lost: free some space, or send it elsewhere.");
  }

  private int fail(Throwable failure, int status, String message) {
    LOG.error("Exit status {}", status, failure);
    console
        .progress()
        .note("error: " + Messages.withoutPasswords(message).replace("\n", "\n       "));
    return status;
  }
}
