package dev.layover.cli;

import dev.layover.backup.Backup;
import dev.layover.project.Project;
import dev.layover.restore.Migration;
import dev.layover.staging.Run;
import dev.layover.staging.Staging;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "backup", description = "Read the source into staging.")
final class BackupCommand extends WritingCommand {
  @Override
  int write(Project project, Staging staging, Migration migration) {
    Backup backup =
        new Backup(project, console().connectors, staging, console().progress, console().stop);
    List<Backup.Read> reads =
        Run.of(staging, described("backup", null), run -> backup.run(run, project.select(tables)));
    long total = reads.stream().mapToLong(Backup.Read::rows).sum();
    report(
        object(
            "tables",
            reads.stream().map(read -> object("table", read.table(), "read", read.rows())).toList(),
            "read",
            total),
        out -> {
          TextTable table = new TextTable(List.of("Table", "Read"));
          reads.forEach(read -> table.add(read.table(), read.rows()));
          table.printWithTotal(out);
          out.println(
              "Next: look at the rows or reshape them with layover sql, then: layover restore");
        });
    return Exit.DONE;
  }
}
