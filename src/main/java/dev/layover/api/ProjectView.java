package dev.layover.api;

import dev.layover.api.result.ErrorsResult;
import dev.layover.api.result.Listings;
import dev.layover.api.result.StatusResult;
import dev.layover.check.LastCheck;
import dev.layover.profile.Profile;
import dev.layover.review.RowFile;
import dev.layover.review.RunDetail;
import dev.layover.review.report.Diagram;
import dev.layover.review.rows.GridColumn;
import dev.layover.review.rows.GridRow;
import dev.layover.review.rows.RowBrowser;
import dev.layover.review.rows.RowQuery;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The calls that show how a migration stands. None of them takes a lock or changes anything. */
public interface ProjectView {
  /** Returns whether the folder has a {@code layover.yml}. */
  boolean hasProject();

  /** Returns whether the next call would have to start the embedded server. */
  boolean isStagingStopped();

  /** Lists the project's staged tables, without counting their rows. */
  List<Listings.StagedName> stagedTables();

  /** Counts the rows of the given tables, or of all, by state. */
  StatusResult status(List<String> tables);

  /** Says how far the run that has the write lock is. It reads no staged row. */
  Optional<StatusResult.ActiveRun> runUnderWay();

  /** Lays the tables out by how they refer to each other. */
  Diagram diagram();

  /** Lists the columns that a grid shows of a table. */
  List<GridColumn> gridColumns(String table);

  /** Finds the next few thousand of a query's rows. */
  RowBrowser.Ids rowIds(RowQuery query, long offset);

  /** Counts a query's rows. A change to all of them needs their version too. */
  RowBrowser.Count countRows(RowQuery query, boolean withVersion);

  /** Reads a page of rows, with a value for each of {@link #gridColumns}. */
  List<GridRow> rows(String table, List<Long> rowIds);

  /** Reads one whole value. */
  GridRow cell(String table, long rowId, String column);

  /**
   * Groups the rows in error by cause. With {@code traces} it works out what each blocks, which
   * takes longer.
   */
  ErrorsResult errors(List<String> tables, Map<String, String> variables, boolean traces);

  /** Shows what the last check found. */
  Optional<LastCheck> lastCheck();

  /**
   * Shows the rows that have a source key, a result or a reference code. With {@code inFull} it
   * adds what was sent, the parents and the children, which takes longer.
   */
  Listings.TracedRows trace(
      String table, String key, Map<String, String> variables, boolean inFull);

  /** Lists the backed-up files of a row. */
  List<RowFile> filesOf(String table, long rowId);

  /** Describes the staged data of the given tables, or of all. */
  Profile profile(List<String> tables);

  /** Lists the runs so far. */
  Listings.Runs runs();

  /** Shows one run with its steps, variables, log and artifacts. */
  RunDetail runDetail(int number);

  /** Lists the procedures that have a schedule. */
  Listings.Schedules schedules();
}
