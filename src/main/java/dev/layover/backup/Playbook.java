package dev.layover.backup;

import static java.util.Objects.requireNonNullElse;

import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.postgres.SqlScript;
import dev.layover.project.Project;
import dev.layover.project.TextFiles;
import dev.layover.run.RefusedException;
import dev.layover.run.StopSignal;
import dev.layover.text.Digest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The statements of {@code playbook/*.sql}, in name order. */
public record Playbook(List<Step> steps) {
  public static final String FOLDER = "playbook";

  /** One statement, and the file that it is in. */
  public record Step(String file, SqlScript.Part part) {}

  /** What a statement did; {@code rows} is -1 for one that changes no rows by its nature. */
  public record Ran(String file, int line, String statement, long rows) {}

  public static Playbook read(Project project) {

    List<Step> steps = new ArrayList<>();
    for (String file : files(project)) {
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
    return new Playbook(steps);
  }

  /**
   * The SHA-256 of each file, and under the folder's name that of what {@code sha256sum} prints for
   * them all.
   */
  public static Map<String, String> checksums(Project project) {
    Map<String, String> sums = new LinkedHashMap<>();
    StringBuilder listing = new StringBuilder();
    for (String file : files(project)) {
      try {
        sums.put(file, Digest.of(Files.readAllBytes(project.folder().resolve(file))));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      listing.append(sums.get(file)).append("  ").append(file).append('\n');
    }
    if (!sums.isEmpty()) {
      sums.put(FOLDER, Digest.of(listing.toString()));
    }
    return sums;
  }

  private static List<String> files(Project project) {
    String[] names =
        requireNonNullElse(project.folder().resolve(FOLDER).toFile().list(), new String[0]);
    return Arrays.stream(names)
        .filter(name -> name.matches("(?i)[^.].*\\.sql"))
        .sorted()
        .map(name -> FOLDER + "/" + name)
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

  /** Runs the statements on whatever schema {@code stage} is at the moment. */
  List<Ran> run(Sql sql, StopSignal stop) {
    List<Ran> ran = new ArrayList<>();
    for (Step step : steps) {
      stop.check();
      String text = step.part().text();
      try {
        long rows = sql.execute(text);
        ran.add(
            new Ran(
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
                + ServerErrors.inFull(e.reason()),
            e);
      }
    }
    return ran;
  }

  private boolean matches(String regex) {
    Pattern pattern =
        Pattern.compile(regex, Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS);
    return steps.stream().anyMatch(step -> pattern.matcher(step.part().text()).find());
  }
}
