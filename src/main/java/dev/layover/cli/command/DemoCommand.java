package dev.layover.cli.command;

import static java.util.stream.Collectors.joining;

import dev.layover.api.SampleDatabases;
import dev.layover.backup.playbook.Playbook;
import dev.layover.cli.option.Subcommand;
import dev.layover.cli.output.ShellQuoting;
import dev.layover.cli.terminal.ExitStatus;
import dev.layover.project.Project;
import dev.layover.run.RefusedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "demo", description = "Run a whole sample migration, with nothing to set up.")
public final class DemoCommand extends Subcommand {
  @Parameters(
      paramLabel = "DIR",
      arity = "0..1",
      description =
          "Where to make it. Default: layover-demo. A folder that is in use is left alone, and a numbered one is made beside it.")
  Path directory = Path.of("layover-demo");

  private Path folder = directory;

  @Override
  public Integer call() {
    Path shown = parent.directory().resolve(directory).normalize();
    for (int number = 2; isInUse(parent.path(shown)); number++) {
      shown = parent.directory().resolve(directory + "-" + number).normalize();
    }
    folder = parent.path(shown);
    say(
        "A law firm moves from old.db, which is a little dirty, to new.db, which is strict and makes its own keys.");
    console().out().println("$ cd " + ShellQuoting.word(shown.toString()));
    try {
      restore();
      catchUp();
    } finally {
      if (Files.isDirectory(folder.resolve(Project.WORK_FOLDER))) {
        parent.layover(folder).stopStaging();
      }
    }
    say(
        "That is the whole job. The project is yours to play with; staging starts again when it is needed.");
    for (String command : List.of("status", "sql \"select * from matters limit 5\"", "serve")) {
      console()
          .out()
          .println("  layover -C " + ShellQuoting.word(shown.toString()) + " " + command);
    }
    return ExitStatus.DONE;
  }

  private void restore() {
    step(ExitStatus.DONE, "init", "--template", "practice");
    say("Back the source up into staging, a PostgreSQL database in this folder.");
    step(ExitStatus.DONE, "backup");
    say("Find out what would go wrong, before anything is sent.");
    step(ExitStatus.ROWS_IN_TROUBLE, "check");
    say("Restore it all the same. Those rows fail, and they hold up their children.");
    step(ExitStatus.ROWS_IN_TROUBLE, "restore");

    say("Fix the causes with SQL, and try only those rows again.");
    step(
        ExitStatus.DONE,
        "sql",
        "update contacts set email = 'unknown' || id || '@client.example' where email is null");
    step(
        ExitStatus.DONE,
        "sql",
        "update matters set status = lower(trim(status)) where status not in ('open', 'closed')");
    step(
        ExitStatus.DONE,
        "sql",
        "update tasks set row_exclusion = 'its matter was deleted' where status_referencecode = 'PARENT_MISSING'");
    step(ExitStatus.DONE, "retry");
    say("Every row has its result: the old key beside the new.");
    step(
        ExitStatus.DONE,
        "sql",
        "select id, title, result_id, batch_number from matters order by row_id limit 5");
  }

  private void catchUp() {
    say(
        "The firm wants closed matters in capitals. In the playbook, that also goes for matters that arrive later.");
    String statement = "update matters set title = upper(title) where status = 'closed';";
    console()
        .out()
        .println("\n$ echo " + ShellQuoting.word(statement) + " > playbook/01-titles.sql");
    try {
      Files.writeString(
          Files.createDirectories(folder.resolve(Playbook.FOLDER)).resolve("01-titles.sql"),
          statement + "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    step(ExitStatus.DONE, "playbook");
    step(ExitStatus.DONE, "tweak", "--all-batches");
    say(
        "People go on working in both systems. A delta brings the old one's changes over, and overwrites nothing in the new.");
    work(
        "old.db",
        "insert into Matters values (121, 2, 1, 'Late arrival', 'closed', 900, '2024-03-01'); update Contacts set Phone = '555-0199' where ContactId in (1, 2)");
    work("new.db", "update contacts set phone = '555-0177' where email = 'office2@client.example'");
    step(ExitStatus.ROWS_IN_TROUBLE, "delta");
    step(ExitStatus.DONE, "conflicts");
    step(ExitStatus.DONE, "conflicts", "--take", "source");
    say("Read every record back, and write the report for the client to sign.");
    step(ExitStatus.DONE, "verify");
    step(ExitStatus.DONE, "report");
  }

  private void work(String file, String statements) {
    console().out().println("\n$ sqlite3 " + file + " " + ShellQuoting.word(statements));
    SampleDatabases.edit(folder.resolve(file), statements);
  }

  private static boolean isInUse(Path path) {
    String[] entries = path.toFile().list();
    return Files.exists(path) && (entries == null || entries.length > 0);
  }

  private void say(String text) {
    console().out().println("\n# " + text);
  }

  private void step(int expected, String... arguments) {
    console()
        .out()
        .println(
            "\n$ layover "
                + Arrays.stream(arguments).map(ShellQuoting::word).collect(joining(" ")));
    int status = parent.runIn(folder, arguments);
    if (status != expected) {
      throw new RefusedException(
          "The demo cannot go on: layover "
              + arguments[0]
              + " ended with status "
              + status
              + ", for the reason above.");
    }
  }
}
