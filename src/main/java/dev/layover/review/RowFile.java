package dev.layover.review;

import java.util.List;
import dev.layover.staging.table.StagedTable;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import dev.layover.mapping.reference.StagedReference;
import java.util.ArrayList;
import dev.layover.spi.file.FileTable;
import dev.layover.mapping.reference.StagedReferences;
import dev.layover.project.Project;
import dev.layover.sql.Sql;
import static java.util.stream.Collectors.joining;
import static dev.layover.sql.Quoting.quote;
/**
 * A backed-up file of a row.
 *
 * @param problem why the backup could not read it, or null
 */
public record RowFile(String name, long size, @Nullable String sha256, @Nullable String problem) {
  private static final int MAX_LISTED = 200;
  private static final String COLUMNS = "select coalesce(f.name, ''), f.size, f.sha256, f.problem from ";

  /** Returns the first files that belong to a row or, in a table of files, the one that the row is. */
  public static List<RowFile> of(Project project, Sql sql, Map<String, StagedTable> staged, StagedTable table, long rowId) {
    List<String> queries = new ArrayList<>();
    if (listsFiles(table)) {
      queries.add(COLUMNS + table.stage() + " f where row_id = ?");
    }
    for (StagedReference reference : new StagedReferences(project, sql, staged, Map.of()).declared()) {
      if (reference.parent().id() == table.id() && listsFiles(reference.child())) {
        queries.add(
            COLUMNS + reference.child().stage() + " f join " + table.stage() + " p on " + asText("f", reference.columns()) + " = " + asText("p", reference.referred())
                + (table.schema().sources().size() > 1 ? " and f.row_source = p.row_source" : "")
                + " where p.row_id = ? order by f.row_id limit " + MAX_LISTED);
      }
    }
    return queries.stream()
        .flatMap(query -> sql.list(query, row -> new RowFile(row.getString(1), row.getLong(2), row.getString(3), row.getString(4)), rowId).stream())
        .toList();
  }

  private static boolean listsFiles(StagedTable table) {
    return FileTable.listsFiles(table.columns().keySet());
  }

  private static String asText(String alias, List<String> columns) {
    return columns.stream().map(column -> alias + "." + quote(column) + "::text").collect(joining(", ", "(", ")"));
  }
}
