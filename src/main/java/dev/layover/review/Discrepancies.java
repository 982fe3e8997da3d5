package dev.layover.review;

import dev.layover.postgres.Sql;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.staging.Discrepancy;
import dev.layover.staging.Dispositions;
import dev.layover.staging.SourceCheck;
import dev.layover.staging.SourceKeys;
import dev.layover.staging.StagedTable;
import dev.layover.staging.State;
import dev.layover.staging.Verification;
import dev.layover.text.Json;
import dev.layover.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Finds what keeps one table from being signed off, and that staging can tell without asking any
 * other system.
 */
public final class Discrepancies {
  private static final int EXAMPLES = 10;
  private static final int MOST_FILES = 1_000;

  private final Sql sql;
  private final StagedTable table;
  private final TableSpec spec;
  private final List<Discrepancy> found = new ArrayList<>();

  private Discrepancies(Sql sql, StagedTable table, TableSpec spec) {
    this.sql = sql;
    this.table = table;
    this.spec = spec;
  }

  /** Of every table that has a destination, with those of its last verification. */
  public static List<Discrepancy> of(Project project, Sql sql) {
    Map<String, StagedTable> staged = StagedTable.all(sql);
    List<Discrepancy> all = new ArrayList<>();
    for (TableSpec spec : project.tables()) {
      StagedTable table = staged.get(spec.name());
      if (table != null && spec.destination() != null) {
        all.addAll(new Discrepancies(sql, table, spec).find());
        sql.text("select findings from layover.verification where table_id = ?", table.id())
            .ifPresent(json -> all.addAll(Json.read(json, Verification.class).toAccept()));
      }
    }
    all.addAll(ofSourceChecks(sql, project.tables().stream().map(TableSpec::name).toList()));
    return all;
  }

  private List<Discrepancy> find() {
    ofRows();
    ofSource();
    return found;
  }

  private void ofRows() {
    String name = table.name();
    // A record that another row stands on, or is matched to, is still wanted.
    String kinds =
        "select case when disposition = 'lost' then 'lost' when state = 'excluded' or disposition = 'arrived' then state when row_id in (select row_id from layover.unselected_row where table_id = "
            + table.id()
            + ") then 'unselected' else 'gone' end as kind, row_id from "
            + Dispositions.of(sql, table)
            + " d where disposition = 'lost' or ((disposition = 'surplus' or (disposition = 'arrived' and state in ('excluded', 'merged'))) and not (disposition = 'surplus' and state <> 'excluded' and "
            + Dispositions.standsForLiveRow(table)
            + ")"
            + " and row_id not in (select row_id from "
            + table.stage()
            + " where result_id in (select result_id from "
            + table.stage()
            + " where result_action in ('matched', 'collapsed') and "
            + State.among(State.MATCHED)
            + ")))";
    String skipped =
        "select 'skipped', row_id from "
            + table.stage()
            + " where status_referencecode = 'SKIPPED' and "
            + State.among(State.CREATED, State.MATCHED);
    String resent =
        "select 'resent', row_id from layover.resent_row join "
            + table.stage()
            + " using (row_id) where table_id = "
            + table.id()
            + " and result_action in ('created', 'unlinked')";
    sql.list(
            "select kind, count(*), md5(string_agg(row_id::text, ',' order by row_id)), (array_agg(row_id::text order by row_id))[1:"
                + EXAMPLES
                + "] as first from ("
                + kinds
                + " union "
                + skipped
                + " union "
                + resent
                + ") k group by 1 order by 1",
            row ->
                Map.entry(
                    described(row.getString(1), row.getLong(2), name, row.getString(3)),
                    Sql.strings(row, "first")))
        .forEach(
            each ->
                found.add(
                    each.getKey()
                        .withExamples(
                            SourceKeys.of(
                                sql,
                                table,
                                spec,
                                each.getValue().stream().map(Long::valueOf).toList()))));
  }

