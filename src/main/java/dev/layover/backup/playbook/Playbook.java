package dev.layover.backup.playbook;

import dev.layover.mapping.zone.StatementZones;
import dev.layover.project.Project;
import dev.layover.project.answer.RowAnswers;
import dev.layover.project.yaml.TextFiles;
import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.sql.DatabaseErrors;
import dev.layover.sql.Sql;
import dev.layover.sql.SqlFailure;
import dev.layover.sql.SqlScript;
import dev.layover.staging.ledger.PlaybookState;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * The statements of {@code playbook/*.sql}, in the order of the files' names.
 *
 * @param files the checksum of each file, by its path
 * @param answers the client's answers, which follow the statements
 */
public record Playbook(List<Step> steps, Map<String, String> files, RowAnswers answers) {
  public static final String FOLDER = PlaybookState.FOLDER;

  public static final Playbook NONE = new Playbook(List.of(), Map.of(), RowAnswers.NONE);

  private static final Pattern CALL = Pattern.compile("(?U)\\b(\\w++)\"?\\s*(\\(|/\\*|--)");

  /** One statement, and the file that it is in. */
  public record Step(String file, SqlScript.Part part) {}

  /**
   * The result of one statement. {@code rows} is -1 for a kind of statement that changes no rows.
   */
  public record Executed(String file, int line, String statement, long rows) {}

  public static Playbook read(Project project) {

    List<Step> steps = new ArrayList<>();
    // The checksums are taken first, so that a file saved during the replay counts as changed
    // afterwards.
    Map<String, String> files = PlaybookState.fileChecksums(project);
    for (String file : PlaybookState.scriptsAmong(files)) {
      for (SqlScript.Part part : SqlScript.split(TextFiles.read(project.folder().resolve(file)))) {
        if (!part.controlsTransaction()) {
          steps.add(new Step(file, part));
        } else if (!part.text().matches("(?is)(begin|start|commit|end)\\b.*")) {
          throw new RefusedException(
              file
                  + ":"
                  + part.line()
                  + ": the playbook runs in one transaction, which a statement may not end. Remove this one.");
        }
      }
    }
    return new Playbook(steps, files, RowAnswers.read(project));
  }

  public boolean isEmpty() {
    return steps.isEmpty() && answers.all().isEmpty();
  }

  /**
   * Returns the words that a bracket or a comment follows, in lower case. Every called function is
   * among them.
   */
  List<String> calledNames() {
    return steps.stream()
        .flatMap(step -> CALL.matcher(step.part().text()).results())
        .map(call -> call.group(1).toLowerCase(Locale.ROOT))
        .distinct()
        .toList();
  }

  boolean mentions(String name) {
    return matches("\\b" + Pattern.quote(name) + "\\b");
  }

  boolean creates(String name) {
    return matches(
        "\\b(create\\s+([a-z]+\\s+){0,3}(table|view|function|procedure)(\\s+if\\s+not\\s+exists)?)\\s+(\"?stage\"?\\.)?\"?"
            + Pattern.quote(name)
            + "\\b");
  }

  /**
   * Runs the statements. The caller has put the copies of the tables in place as schema {@code
   * stage}.
   */
  List<Executed> run(Sql sql, StatementZones zones, OwnColumns ownColumns, StopSignal stop) {
    List<Executed> executed = new ArrayList<>();
    for (Step step : steps) {
      stop.check();
      String text = step.part().text();
      try {
        ownColumns.prepareFor(text);
        long rows =
            zones.run(
                text,
                UnaryOperator.identity(),
                sql::execute,
                problem ->
                    new RefusedException(step.file() + ":" + step.part().line() + ": " + problem));
        executed.add(
            new Executed(
                step.file(),
                step.part().line(),
                text.replaceAll("\\s+", " "),
                rows > 0 || text.matches("(?is)(insert|update|delete|merge|with)\\b.*")
                    ? rows
                    : -1));
      } catch (SqlFailure e) {
        if (e.is("08", "57P")) {
          throw e;
        }
        throw new RefusedException(
            step.file()
                + ":"
                + step.part().lineOf(e.reason())
                + ": "
                + DatabaseErrors.inFull(e.reason()),
            e);
      }
    }
    return executed;
  }

  /** Returns whether a statement contains a match, in any letter case. */
  boolean matches(String regex) {
    Pattern pattern =
        Pattern.compile(regex, Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS);
    return steps.stream().anyMatch(step -> pattern.matcher(step.part().text()).find());
  }
}
