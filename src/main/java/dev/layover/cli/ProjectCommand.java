package dev.layover.cli;

import dev.layover.backup.Backup;
import dev.layover.postgres.Sql;
import dev.layover.procedure.Standing;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.project.Variables;
import dev.layover.restore.Migration;
import dev.layover.run.RefusedException;
import dev.layover.staging.PlaybookState;
import dev.layover.staging.Staging;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import picocli.CommandLine;

/** A command that works on staging. */
abstract class ProjectCommand extends Subcommand {
  @CommandLine.Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  CommandLine.Model.CommandSpec spec;

  abstract int run(Project project, Staging staging);

  /** The tables that the command line names; empty for all. */
  List<String> tables() {
    return List.of();
  }

  @Override
  public final Integer call() {
    Project project = layover.project();
    project.select(tables());
    try (Staging staging = Staging.open(project, console().progress)) {
      return run(project, staging);
    }
  }

  final List<String> selected(Project project) {
    return project.select(tables()).stream().map(TableSpec::name).toList();
  }

  final Backup backup(Project project, Staging staging) {
    return new Backup(project, console().connectors, staging, console().progress, console().stop);
  }

  /**
   * Staging of format 1 does not say which playbook shaped its rows, so it is replayed once, as
   * every backup does.
   */
  final void recordPlaybook(Project project, Staging staging) {
    if (PlaybookState.isUnrecorded(staging.sql())) {
      console()
          .progress
          .note("Replaying the playbook, as staging has no record of which files last ran.");
      staging.sql().inTransaction(backup(project, staging)::replay);
    }
  }

  /** What its filters and fields read. */
  Variables variables(Project project, Sql sql) {
    return standing(project, sql, Map.of()).forChecking();
  }

  final Standing standing(Project project, Sql sql, Map<String, String> given) {
    return new Standing(sql, project, given, console().progress::note);
  }

  /** Does work while no other command can write to the project. */
  final int writing(Project project, Staging staging, ToIntFunction<Migration> work) {
    console().startWriting();
    try (Migration migration =
        spec.commandLine().getParseResult().matchedOptionValue("--dry-run", false)
            ? Migration.forDryRun(
                project, console().connectors, staging, console().progress, console().stop)
            : Migration.open(
                project, console().connectors, staging, console().progress, console().stop)) {
      migration.scope().use(variables(project, staging.sql()));
      return work.applyAsInt(migration);
    }
  }

  /** Does work that writes nothing to a destination, beside any other command. */
  final <T> T reading(Project project, Staging staging, Given given, Function<Migration, T> work) {
    try (Migration migration =
        Migration.forReading(
            project, console().connectors, staging, console().progress, console().stop)) {
      migration.scope().use(standing(project, staging.sql(), given.variables).forSending());
      return work.apply(migration);
    }
  }

  /**
   * The command as {@code layover runs} shows it. A condition may hold a client's data, and is left
   * out.
   */
  final String described() {
    StringJoiner words = new StringJoiner(" ").add(spec.name());
    tables().forEach(words::add);
    spec.commandLine().getParseResult().matchedOptions().stream()
        .filter(
            option ->
                Set.of("--batch", "--all-batches", "--delete", "--take", "--resend")
                    .contains(option.longestName()))
        .forEach(
            option ->
                words.add(
                    option.longestName()
                        + (option.arity().max() == 0
                            ? ""
                            : " " + option.originalStringValues().get(0))));
    return words
        + (spec.commandLine().getParseResult().hasMatchedOption("--only") ? " (pilot)" : "");
  }

  /** Goes on if the user has agreed, with {@code --yes} or at a prompt. */
  final void confirm(boolean yes, String question) {
    if (yes) {
      return;
    }
    if (console().isTerminal) {
      console().out.flush();
      console().err.print(question + " [y/N] ");
      console().err.flush();
      if (console().readLine().matches("(?i)\\s*y(es)?\\s*")) {
        return;
      }
    }
    throw new RefusedException(
        "This needs your agreement. To go ahead, run the command again with --yes.");
  }
}
