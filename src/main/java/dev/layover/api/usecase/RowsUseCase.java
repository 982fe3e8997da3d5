package dev.layover.api.usecase;

import dev.layover.api.result.Listings;
import dev.layover.mapping.reference.StagedReferences;
import dev.layover.project.Project;
import dev.layover.project.TableSpec;
import dev.layover.review.RowFile;
import dev.layover.review.SensitiveColumns;
import dev.layover.review.report.Diagram;
import dev.layover.review.rows.GridColumn;
import dev.layover.review.rows.GridTable;
import dev.layover.review.rows.MaskedRows;
import dev.layover.review.rows.RowBrowser;
import dev.layover.review.rows.RowChange;
import dev.layover.review.rows.RowEditor;
import dev.layover.run.RefusedException;
import dev.layover.sql.Sql;
import dev.layover.staging.ledger.HandoverStore;
import dev.layover.staging.ledger.Verification;
import dev.layover.staging.table.StagedTable;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Shows and edits staged rows. It takes no lock. */
public record RowsUseCase(Workspace workspace) {
  public List<GridColumn> columns(String table) {
    return grid(table).columns();
  }

  /** Does work with a reader of one table. */
  public <T> T reading(String table, Function<RowBrowser, T> work) {
    return work.apply(new RowBrowser(workspace.project(), workspace.sql(), grid(table)));
  }

  /** Returns a reader of one table for someone who only watches. */
  public MaskedRows masked(String table) {
    Project project = workspace.project();
    Sql sql = workspace.sql();
    StagedTable staged = workspace.staged(table);
    boolean masks = SensitiveColumns.areNamedIn(project);
    return new MaskedRows(
        new RowBrowser(project, sql, new GridTable(sql, staged, masks)),
        masks
            ? SensitiveColumns.withPossibleCopies(project, sql)
                .getOrDefault(staged.name(), Set.of())
            : null);
  }

  public RowEditor.Done change(RowChange change) {
    new HandoverStore(workspace.sql()).requireNone();
    try (Sql user = workspace.staging().connectAsUser()) {
      return new RowEditor(workspace.project(), user, grid(change.query().table())).apply(change);
    }
  }

  public List<RowFile> files(String table, long rowId) {
    return RowFile.of(
        workspace.project(), workspace.sql(), workspace.staged(), workspace.staged(table), rowId);
  }

  public Path storedFile(String sha256) {
    return workspace
        .project()
        .fileStore()
        .find(sha256)
        .orElseThrow(
            () ->
                new RefusedException(
                    "The file store does not have this file. Read it again with: layover backup"));
  }

  /** Lists the staged tables of the project, without counting their rows. */
  public List<Listings.StagedName> tables() {
    Map<String, TableSpec> specs =
        workspace.project().tables().stream()
            .collect(Collectors.toMap(TableSpec::name, spec -> spec));
    return StagedTable.all(workspace.sql()).values().stream()
        .filter(table -> specs.containsKey(table.name()) && isUsed(specs.get(table.name()), table))
        .map(
            table ->
                new Listings.StagedName(
                    table.name(), table.rowsRead(), List.copyOf(table.columns().keySet())))
        .toList();
  }

  /** Lays the tables out by the references that the project and the source declare. */
  public Diagram diagram() {
    Map<String, Long> rows = new LinkedHashMap<>();
    tables().forEach(table -> rows.put(table.table(), table.read()));
    return Diagram.of(
        rows,
        new StagedReferences(
                workspace.project(), workspace.sql(), StagedTable.all(workspace.sql()), Map.of())
            .declared().stream()
                .filter(reference -> rows.containsKey(reference.parent().name()))
                .collect(
                    Collectors.groupingBy(
                        reference -> reference.child().name(),
                        Collectors.mapping(
                            reference ->
                                new Verification.OutlineReference(
                                    String.join(", ", reference.columns()),
                                    reference.parent().name()),
                            Collectors.toList()))));
  }

  /** A model has many tables that no source fills. */
  private boolean isUsed(TableSpec spec, StagedTable table) {
    return spec.isRead()
        || spec.isMadeByPlaybook()
        || workspace.sql().exists("select from " + table.stage());
  }

  private GridTable grid(String table) {
    return new GridTable(workspace.sql(), workspace.staged(table));
  }
}
