package dev.layover.review;

import static dev.layover.sql.Quoting.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.layover.mapping.reference.StagedReference;
import dev.layover.mapping.reference.StagedReferences;
import dev.layover.project.Project;
import dev.layover.spi.file.FileTable;
import dev.layover.sql.Sql;
import dev.layover.staging.table.StagedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A backed-up file of a row.
 *
 * @param problem why the backup could not read it, or null
 */
public record RowFile(String name, long size, @Nullable String sha256, @Nullable String problem) {
  private static final int MAX_LISTED = 200;
  private static final String COLUMNS =
      "select coalesce(f.name, ''), f.size, f.sha256, f.problem from ";

  /**
   * Returns the first files that belong to a row or, in a table of files, the one that the row is.
   */
  public static List<RowFile> of(
      Project project, Sql sql, Map<String, StagedTable> staged, StagedTable table, long rowId) {
    StagedReferences references = new StagedReferences(project, sql, staged, Map.of());
    List<String> queries = new ArrayList<>();
    if (listsFiles(table)) {
      queries.add(COLUMNS + table.stage() + " f where row_id = ?");
    }
    // Attachments that go nowhere have no reference to their owner.
    Stream<StagedReference> attached =
        project.tables().stream()
            .filter(
                spec ->
                    spec.isAttachmentTable()
                        && requireNonNull(spec.attachments()).owner().equals(table.name()))
            .flatMap(spec -> Stream.ofNullable(staged.get(spec.name())))
            .map(
                files ->
                    new StagedReference(
                        files,
                        FileTable.parentColumns(files.columns().keySet()),
                        table,
                        references.keyOf(table.name()),
                        List.of(),
                        null));
    Stream.concat(attached, references.declared().stream())
        .filter(
            reference ->
                reference.parent().id() == table.id()
                    && listsFiles(reference.child())
                    && reference.columns().size() == reference.referred().size())
        .map(RowFile::queryThrough)
        .distinct()
        .forEach(queries::add);
    return queries.stream()
        .flatMap(
            query ->
                sql
                    .list(
                        query,
                        row ->
                            new RowFile(
                                row.getString(1),
                                row.getLong(2),
                                row.getString(3),
                                row.getString(4)),
                        rowId)
                    .stream())
        .toList();
  }

  private static String queryThrough(StagedReference reference) {
    return COLUMNS
        + reference.child().stage()
        + " f join "
        + reference.parent().stage()
        + " p on "
        + asText("f", reference.columns())
        + " = "
        + asText("p", reference.referred())
        + (reference.parent().schema().sources().size() > 1
            ? " and f.row_source = p.row_source"
            : "")
        + " where p.row_id = ? order by f.row_id limit "
        + MAX_LISTED;
  }

  private static boolean listsFiles(StagedTable table) {
    return FileTable.listsFiles(table.columns().keySet());
  }

  private static String asText(String alias, List<String> columns) {
    return columns.stream()
        .map(column -> alias + "." + quote(column) + "::text")
        .collect(joining(", ", "(", ")"));
  }
}
