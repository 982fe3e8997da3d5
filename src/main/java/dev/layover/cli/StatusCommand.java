package dev.layover.cli;

import static dev.layover.text.Words.count;

import dev.layover.project.Project;
import dev.layover.review.Status;
import dev.layover.staging.PlaybookState;
import dev.layover.staging.Staging;
import dev.layover.staging.WriteLock;
import dev.layover.text.Words;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(name = "status", description = "Count the staged rows by state.")
final class StatusCommand extends TablesCommand {
  @Override
  int run(Project project, Staging staging) {
    Set<String> names = new LinkedHashSet<>(selected(project));
    if (tables.isEmpty()) {
      names.addAll(staging.sql().texts("select name from layover.staged_table order by id"));
    }
    Status status = Status.of(staging.sql(), List.copyOf(names));
    Optional<String> running =
        staging
            .sql()
            .text(
                "select 'Run ' || id || ' (' || command || ') is under way.' from layover.run where state = 'running' and "
                    + WriteLock.HELD);
    long unsettled =
        staging
            .sql()
            .number(
                "select coalesce(sum(cardinality(row_ids)), 0) + (select count(*) from layover.call where state <> 'doubted') from layover.journal where state in ('open', 'committed')");
    List<String> unfinished =
        running.isPresent()
            ? List.of()
            : staging
                .sql()
                .texts(
                    "select distinct table_name from layover.intake where fingerprint is not null order by 1");
    Optional<String> stale =
        status.tables().isEmpty()
            ? Optional.empty()
            : PlaybookState.staleness(project, staging.sql());
    Map<String, @Nullable Object> json = StatusView.json(project, status);
    json.putAll(
        object(
            "running",
            running.isPresent(),
            "unsettled",
            unsettled,
            "unfinished_backup",
            unfinished,
            "stale_playbook",
            stale.orElse(null)));
    Optional<String> replay =
        stale.map(why -> why + " Nothing is sent until you run: layover playbook");
    replay.ifPresent(advice -> json.put("next", List.of(advice)));
    report(
        json,
        out -> {
          if (!unfinished.isEmpty()) {
            out.println(
                "A backup of "
                    + Words.list(unfinished)
                    + " was interrupted, and none of what it read is staged. Resume it with: layover backup");
          }
          if (status.tables().isEmpty()) {
            out.println(running.orElse("Nothing is staged yet. Next: layover backup"));
          } else if (running.isPresent()) {
            StatusView.printCounts(status, out);
            out.println(running.get());
          } else {
            replay.ifPresentOrElse(
                advice -> {
                  StatusView.printCounts(status, out);
                  out.println(advice);
                },
                () -> StatusView.print(project, status, out));
            if (unsettled > 0) {
              out.println(
                  "A run was cut off: "
                      + count(unsettled, "row")
                      + " counted above may have been written since. The next command that writes settles them.");
            }
          }
        });
    return Exit.DONE;
  }
}
