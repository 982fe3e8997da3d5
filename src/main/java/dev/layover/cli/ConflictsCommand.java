package dev.layover.cli;

import static java.util.Objects.requireNonNullElse;

import dev.layover.backup.IdentityAnswers;
import dev.layover.postgres.ServerErrors;
import dev.layover.postgres.Sql;
import dev.layover.postgres.SqlFailure;
import dev.layover.postgres.SqlScript;
import dev.layover.project.Project;
import dev.layover.project.Variables;
import dev.layover.restore.Disputes;
import dev.layover.restore.Settlement;
import dev.layover.restore.Tweak;
import dev.layover.run.RefusedException;
import dev.layover.staging.Conflicts;
import dev.layover.staging.PlaybookState;
import dev.layover.staging.Run;
import dev.layover.staging.StagedTable;
import dev.layover.staging.Staging;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "conflicts",
    description = "List the fields in dispute, or settle them with --take or --as.")
final class ConflictsCommand extends TablesCommand {
  private static final int MOST_SHOWN = 200;
  private static final String QUESTION =
      "Is each the same as its gone row, or a new one? Say with: layover conflicts TABLE [--where CONDITION] --as same|new";

  @Option(
      names = "--take",
      paramLabel = "source|staging|destination",
      description = "Let this side's values stand, and send what that takes.")
  Settlement.@Nullable Side take;

  @Option(
      names = "--as",
      paramLabel = "same|new",
      description =
          "Say whether rows that are held for a reused or respelt key are the same as the gone ones.")
  IdentityAnswers.@Nullable Answer answer;

  @Option(
      names = "--where",
      paramLabel = "CONDITION",
      description = "Only the staged rows that fit this SQL condition.")
  @Nullable String where;

  @Mixin final Threads threads = new Threads();
  @Mixin final Writes writes = new Writes();
  @Mixin final Given given = new Given();

  @Override
  Variables variables(Project project, Sql sql) {
    return standing(project, sql, given.variables).forSending();
  }

  @Override
  int run(Project project, Staging staging) {
    Settlement.Side side = take;
    if (answer != null) {
      if (side != null) {
        throw new RefusedException(
            "Give --take or --as, not both. --as is for held rows, and --take for fields.");
      }
      return answer(project, staging, answer);
    }
    if (side == null) {
      list(project, staging.sql());
      return Exit.DONE;
    }
    return writing(
        project,
        staging,
        migration -> {
          Sql sql = staging.sql();
          PlaybookState.requireCurrent(project, sql);
          List<StagedTable> disputed = disputed(project, sql);
          Supplier<Counts> mark =
              () ->
                  new Counts()
                      .add(
                          "Settled",
                          disputed,
                          StagedTable::name,
                          table -> Settlement.mark(sql, table, side, condition()));
          if (writes.dryRun) {
            return RunReport.dryRun(this, sql.inTransaction(true, mark));
          }
          RunReport report = new RunReport(this, project, staging);
          Run run =
              Run.of(
                  staging,
                  described(),
                  started -> {
                    Optional<Tweak> tweak =
                        sql.inTransaction(
                            () -> {
                              started.record(sql, "settled", mark.get().total("Settled"));
                              return Settlement.toSend(migration);
                            });
                    tweak.ifPresent(sending -> sending.run(started, threads.count));
                  });
          if (sql.exists("select from layover.conflict where side = 'held' and name <> ''")) {
            console()
                .progress
                .note("--take does not settle rows that are held for their keys. " + QUESTION);
          }
          return report.print(run, selected(project));
        });
  }

  private int answer(Project project, Staging staging, IdentityAnswers.Answer said) {
    return writing(
        project,
        staging,
        migration -> {
          Sql sql = staging.sql();
          PlaybookState.requireCurrent(project, sql);
          List<StagedTable> disputed = disputed(project, sql);
          IdentityAnswers answers = backup(project, staging).answers();
          Counts counts = new Counts();
          Runnable give =
              () ->
                  sql.inTransaction(
                      writes.dryRun,
                      () -> counts.add("Settled", answers.give(said, disputed, condition())));
          if (writes.dryRun) {
            give.run();
            return RunReport.dryRun(this, counts);
          }
          Run.of(
              staging,
              described() + " --as " + said.name().toLowerCase(Locale.ROOT),
              run -> {
                give.run();
                run.record(sql, "settled", counts.total("Settled"));
              });
          report(
              object("tables", counts.json(), "settled", counts.total("Settled")),
              out -> {
                if (counts.total("Settled") == 0) {
                  out.println("No such row is held for a reused or respelt key.");
                } else {
                  counts.print(out);
                  out.println(
                      "Nothing was sent. Next: "
                          + (said == IdentityAnswers.Answer.SAME
                              ? "layover retry for any rows that waited for these, then "
                              : "")
                          + "layover delta");
                }
              });
          return Exit.DONE;
        });
  }

