package dev.layover.restore;

import static dev.layover.postgres.Quoting.literal;
import static java.util.Objects.requireNonNull;

import dev.layover.postgres.Sql;
import dev.layover.restore.check.Inspection;
import dev.layover.restore.flow.Flow;
import dev.layover.restore.flow.StandIns;
import dev.layover.restore.flow.Surroundings;
import dev.layover.restore.order.Tier;
import dev.layover.restore.plan.Family;
import dev.layover.restore.plan.Merges;
import dev.layover.restore.plan.Plan;
import dev.layover.restore.plan.Selection;
import dev.layover.staging.StagedTable;
import dev.layover.staging.State;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What the tables' references show without a write: the faults that a restore would meet, and the
 * rows that errors hold up.
 */
public record Insight(Tables tables) {

  /**
   * How many rows of a group were traced to any cause, and how many to each, by its position. A row
   * may wait for several.
   */
  public record Traced(long rows, Map<Integer, Long> byCause) {}

  /** Refuses what a restore would refuse. The caller rolls staging back. */
  public Inspection.Outcome check(int threads) {
    tables.seed();
    Migration migration = tables.migration;
    Sql sql = migration.sql();
    tables.mappings.forEach(mapping -> Merges.replaceGoneSurvivors(sql, mapping.staged()));
    requireRestorable();
    StandIns asker = new StandIns(migration::ask);
    Flow flow =
        new Flow(
            new Surroundings(migration.project, migration.staging, migration.scope(), asker),
            tables.mappings);
    return new Inspection(
            migration.project,
            sql,
            migration.planner(),
            flow,
            asker,
            migration.destinations::get,
            migration.stop)
        .run(tables.tiers, threads);
  }

  private void requireRestorable() {
    Sql sql = tables.migration.sql();
    Set<String> toSend = new HashSet<>();
    for (Tier tier : tables.tiers) {
      List<Plan> plans =
          tier.tables().stream()
              .map(
                  mapping ->
                      new Plan(
                          sql, mapping, Selection.of(sql, mapping.staged(), Inspection.TO_SEND)))
              .toList();
      CycleGuard.requireWritable(tables.migration, tier, () -> plans);
      // Rows whose parents are still to be created cannot be looked for yet.
      if (tier.tables().stream()
          .flatMap(mapping -> mapping.references().stream())
          .noneMatch(reference -> toSend.contains(reference.table().name()))) {
        plans.forEach(plan -> new DuplicateSearch(tables.migration, plan).requireAbsent());
      }
      plans.stream()
          .filter(plan -> plan.selection().rows() > 0)
          .forEach(plan -> toSend.add(plan.mapping().name()));
    }
  }

  /** For each pair of a table and a query for rows of it, how many blocked rows wait for those. */
  public List<Long> blockedBy(List<Map.Entry<String, String>> groups) {
    markBlocked(groups);
    return tables
        .migration
        .sql()
        .list(
            "select count(mark) from generate_series(0, ? - 1) i left join "
                + Family.MARKS
                + " on mark = i and step > 0 group by i order by i",
            row -> row.getLong(1),
            groups.size());
  }

  /**
   * Traces groups of blocked rows to the groups that hold them up. Each group is a table and a
   * query for rows of it.
   */
  public List<Traced> trace(
      List<Map.Entry<String, String>> blocked, List<Map.Entry<String, String>> causes) {
    markBlocked(causes);
    List<Traced> all = new ArrayList<>();
    for (Map.Entry<String, String> group : blocked) {
      Map<Integer, Long> rows = new TreeMap<>();
      tables
          .migration
          .sql()
          .list(
              "select coalesce(mark, -1), count(distinct row_id) from "
                  + Family.MARKS
                  + " where step > 0 and table_id = (select id from layover.staged_table where name = "
                  + literal(group.getKey())
                  + ") and row_id in (select row_id from ("
                  + group.getValue()
                  + ") g) group by rollup (mark)",
              row -> Map.entry(row.getInt(1), row.getLong(2)))
          .forEach(each -> rows.put(each.getKey(), each.getValue()));
      long total = requireNonNull(rows.remove(-1));
      all.add(new Traced(total, rows));
    }
    return all;
  }

  private void markBlocked(List<Map.Entry<String, String>> groups) {
    Sql sql = tables.migration.sql();
    Map<String, StagedTable> staged = StagedTable.all(sql);
    Family family =
        new Family(
            sql,
            tables.tiers,
            groups.isEmpty() ? List.of() : tables.tabled(State.among(State.BLOCKED)));
    for (int i = 0; i < groups.size(); i++) {
      family.mark(
          i,
          requireNonNull(staged.get(groups.get(i).getKey())),
          "select row_id from (" + groups.get(i).getValue() + ") g");
    }
    family.spreadToWaiting();
  }
}
