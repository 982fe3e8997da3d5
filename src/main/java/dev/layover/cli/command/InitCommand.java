package dev.layover.cli.command;

import static dev.layover.text.Messages.count;

import dev.layover.api.request.InitRequest;
import dev.layover.api.result.InitResult;
import dev.layover.cli.option.Subcommand;
import dev.layover.cli.output.ShellQuoting;
import dev.layover.cli.output.TextTable;
import dev.layover.project.ProjectFile;
import dev.layover.run.RefusedException;
import java.io.PrintWriter;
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
public final class InitCommand extends Subcommand {
  @Parameters(
      paramLabel = "DIR",
      arity = "0..1",
      description = "The new project's folder. Default: this one.")
  Path directory = Path.of("");

  @Option(
      names = "--source",
      paramLabel = "URL",
      description =
          "postgresql://USER@HOST/DATABASE, the same with mysql, mariadb or sqlserver, sqlite:PATH, a jdbc: URL, https:// for a REST API, NAME+https:// for an application (see: layover app list), a file, a folder of tables or of documents, s3://BUCKET/PREFIX, webdav+https://HOST/PATH, or the name of a connection in layover.yml. To keep a password off the command line, write it as '$${NAME}' and set NAME in the environment.")
  @Nullable String source;

  @Option(
      names = "--destination",
      paramLabel = "URL",
      description =
          "One of those databases, APIs, servers or connections, or folder:PATH. Without it, the project can only back up.")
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

  @Option(
      names = "--model",
      paramLabel = "NAME",
      description =
          "Go through a universal model: practice or service-desk. Default: that of the application on either side, other than ServiceNow and Jira.")
  @Nullable String model;

  @Option(
      names = "--pattern",
      paramLabel = "PATTERN",
      description =
          "For a tree of documents: the levels that become columns, as in '{client}/{number} - {matter}/**'.")
  @Nullable String pattern;

  @Option(
      names = "--inventory",
      description = "For a tree of documents: have backups list the files, and copy none.")
  boolean inventory;

  @Override
  public Integer call() {
    if (directory.toString().matches("(?is)(jdbc|sqlite):.*|\\w+:/.*")) {
      throw new RefusedException(
          "A URL stands where the project's folder should. Put --source or --destination before it.");
    }
    return print(
        layover()
            .init(
                new InitRequest(
                    directory,
                    source,
                    destination,
                    driver,
                    encoding,
                    tables,
                    template,
                    model,
                    pattern,
                    inventory)),
        this::describe);
  }

  private void describe(InitResult result, PrintWriter out) {
    Path shown = parent.directory().resolve(directory).normalize();
    String wrote = "Wrote " + shown.resolve(ProjectFile.NAME);
    if (result instanceof InitResult.FromCatalogues draft) {
      int paired = draft.tables().size() - draft.unpaired().size();
      out.println(
          wrote
              + ": "
              + count(draft.tables().size(), "table")
              + (destination == null
                  ? " to back up."
                  : ", " + paired + " paired with the destination."));
      draft.notes().forEach(note -> out.println("- " + TextTable.printable(note)));
    } else if (result instanceof InitResult.FromTemplate started) {
      out.println(
          wrote
              + " from the template "
              + started.template()
              + ". "
              + (source == null && destination == null
                  ? "It runs as it is, from the sample old.db to new.db."
                  : "Its tables and columns are the sample's: put yours in their place."));
    }
    out.println(
        "Next: layover "
            + (shown.toString().isEmpty() ? "" : "-C " + ShellQuoting.word(shown.toString()) + " ")
            + "backup");
  }
}