  private String condition() {
    return where == null ? "true" : "(" + where + "\n)";
  }

  /** The chosen tables that have conflicts, once the condition is known to work on each. */
  private List<StagedTable> disputed(Project project, Sql sql) {
    List<String> names = new ArrayList<>(selected(project));
    names.retainAll(
        sql.texts(
            "select name from layover.staged_table t where exists (select from layover.conflict where table_id = t.id and settled is null)"));
    List<StagedTable> disputed =
        StagedTable.all(sql).values().stream()
            .filter(table -> names.contains(table.name()))
            .toList();
    if (SqlScript.split(condition()).size() != 1
        || (where != null && where.strip().endsWith(";"))) {
      throw new RefusedException("--where takes one condition, with no semicolon.");
    }
    for (StagedTable table : disputed) {
      try {
        sql.execute(
            "select count(*) from "
                + table.stage()
                + " where "
                + Conflicts.unsettled(table, "source", "destination", "held")
                + " and "
                + condition());
      } catch (SqlFailure e) {
        throw new RefusedException(
            "--where does not work on stage."
                + table.name()
                + ": "
                + ServerErrors.inFull(e.reason())
                + "\nName the table that it is meant for: layover conflicts TABLE --where ...",
            e);
      }
    }
    return disputed;
  }

  private void list(Project project, Sql sql) {
    List<Disputes.Dispute> shown = new ArrayList<>();
    long[] total = {0};
    for (StagedTable table : disputed(project, sql)) {
      Disputes.list(
          project,
          console().connectors,
          sql,
          table,
          condition(),
          dispute -> {
            if (total[0]++ < MOST_SHOWN || layover.json) {
              shown.add(dispute);
            }
          });
    }
    report(
        object(
            "conflicts",
            shown.stream()
                .map(
                    each ->
                        object(
                            "table",
                            each.table(),
                            "row_id",
                            each.rowId(),
                            "result_id",
                            each.resultId(),
                            "field",
                            each.field(),
                            "with",
                            each.side(),
                            "source",
                            each.source(),
                            "staging",
                            each.staging(),
                            "destination",
                            each.destination()))
                .toList()),
        out -> {
          if (shown.isEmpty()) {
            out.println("No field is in dispute.");
            return;
          }
          TextTable table =
              new TextTable(
                  List.of("Table", "row_id", "Field", "Source", "Staging", "Destination"));
          shown.forEach(
              each ->
                  table.add(
                      each.side().equals("held")
                          ? new Object[] {
                            each.table(),
                            each.rowId(),
                            heldAs(each.field()),
                            "",
                            Words.brief(String.valueOf(each.staging()), 80),
                            Words.brief(requireNonNullElse(each.destination(), ""), 80)
                          }
                          : new Object[] {
                            each.table(),
                            each.rowId(),
                            each.field(),
                            cell(each.source()),
                            cell(each.staging()),
                            each.resultId() == null ? "(not restored)" : cell(each.destination())
                          }));
          table.print(out);
          if (total[0] > shown.size()) {
            out.println(
                "And " + Words.number(total[0] - shown.size()) + " more; --json lists them all.");
          }
          Predicate<Disputes.Dispute> byKey =
              each -> each.side().equals("held") && !each.field().isEmpty();
          if (shown.stream().anyMatch(byKey)) {
            out.println(
                "Rows are held for their keys; Destination shows the record of the gone row. "
                    + QUESTION);
          }
          if (!shown.stream().allMatch(byKey)) {
            out.println(
                "Settle them with: layover conflicts [TABLE] [--where CONDITION] --take source|staging|destination");
          }
        });
  }

  private static String cell(@Nullable String value) {
    return TextTable.cell(value, 40);
  }

  /** A reason of one word is about the row's own key; any other names the row that it waits for. */
  private static String heldAs(String reason) {
    if (reason.isEmpty()) {
      return "(held row)";
    }
    return reason.contains(" ") ? "(" + reason + ")" : "(key " + reason + "?)";
  }
}
