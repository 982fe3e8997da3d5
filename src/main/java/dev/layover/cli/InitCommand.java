package dev.layover.cli;

import static dev.layover.text.Words.count;

import dev.layover.project.ProjectFile;
import dev.layover.run.RefusedException;
import dev.layover.setup.Draft;
import dev.layover.setup.Init;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "init",
    description = "Write a project from the tables of a source and a destination.")
final class InitCommand extends Subcommand {
  @Parameters(
      paramLabel = "DIR",
      arity = "0..1",
      description = "The new project's folder. Default: this one.")
  Path directory = Path.of("");

  @Option(
      names = "--source",
      required = true,
      paramLabel = "URL",
      description =
          "postgresql://USER@HOST/DATABASE, the same with mysql, mariadb or sqlserver, sqlite:PATH, a jdbc: URL, https:// for a REST API, servicenow+https://, jira+https://, or a file or folder. To keep a password off the command line, write it as '$${NAME}' and set NAME in the environment.")
  String source = "";

  @Option(
      names = "--destination",
      paramLabel = "URL",
      description = "One of those databases or APIs. Without it, the project can only back up.")
  @Nullable String destination;

  @Option(
      names = "--driver",
      paramLabel = "JAR",
      description = "The JDBC driver of a source that Layover has none for.")
  @Nullable String driver;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "That of the source's files, such as windows-1252. Default: UTF-8.")
  @Nullable String encoding;

  @Option(
      names = "--table",
      split = ",",
      paramLabel = "NAME",
      description = "Take only these tables of the source, or these paths of an API.")
  List<String> tables = new ArrayList<>();

  @Override
  public Integer call() {
    if (directory.toString().matches("(?is)(jdbc|sqlite):.*|\\w+:/.*")) {
      throw new RefusedException(
          "A URL stands where the project's folder should. Put --source or --destination before it.");
    }
    Path folder = layover.folder().resolve(directory).normalize();
    Draft draft =
        new Init(console().connectors, layover.folder(), folder, driver, encoding)
            .run(source, destination, tables);
    Path shown = layover.directory.resolve(directory).normalize();
    report(
        object(
            "project",
            folder.toString(),
            "tables",
            draft.tables(),
            "unpaired",
            draft.unpaired(),
            "notes",
            draft.notes()),
        out -> {
          int paired = draft.tables().size() - draft.unpaired().size();
          out.println(
              "Wrote "
                  + shown.resolve(ProjectFile.NAME)
                  + ": "
                  + count(draft.tables().size(), "table")
                  + (destination == null
                      ? " to back up."
                      : ", " + paired + " paired with the destination."));
          draft.notes().forEach(note -> out.println("- " + TextTable.printable(note)));
          out.println(
              "Next: layover "
                  + (shown.toString().isEmpty() ? "" : "-C " + Shell.word(shown.toString()) + " ")
                  + "backup");
        });
    return Exit.DONE;
  }
}