  private Discrepancy described(String kind, long count, String name, String evidence) {
    String rows = Words.count(count, spec.isOfFiles() ? "file" : "row") + " of " + name + ".";
    String remove = "layover remove " + name;
    List<String> words =
        switch (kind) {
          case "excluded" ->
              List.of(
                  "Excluded, but still in the destination: ",
                  "Delete their records with: " + remove);
          case "merged" ->
              List.of(
                  "Merged into other rows, but still in the destination themselves: ",
                  "Move their children with layover tweak, then delete their records with: "
                      + remove);
          case "gone" ->
              List.of(
                  "No longer in the source, but still in the destination: ",
                  "Delete their records with: layover delta --delete");
          case "unselected" ->
              List.of(
                  "No longer given by the table's filter or query, but still in the destination: ",
                  "Set their row_exclusion, then delete their records with: " + remove);
          case "skipped" ->
              List.of(
                  "Edits that a rule or a script kept from being sent: ",
                  "Change the rows or the rule, then: layover retry");
          case "resent" ->
              List.of(
                  "Sent again while in doubt, so perhaps in the destination twice: ",
                  "Look for a second record of each.");
          default ->
              List.of(
                  "In the source, and lost from staging with no reason given: ",
                  "Clear row_gone where it was set by hand, or copy the rows back from original."
                      + name
                      + ".");
        };
    return Discrepancy.of(kind, name, words.get(0) + rows, words.get(1), evidence);
  }

  private void ofSource() {
    String name = table.name();
    if (sql.exists(
        "select from layover.source_read where table_id = ? and is_limited", table.id())) {
      found.add(
          Discrepancy.of(
              "limited",
              name,
              "A limit kept some of the source's rows of " + name + " from being read.",
              "Take \"limit:\" out of layover.yml, then: layover delta",
              spec.supply().limit()));
    }
    List<String> withheld =
        sql.texts("select what from layover.withheld where table_id = ? order by 1", table.id());
    if (!withheld.isEmpty()) {
      found.add(
          Discrepancy.of(
              "withheld",
              name,
              "The source would not give all of " + name + ": " + String.join(" ", withheld),
              "Get the right to read it, then: layover backup " + name,
              withheld));
    }
    found.addAll(
        sql.list(
            "select count(*), md5(string_agg(path, E'\\n' order by path)), (array_agg(path order by path))[1:"
                + MOST_FILES
                + "] as paths from layover.unclaimed_file where table_id = ? having count(*) > 0",
            row ->
                Discrepancy.of(
                        "unclaimed",
                        name,
                        "No record claims "
                            + Words.count(row.getLong(1), "file")
                            + " in the folder of "
                            + name
                            + ".",
                        "Move them into a record's folder, then: layover delta. Table layover.unclaimed_file lists them all.",
                        row.getString(2))
                    .withExamples(Sql.strings(row, "paths")),
            table.id()));
  }

  /** How the sources of these tables differed from their backups when they were last read again. */
  public static List<Discrepancy> ofSourceChecks(Sql sql, List<String> tables) {
    return SourceCheck.all(sql).values().stream()
        .filter(
            check ->
                tables.contains(check.table())
                    && check.added() + check.changed() + check.removed() > 0)
        .map(
            check -> {
              String summary =
                  "The source of "
                      + check.table()
                      + " has changed since the backup: "
                      + Words.number(check.added())
                      + " added, "
                      + Words.number(check.changed())
                      + " changed, "
                      + Words.number(check.removed())
                      + " removed.";
              List<String> keys =
                  Stream.of(
                          check.addedKeys().stream().map(key -> "added " + key),
                          check.changedKeys().stream().map(key -> "changed " + key),
                          check.removedKeys().stream().map(key -> "removed " + key))
                      .flatMap(each -> each)
                      .toList();
              return Discrepancy.of(
                      "source",
                      check.table(),
                      summary,
                      "Bring that over with: layover delta",
                      summary + keys)
                  .withExamples(keys);
            })
        .toList();
  }
}
