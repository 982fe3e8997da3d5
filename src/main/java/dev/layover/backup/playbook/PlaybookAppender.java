package dev.layover.backup.playbook;

import dev.layover.project.Project;
import dev.layover.run.RefusedException;
import dev.layover.spi.file.DurableFiles;
import dev.layover.sql.SqlScript;
import dev.layover.staging.ledger.PlaybookState;
import dev.layover.text.Names;
import dev.layover.text.OutputFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Adds a file to the end of a project's playbook. */
public record PlaybookAppender(Project project) {
  private static final Pattern NUMBERED = Pattern.compile(PlaybookState.FOLDER + "/(\\d{1,9}).*");

  /** Returns the new file's path in the project. It never writes over a file. */
  public String add(String title, String script) {
    String name = Names.snake(title.replaceFirst("(?i)\\.sql$", "")).replace('_', '-');
    if (name.isEmpty() || name.length() > 80 || SqlScript.split(script).isEmpty()) {
      throw new RefusedException(
          "Give a statement, and a short name for its file, such as: tidy emails");
    }
    String file = after(PlaybookState.scriptsAmong(PlaybookState.fileChecksums(project)), name);
    Path path = project.folder().resolve(file);
    try {
      Files.writeString(
          DurableFiles.inFolder(path),
          script.stripTrailing() + "\n",
          StandardOpenOption.CREATE_NEW);
    } catch (IOException e) {
      throw OutputFiles.cannotWrite(file, e);
    }
    return file;
  }

  /** Files run in the order of their names, in which 100 would come before 90. */
  private static String after(List<String> files, String name) {
    String last = files.isEmpty() ? PlaybookState.FOLDER + "/00" : files.get(files.size() - 1);
    Matcher number = NUMBERED.matcher(last);
    String next =
        number.matches()
            ? PlaybookState.FOLDER
                + "/"
                + StringUtils.leftPad(
                    Integer.toString(Integer.parseInt(number.group(1)) + 10),
                    number.group(1).length(),
                    '0')
                + "-"
                + name
                + ".sql"
            : "";
    return next.compareTo(last) > 0
        ? next
        : last.replaceFirst("(?i)\\.sql$", "") + "_" + name + ".sql";
  }
}
