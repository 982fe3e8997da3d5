package dev.layover.pack;

import static java.util.Objects.requireNonNullElse;

import dev.layover.project.Project;
import dev.layover.run.StoppedException;
import dev.layover.sql.Sql;
import dev.layover.staging.embedded.EmbeddedServer;
import dev.layover.staging.table.StagedTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * Removes the copy of the client's data that Layover has made. It touches no source or destination.
 */
public record Purge(Project project) {
  private static final String DROP_SCHEMAS =
      "drop schema if exists stage, original, " + StagedTable.SHAPED + ", layover cascade";

  /** Matches the files that Layover writes on request, or that may well hold the client's data. */
  private static final Pattern MAY_HOLD_DATA =
      Pattern.compile("(?i)\\.env|answers|.*\\.(html?|xlsx|csv|tsv|layover|db|sqlite3?)");

  /** Empties staging, if it is a server of the user's own. */
  public void dropSchemas(Sql sql) {
    if (project.staging() != null) {
      sql.execute(DROP_SCHEMAS);
    }
  }

  /** Stops and deletes embedded staging, and deletes the file store, the logs and the tokens. */
  public void deleteFiles() {
    Path work = project.workFolder();
    new EmbeddedServer(work).stop();
    try {
      project.fileStore().delete();
      FileUtils.deleteDirectory(work.toFile());
    } catch (IOException e) {
      throw new StoppedException(
          "Cannot delete everything: "
              + e.getMessage()
              + "\nDelete "
              + work
              + " and "
              + project.files()
              + " yourself.",
          e);
    }
  }

  /** Returns the names in the project's folder that stay, and that may hold data or secrets. */
  public List<String> remaining() {
    return Stream.of(requireNonNullElse(project.folder().toFile().list(), new String[0]))
        .filter(name -> !name.equals(Project.WORK_FOLDER) && MAY_HOLD_DATA.matcher(name).matches())
        .sorted()
        .toList();
  }
}
