package dev.layover.review;

import dev.layover.postgres.Sql;
import dev.layover.staging.StagedTable;
import dev.layover.staging.State;
import dev.layover.text.Template;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The rows that were left out on purpose, by reason. */
final class Exclusions {
  private static final String REASONS =
      """
      select *, count(*) over () from (
        select state, case state when 'excluded' then row_exclusion when 'merged' then 'a duplicate, merged into another row' when 'gone' then 'no longer in the source'
                      else layover.cause(coalesce(status_subject, '')) end, count(*), min(row_id)
        from (select {state} as state, row_id, row_exclusion, status_subject from {stage}) s where state in ('excluded', 'skipped', 'merged', 'gone') group by 1, 2
        union all
        select 'excluded', 'deleted in staging', count(*), min(row_id) from layover.deleted_row d
        where table_id = {id} and not exists (select from {stage} s where s.row_id = d.row_id) having count(*) > 0) reasons
      order by 3 desc, 2 limit {most}""";

  private record Found(
      StagedTable table, String state, String reason, long rows, long example, long reasons) {}

  private Exclusions() {}

  static Report.Some<Report.Exclusion> of(
      Sql sql, Collection<StagedTable> tables, Discretion discretion) {
    List<Found> all = new ArrayList<>();
    long reasons = 0;
    for (StagedTable table : tables) {
      List<Found> found =
          sql.list(
              Template.fill(
                  REASONS,
                  Map.of(
                      "state",
                      State.OF_ROW,
                      "stage",
                      table.stage(),
                      "id",
                      table.id(),
                      "most",
                      Report.MOST_CAUSES)),
              row ->
                  new Found(
                      table,
                      row.getString(1),
                      row.getString(2),
                      row.getLong(3),
                      row.getLong(4),
                      row.getLong(5)));
      all.addAll(found);
      reasons += found.isEmpty() ? 0 : found.get(0).reasons();
    }
    List<Found> first =
        all.stream()
            .sorted(Comparator.comparingLong(each -> -each.rows()))
            .limit(Report.MOST_CAUSES)
            .toList();
    discretion.learn(first.stream().map(Found::reason));
    List<Report.Exclusion> shown =
        first.stream()
            .map(
                each ->
                    new Report.Exclusion(
                        each.table().name(),
                        each.state(),
                        discretion.about(each.table(), each.example(), each.reason()),
                        each.rows()))
            .toList();
    return new Report.Some<>(shown, reasons - shown.size());
  }
}
