package dev.layover.cli;

import static dev.layover.text.Words.count;

import dev.layover.backup.Backup;
import dev.layover.backup.Changes;
import dev.layover.backup.ReadScope;
import dev.layover.postgres.Sql;
import dev.layover.procedure.Coverage;
import dev.layover.procedure.Delta;
import dev.layover.project.Project;
import dev.layover.project.Variables;
import dev.layover.restore.Tweak;
import dev.layover.staging.Run;
import dev.layover.staging.Staging;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "delta",
    description = "Back up again, replay the playbook, and send what is new or changed.")
final class DeltaCommand extends TablesCommand {
  @Option(
      names = "--batch",
      paramLabel = "N",
      description = "Send only this batch, even a parked one. Default: all that are not parked.")
  @Nullable Integer batch;

  @Option(
      names = "--delete",
      description = "Also delete the records that Layover created and the source has lost.")
  boolean delete;

  @Option(names = "--yes", description = "Delete without asking.")
  boolean yes;

  @Mixin final Since since = new Since();
  @Mixin final Given given = new Given();
  @Mixin final Threads threads = new Threads();
  @Mixin final Writes writes = new Writes();

  @Override
  Variables variables(Project project, Sql sql) {
    return standing(project, sql, given.variables).forReading(since.time, true);
  }

  @Override
  int run(Project project, Staging staging) {
    Sql sql = staging.sql();
    Backup backup = backup(project, staging);
    return writing(
        project,
        staging,
        migration -> {
          Coverage coverage =
              new Coverage(migration, project.select(tables), console().progress::note);
          List<ReadScope> selected = coverage.tables();
          Backup.Manner manner = Delta.manner(threads.count, writes.dryRun);
          Function<List<Changes>, Delta> delta =
              changes -> {
                coverage.record();
                return new Delta(migration, changes, selected, batch);
              };
          if (writes.dryRun) {
            return RunReport.dryRun(
                this, backup.run(selected, manner, delta.andThen(made -> preview(made, sql))));
          }
          RunReport report = new RunReport(this, project, staging);
          List<Delta> done = new ArrayList<>();
          Run run =
              Run.of(
                  staging,
                  described(),
                  started -> {
                    Delta.start(migration, started);
                    done.add(backup.run(selected, manner, delta.andThen(this::agreed)));
                    report.waiting(done.get(0).send(started, threads.count, delete));
                  });
          Counts changes = Counts.of(done.get(0).changes(), sql);
          report.put("changes", changes.json());
          if (!layover.json) {
            changes.print(console().out);
            BackupCommand.remarks(done.get(0).changes(), delete).forEach(console().out::println);
            console().out.println();
          }
          return report.print(run, done.get(0).tables());
        });
  }

  private Counts preview(Delta delta, Sql sql) {
    Counts counts =
        Counts.of(delta.changes(), sql)
            .add("To create", delta.toCreate())
            .add("To update", delta.toUpdate(), Tweak.Taken::table, Tweak.Taken::rows);
    return delete ? counts.add("To delete", delta.toDelete()) : counts;
  }

  private Delta agreed(Delta delta) {
    Map<String, Long> rows = delete ? delta.toDelete() : Map.of();
    long total = rows.values().stream().mapToLong(Long::longValue).sum();
    if (total > 0) {
      console()
          .progress
          .note(
              "Deletions cannot be undone. To delete: "
                  + count(total, "record")
                  + " ("
                  + Words.list(
                      rows.entrySet().stream()
                          .filter(each -> each.getValue() > 0)
                          .map(each -> Words.number(each.getValue()) + " of " + each.getKey())
                          .toList())
                  + "). Any that was edited, has children or is shared stays.");
      confirm(yes, "Delete them?");
    }
    return delta;
  }
}
