package dev.layover.cli;

import static dev.layover.text.Words.count;
import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.jdbc.sqlite.SqliteSample;
import dev.layover.project.ProjectFile;
import dev.layover.run.RefusedException;
import dev.layover.setup.Draft;
import dev.layover.setup.Init;
import dev.layover.setup.Starter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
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
      paramLabel = "URL",
      description =
          "postgresql://USER@HOST/DATABASE, the same with mysql, mariadb or sqlserver, sqlite:PATH, a jdbc: URL, https:// for a REST API, servicenow+https://, jira+https://, or a file or folder. To keep a password off the command line, write it as '$${NAME}' and set NAME in the environment.")
  @Nullable String source;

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

  @Option(
      names = "--template",
      paramLabel = "NAME",
      description =
          "Write a project for a universal model: practice or incidents. It has a sample source and destination unless you name yours.")
  @Nullable String template;

  @Override
  public Integer call() {
    if (directory.toString().matches("(?is)(jdbc|sqlite):.*|\\w+:/.*")) {
      throw new RefusedException(
          "A URL stands where the project's folder should. Put --source or --destination before it.");
    }
    Path folder = layover.folder().resolve(directory).normalize();
    Init init = new Init(console().connectors, layover.folder(), folder, driver, encoding);
    Path shown = layover.directory.resolve(directory).normalize();
    if (template != null) {
      return start(init, new Starter(template), folder, shown);
    }
    if (source == null) {
      throw new RefusedException(
          "Name the source with --source URL, or start from --template practice or --template incidents.\nSee: layover init --help");
    }
    Draft draft = init.run(source, destination, tables);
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
          out.println(next(shown));
        });
    return Exit.DONE;
  }

  private int start(Init init, Starter starter, Path folder, Path shown) {
    Stream.of(
            ProjectFile.NAME,
            source == null ? "old.db" : ProjectFile.NAME,
            destination == null ? "new.db" : ProjectFile.NAME)
        .map(folder::resolve)
        .filter(Files::exists)
        .forEach(
            file -> {
              throw new RefusedException(file + " is there already. Name another folder.");
            });
    init.run(
        starter,
        requireNonNullElse(source, "sqlite:" + folder.resolve("old.db")),
        requireNonNullElse(destination, "sqlite:" + folder.resolve("new.db")));
    if (source == null) {
      SqliteSample.run(folder.resolve("old.db"), starter.sample("source"));
    }
    if (destination == null) {
      SqliteSample.run(folder.resolve("new.db"), starter.sample("destination"));
    }
    report(
        object("project", folder.toString(), "template", starter.name()),
        out -> {
          out.println(
              "Wrote "
                  + shown.resolve(ProjectFile.NAME)
                  + " from the template "
                  + starter.name()
                  + ". "
                  + (source == null && destination == null
                      ? "It runs as it is, from the sample old.db to new.db."
                      : "Its tables and columns are the sample's: put yours in their place."));
          out.println(next(shown));
        });
    return Exit.DONE;
  }

  private static String next(Path shown) {
    return "Next: layover "
        + (shown.toString().isEmpty() ? "" : "-C " + Shell.word(shown.toString()) + " ")
        + "backup";
  }
}
