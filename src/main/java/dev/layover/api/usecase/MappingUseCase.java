package dev.layover.api.usecase;

import dev.layover.api.request.PreviewRequest;
import dev.layover.api.result.MappingPreview;
import dev.layover.check.PreviewService;
import dev.layover.project.Project;
import dev.layover.project.ProjectFile;
import dev.layover.run.Problems;
import dev.layover.run.RefusedException;
import dev.layover.sql.UserCondition;
import dev.layover.staging.ledger.HandoverStore;
import dev.layover.staging.table.RowConditions;
import dev.layover.staging.table.StagedTable;
import dev.layover.suggest.edit.MappingEdit;
import dev.layover.suggest.edit.MappingWriter;
import dev.layover.suggest.edit.TableMapping;
import dev.layover.suggest.edit.TableMappingReader;
import dev.layover.text.Digest;
import dev.layover.text.Names;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Shows, previews and changes one table's mapping. */
public record MappingUseCase(Workspace workspace) {
  private static final int PREVIEWED_ROWS = 5;

  public TableMapping describe(String table) {
    return describe(ProjectFile.text(workspace.project().folder()), table);
  }

  /** Saves a change, unless the file is no longer as the user saw it. */
  public TableMapping save(MappingEdit edit) {
    new HandoverStore(workspace.sql()).requireNone();
    String before = textAt(edit.version());
    String after = writer(before, edit.table()).apply(edit);
    ProjectFile.replace(workspace.project().folder(), before, after);
    return describe(after, edit.table());
  }

  /**
   * Previews the first rows that meet a condition, which may be empty, as if a change were saved.
   */
  public MappingPreview preview(String table, @Nullable MappingEdit edit, String where) {
    String text =
        edit == null
            ? ProjectFile.text(workspace.project().folder())
            : writer(textAt(edit.version()), table).apply(edit);
    String condition = where.isBlank() ? RowConditions.WANTED : UserCondition.ofWhere(where).sql();
    // A preview's own order would take a scan of the whole table.
    String rows =
        "row_id in (select row_id from "
            + workspace.staged(table).stage()
            + " where "
            + condition
            + " order by row_id limit "
            + PREVIEWED_ROWS
            + ")";
    try {
      return new MappingPreview(previewOf(text, table, rows), null);
    } catch (RefusedException refusal) {
      return new MappingPreview(
          new Problems().attempt(() -> previewOfRest(text, table, rows)).orElse(List.of()),
          refusal.getMessage());
    }
  }

  private List<PreviewService.Row> previewOfRest(String text, String table, String rows) {
    String completed = writer(text, table).withStandIns();
    return completed.equals(text) ? List.of() : previewOf(completed, table, rows);
  }

  private List<PreviewService.Row> previewOf(String text, String table, String rows) {
    return new CheckUseCase(workspace.with(projectOf(text)))
        .preview(new PreviewRequest(List.of(table), Map.of(), rows, PREVIEWED_ROWS))
        .rows();
  }

  private TableMapping describe(String text, String table) {
    Project project = projectOf(text);
    StagedTable staged = workspace.staged(table);
    return workspace
        .with(project)
        .withDestinations(
            engine ->
                new TableMappingReader(
                        text,
                        project.table(table).orElseThrow(),
                        staged,
                        name ->
                            engine.reader(
                                Names.find(name, project.connections().keySet()).orElse(name)))
                    .read());
  }

  private String textAt(String version) {
    String text = ProjectFile.text(workspace.project().folder());
    if (!Digest.of(text).equals(version)) {
      throw new RefusedException(
          ProjectFile.NAME
              + " has been changed since this page read it, so nothing was saved.\nLoad the mapping again, and make your change on top of that.");
    }
    return text;
  }

  private MappingWriter writer(String text, String table) {
    StagedTable staged = workspace.staged(table);
    return new MappingWriter(
        text, projectOf(text).table(table).orElseThrow(), staged, describe(text, table));
  }

  private Project projectOf(String text) {
    return ProjectFile.read(workspace.project().folder(), text);
  }
}
