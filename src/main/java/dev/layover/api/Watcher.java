package dev.layover.api;

import dev.layover.api.result.ErrorsResult;
import dev.layover.api.result.Listings;
import dev.layover.api.result.StatusResult;
import dev.layover.profile.Profile;
import dev.layover.review.Redactor;
import dev.layover.review.RowFile;
import dev.layover.review.RunDetail;
import dev.layover.review.report.Diagram;
import dev.layover.review.rows.GridColumn;
import dev.layover.review.rows.GridRow;
import dev.layover.review.rows.RowBrowser;
import dev.layover.review.rows.RowQuery;
import dev.layover.run.Problems;
import dev.layover.run.RefusedException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * What someone who only watches a migration may see of it. No SQL of theirs is run. The values of
 * {@code sensitive:} columns are masked. In a project that has any, so is every text that could
 * quote one: messages, logs, options, columns that were added in staging, and records as they were
 * sent.
 */
final class Watcher implements ProjectView {
  private final Layover layover;

  Watcher(Layover layover) {
    this.layover = layover;
  }

  @Override
  public boolean hasProject() {
    return layover.hasProject();
  }

  @Override
  public boolean isStagingStopped() {
    return layover.isStagingStopped();
  }

  @Override
  public List<Listings.StagedName> stagedTables() {
    return shown(layover::stagedTables, all -> all);
  }

  @Override
  public StatusResult status(List<String> tables) {
    return shown(() -> layover.status(tables), WatcherMasks::masked);
  }

  @Override
  public Optional<StatusResult.ActiveRun> runUnderWay() {
    return shown(layover::runUnderWay, run -> run.map(WatcherMasks::masked));
  }

  @Override
  public Diagram diagram() {
    return shown(layover::diagram, all -> all);
  }

  @Override
  public List<GridColumn> gridColumns(String table) {
    return shown(
        () -> layover.gridColumns(table),
        all -> {
          Set<String> sensitive = layover.sensitiveColumns(table);
          return all.stream().map(column -> WatcherMasks.masked(column, sensitive)).toList();
        });
  }

  @Override
  public RowBrowser.Ids rowIds(RowQuery query, long offset) {
    requireAllowed(query);
    return shown(() -> layover.rowIds(query, offset), all -> all);
  }

  @Override
  public RowBrowser.Count countRows(RowQuery query, boolean withVersion) {
    requireAllowed(query);
    return shown(() -> layover.countRows(query, false), all -> all);
  }

  @Override
  public List<GridRow> rows(String table, List<Long> rowIds) {
    return shown(
        () -> layover.rows(table, rowIds),
        all -> {
          List<GridColumn> columns = gridColumns(table);
          return all.stream().map(row -> WatcherMasks.masked(row, columns)).toList();
        });
  }

  @Override
  public GridRow cell(String table, long rowId, String column) {
    requireUnmasked(table, Set.of(column));
    return shown(() -> layover.cell(table, rowId, column), all -> all);
  }

  @Override
  public ErrorsResult errors(List<String> tables, Map<String, String> variables, boolean traces) {
    return shown(() -> layover.errors(tables, variables, traces), WatcherMasks::masked);
  }

  @Override
  public Optional<Listings.LastCheck> lastCheck() {
    return shown(layover::lastCheck, check -> check.map(WatcherMasks::masked));
  }

  /**
   * A search by key would show whether a sensitive value is there, so a project that has any takes
   * only a row's id.
   */
  @Override
  public Listings.TracedRows trace(
      String table, String key, Map<String, String> variables, boolean inFull) {
    if (!key.matches("#\\d{1,18}") && layover.hasSensitiveColumns()) {
      throw new RefusedException(
          "This project has sensitive columns, so name the row by its row_id, as in #12.");
    }
    return shown(
        () -> layover.trace(table, key, variables, inFull),
        all -> {
          Set<String> sensitive = layover.sensitiveColumns(table);
          return new Listings.TracedRows(
              all.rows().stream().map(row -> WatcherMasks.masked(row, sensitive)).toList());
        });
  }

  @Override
  public List<RowFile> filesOf(String table, long rowId) {
    return shown(
        () -> layover.filesOf(table, rowId),
        all ->
            all.stream().map(file -> new RowFile(Redactor.MASK, file.size(), null, null)).toList());
  }

  @Override
  public Profile profile(List<String> tables) {
    return shown(
        () -> layover.profile(tables),
        all ->
            new Profile(
                all.project(),
                all.madeAt(),
                all.tables().stream()
                    .map(table -> WatcherMasks.masked(table, gridColumns(table.table())))
                    .toList(),
                List.of()));
  }

  @Override
  public Listings.Runs runs() {
    return shown(
        layover::runs,
        all -> new Listings.Runs(all.runs().stream().map(WatcherMasks::masked).toList()));
  }

  @Override
  public RunDetail runDetail(int number) {
    return shown(() -> layover.runDetail(number), WatcherMasks::masked);
  }

  @Override
  public Listings.Schedules schedules() {
    return shown(
        layover::schedules,
        all -> new Listings.Schedules(all.schedules().stream().map(WatcherMasks::masked).toList()));
  }

  /** A filter or an order would give a masked value away bit by bit. */
  private void requireAllowed(RowQuery query) {
    if (!query.where().isEmpty()) {
      throw new RefusedException(
          "This address only watches, and runs no SQL. Filter in the boxes above the columns.");
    }
    Set<String> used = new HashSet<>(query.filters().keySet());
    used.add(query.sort());
    requireUnmasked(query.table(), used);
  }

  private void requireUnmasked(String table, Set<String> columns) {
    if (gridColumns(table).stream()
        .anyMatch(column -> column.isMasked() && columns.contains(column.name()))) {
      throw new RefusedException("That column is masked for those who watch. Choose another.");
    }
  }

  /**
   * Returns a call's result, masked if the project has sensitive columns. Its failure may quote a
   * value too.
   */
  private <T> T shown(Supplier<T> call, UnaryOperator<T> mask) {
    try {
      T result = call.get();
      return layover.hasSensitiveColumns() ? mask.apply(result) : result;
    } catch (RuntimeException e) {
      if (new Problems().attempt(layover::hasSensitiveColumns).orElse(true)) {
        throw new RefusedException(
            "This is not there, or cannot be read. The reason is withheld, as it may quote a sensitive value. Ask whoever runs the console.",
            e);
      }
      throw e;
    }
  }
}
