package dev.layover.cli;

import static dev.layover.text.Words.count;

import dev.layover.backup.Backup;
import dev.layover.backup.Changes;
import dev.layover.backup.Playbook;
import dev.layover.backup.ReadScope;
import dev.layover.postgres.Sql;
import dev.layover.project.Project;
import dev.layover.project.Variables;
import dev.layover.staging.Run;
import dev.layover.staging.StagedTable;
import dev.layover.staging.Staging;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "backup",
    description = "Read the source into staging. Run again, it merges: edits and results stay.")
final class BackupCommand extends TablesCommand {
  @Option(
      names = "--restart",
      description = "Read everything again instead of resuming an interrupted backup.")
  boolean restart;

  @Mixin final Since since = new Since();
  @Mixin final Given given = new Given();
  @Mixin final Threads threads = new Threads();
  @Mixin final Writes writes = new Writes();

  /** What the table of changes does not say by itself. */
  static List<String> remarks(List<Changes> changes, boolean deleting) {
    List<String> remarks = new ArrayList<>();
    changes.stream()
        .filter(each -> each.held() > 0)
        .forEach(
            each ->
                remarks.add(
                    each.table()
                        + " has no key that identifies its rows, and has both lost restored rows and gained "
                        + count(each.held(), "row")
                        + ", which may be corrections and are held back. Give it a \"key:\" in layover.yml and back up again, or send them as new rows with: layover conflicts "
                        + each.table()
                        + " --take source"));
    changes.stream()
        .filter(each -> each.questioned() > 0)
        .forEach(
            each ->
                remarks.add(
                    each.table()
                        + ": held back, as their keys may be reused or respelt: "
                        + count(each.questioned(), "row")
                        + ". Are they the same as rows that are gone, or new? See them with: layover conflicts "
                        + each.table()));
    long unselected = changes.stream().mapToLong(Changes::unselected).sum();
    long gone = changes.stream().mapToLong(Changes::gone).sum() - unselected;
    if (gone > 0 && !deleting) {
      remarks.add(
          "Gone from the source: "
              + count(gone, "row")
              + ", marked in row_gone. Their records stay"
              + (changes.stream().anyMatch(each -> each.questioned() > 0)
                  ? "."
                  : ", unless you run: layover delta --delete"));
    }
    if (unselected > 0) {
      remarks.add(
          "No longer given by a filter, query or path: "
              + count(unselected, "row")
              + ", marked in row_gone. The source may still have them, so their records stay, even with --delete.");
    }
    return remarks;
  }

  @Override
  Variables variables(Project project, Sql sql) {
    return standing(project, sql, given.variables).forReading(since.time, false);
  }

  @Override
  int run(Project project, Staging staging) {
    Sql sql = staging.sql();
    Backup backup = backup(project, staging);
    return writing(
        project,
        staging,
        migration -> {
          List<ReadScope> selected =
              ReadScope.of(
                  project,
                  project.select(tables),
                  table -> migration.scope().variables(),
                  console().progress::note);
          Backup.Manner manner = new Backup.Manner(threads.count, false, true, writes.dryRun);
          if (writes.dryRun) {
            return RunReport.dryRun(
                this, backup.run(selected, manner, found -> Counts.of(found, sql)));
          }
          if (restart) {
            backup.forget(selected);
          }
          boolean isFirst = StagedTable.all(sql).isEmpty();
          List<Changes> changes = new ArrayList<>();
          Run.of(
              staging,
              described(),
              run ->
                  backup.run(
                      selected,
                      manner,
                      found -> {
                        Changes.recordRead(sql, run, found);
                        return changes.addAll(found);
                      }));
          Counts counts = Counts.of(changes, sql);
          report(
              object("tables", counts.json(), "read", counts.total("Read")),
              out -> {
                (isFirst
                        ? new Counts().add("Read", changes, Changes::table, Changes::read)
                        : counts)
                    .print(out);
                remarks(changes, false).forEach(out::println);
                out.println(
                    counts.total("In conflict") > 0
                        ? "Next: layover conflicts"
                        : isFirst
                            ? "Next: look at the rows or reshape them with layover sql"
                                + (Playbook.read(project).steps().isEmpty()
                                    ? ""
                                    : " or layover playbook")
                                + ", then: layover restore"
                            : "Next: layover restore for new rows, and layover tweak for changed ones");
              });
          return counts.total("In conflict") > 0 ? Exit.ROWS_IN_TROUBLE : Exit.DONE;
        });
  }
}
