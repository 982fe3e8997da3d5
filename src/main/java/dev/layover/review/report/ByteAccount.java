package dev.layover.review.report;

import dev.layover.spi.file.FileTable;
import dev.layover.sql.Sql;
import dev.layover.staging.table.Dispositions;
import dev.layover.staging.table.StagedTable;
import dev.layover.text.SqlTemplate;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Accounts for the bytes of a table of files, by the equation of {@link RowAccount}. Files that
 * were not staged have no size here.
 */
public record ByteAccount(
    long source, long leftOut, long merged, long changed, long open, long arrived) {
  private static final String SUMS =
      """
      select coalesce(sum(was) filter (where in_source), 0), coalesce(sum(size) filter (where disposition = 'left out'), 0),
        coalesce(sum(size) filter (where disposition = 'merged'), 0),
        coalesce(sum(case when in_source then was else 0 end - size) filter (where disposition not in ('lost', 'surplus')), 0),
        coalesce(sum(size) filter (where disposition = 'open'), 0), coalesce(sum(size) filter (where disposition = 'arrived'), 0)
      from (select in_source, disposition, coalesce(o.size, 0) as was, coalesce(s.size, o.size, 0) as size
        from {dispositions} d left join {original} o using (row_id) left join {stage} s using (row_id)) f""";

  /** Returns null for a table that does not list files. */
  static @Nullable ByteAccount of(Sql sql, StagedTable table) {
    if (!FileTable.listsFiles(table.schema().names())
        || !"int8".equals(table.columns().get(FileTable.SIZE))
        || !table.schema().column(FileTable.SIZE).orElseThrow().type().equals("int8")) {
      return null;
    }
    return sql.list(
            SqlTemplate.fill(
                SUMS,
                Map.of(
                    "dispositions",
                    Dispositions.of(sql, table),
                    "original",
                    table.original(),
                    "stage",
                    table.stage())),
            row ->
                new ByteAccount(
                    row.getLong(1),
                    row.getLong(2),
                    row.getLong(3),
                    row.getLong(4),
                    row.getLong(5),
                    row.getLong(6)))
        .get(0);
  }

  public long leftOver() {
    return source - leftOut - merged - changed - open - arrived;
  }
}
