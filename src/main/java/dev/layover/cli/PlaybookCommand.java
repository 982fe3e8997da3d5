package dev.layover.cli;

import dev.layover.backup.Backup;
import dev.layover.backup.Playbook;
import dev.layover.project.Project;
import dev.layover.staging.Run;
import dev.layover.staging.Staging;
import dev.layover.text.Words;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "playbook", description = "Replay playbook/*.sql on the backed-up rows.")
final class PlaybookCommand extends ProjectCommand {
  @Mixin final Writes writes = new Writes();

  @Override
  int run(Project project, Staging staging) {
    Backup backup = backup(project, staging);
    return writing(
        project,
        staging,
        migration -> {
          List<Playbook.Ran> ran = new ArrayList<>();
          Runnable replay =
              () -> ran.addAll(staging.sql().inTransaction(writes.dryRun, backup::replay));
          if (writes.dryRun) {
            replay.run();
          } else {
            Run.of(
                staging,
                described(),
                run -> {
                  replay.run();
                  run.record(
                      staging.sql(),
                      "changed",
                      ran.stream().mapToLong(each -> Math.max(0, each.rows())).sum());
                });
          }
          report(
              object(
                  "dry_run",
                  writes.dryRun,
                  "statements",
                  ran.stream()
                      .map(
                          each ->
                              object(
                                  "file",
                                  each.file(),
                                  "line",
                                  each.line(),
                                  "statement",
                                  each.statement(),
                                  "rows",
                                  each.rows() < 0 ? null : each.rows()))
                      .toList()),
              out -> print(ran, out));
          return Exit.DONE;
        });
  }

  private void print(List<Playbook.Ran> ran, PrintWriter out) {
    if (ran.isEmpty()) {
      out.println(
          "There are no statements in "
              + Playbook.FOLDER
              + "/*.sql, so staging has the backed-up rows and your edits by hand.");
    } else {
      TextTable table = new TextTable(List.of("Where", "Rows", "Statement"));
      ran.forEach(
          each ->
              table.add(
                  each.file() + ":" + each.line(),
                  each.rows() < 0 ? null : each.rows(),
                  Words.brief(each.statement(), 70)));
      table.print(out);
    }
    out.println(
        writes.dryRun
            ? "This was a dry run. Nothing was changed."
            : "Next: layover restore for new rows, and layover tweak for restored ones");
  }
}
