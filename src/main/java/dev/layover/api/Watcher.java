package dev.layover.api;

import dev.layover.api.result.ErrorsResult;
import dev.layover.api.result.Listings;
import dev.layover.api.result.StatusResult;
import dev.layover.check.LastCheck;
import dev.layover.profile.Profile;
import dev.layover.review.Redactor;
import dev.layover.review.RowFile;
import dev.layover.review.RunDetail;
import dev.layover.review.report.Diagram;
import dev.layover.review.rows.GridColumn;
import dev.layover.review.rows.GridRow;
import dev.layover.review.rows.MaskedRows;
import dev.layover.review.rows.RowBrowser;
import dev.layover.review.rows.RowQuery;
import dev.layover.run.Problems;
import dev.layover.run.RefusedException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/**
 * What someone who only watches a migration may see of it. No SQL of theirs is run. The values of
 * {@code sensitive:} columns are masked. In a project that has any, so is every text that could
 * quote one: messages, logs, options, values that were added or changed in staging, and records as
 * they were sent.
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
    return withholdingFailure(layover::stagedTables);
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
    return withholdingFailure(layover::diagram);
  }

  @Override
  public List<GridColumn> gridColumns(String table) {
    return read(table, MaskedRows::columns);
  }

  @Override
  public RowBrowser.Ids rowIds(RowQuery query, long offset) {
    return read(query.table(), rows -> rows.ids(query, offset));
  }

  @Override
  public RowBrowser.Count countRows(RowQuery query, boolean withVersion) {
    return read(query.table(), rows -> rows.count(query));
  }

  @Override
  public List<GridRow> rows(String table, List<Long> rowIds) {
    return read(table, rows -> rows.rows(rowIds));
  }

  @Override
  public GridRow cell(String table, long rowId, String column) {
    return read(table, rows -> rows.cell(rowId, column));
  }

  @Override
  public ErrorsResult errors(List<String> tables, Map<String, String> variables, boolean traces) {
    return shown(() -> layover.errors(tables, variables, traces), WatcherMasks::masked);
  }

  @Override
  public Optional<LastCheck> lastCheck() {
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
        () -> layover.trace(table, key, variables, inFull && !layover.hasSensitiveColumns()),
        all -> {
          Set<String> sensitive =
              layover.watching(table, MaskedRows::columns).stream()
                  .filter(GridColumn::isMasked)
                  .map(GridColumn::name)
                  .collect(Collectors.toSet());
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
                    .map(
                        table ->
                            WatcherMasks.masked(
                                table, layover.watching(table.table(), MaskedRows::whollyShown)))
                    .toList(),
                all.documents().stream().map(WatcherMasks::masked).toList()));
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

  private <T> T read(String table, Function<MaskedRows, T> work) {
    return withholdingFailure(() -> layover.watching(table, work));
  }

  /** Returns a call's result, masked if the project has sensitive columns. */
  private <T> T shown(Supplier<T> call, UnaryOperator<T> mask) {
    return withholdingFailure(
        () -> {
          T result = call.get();
          return layover.hasSensitiveColumns() ? mask.apply(result) : result;
        });
  }

  /** A failure may quote a value too. */
  private <T> T withholdingFailure(Supplier<T> call) {
    try {
      return call.get();
    } catch (MaskedRows.Refusal quotesNothing) {
      throw new RefusedException(String.valueOf(quotesNothing.getMessage()), quotesNothing);
    } catch (RuntimeException e) {
      if (new Problems().attempt(layover::hasSensitiveColumns).orElse(true)) {
        LoggerFactory.getLogger(Watcher.class).info("Withheld from someone who watches", e);
        throw new RefusedException(
            "This is not there, or cannot be read. The reason is withheld, as it may quote a sensitive value. Whoever runs the console finds it in the log.",
            e);
      }
      throw e;
    }
  }
}
