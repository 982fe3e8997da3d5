package dev.layover.api;

import dev.layover.api.result.ErrorsResult;
import dev.layover.api.result.Listings;
import dev.layover.api.result.StatusResult;
import dev.layover.review.RunDetail;
import java.util.List;
import java.util.Map;

/** The calls that show how a migration stands. None of them takes a lock or changes anything. */
public interface ProjectView {
  /** Lists the project's tables. It does not start staging. */
  List<String> tableNames();

  /** Counts the rows of the given tables, or of all, by state. */
  StatusResult status(List<String> tables);

  /** Groups the rows in error by cause. */
  ErrorsResult errors(List<String> tables, Map<String, String> variables);

  /** Shows the rows that have a source key, a result or a reference code. */
  Listings.TracedRows trace(String table, String key, Map<String, String> variables);

  /** Lists the runs so far. */
  Listings.Runs runs();

  /** Shows one run with its steps, variables, log and artifacts. */
  RunDetail runDetail(int number);
}
