package dev.layover.web.screen;

import dev.layover.api.ProjectView;
import dev.layover.review.rows.GridRow;
import dev.layover.review.rows.RowBrowser;
import dev.layover.review.rows.RowQuery;
import dev.layover.run.RefusedException;
import dev.layover.staging.table.RowState;
import dev.layover.web.http.MaskedJson;
import dev.layover.web.http.Page;
import dev.layover.web.http.Routes;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The grid of a table's rows. Its script asks for them a page at a time. */
public record RowsScreen(ProjectView view) {
  private record Columns(String table) {}

  private record Search(RowQuery query, long offset) {}

  private record Counting(RowQuery query, boolean withVersion) {}

  private record Reading(String table, List<Long> rowIds) {}

  private record Cell(String table, long rowId, String column) {}

  public void addTo(Routes routes) {
    routes.page(
        "rows",
        "rows",
        request ->
            new Page(
                "Rows",
                "Rows",
                List.of(),
                TableChoice.of(view, request)
                    .with(
                        Map.of(
                            "states", Stream.of(RowState.values()).map(RowState::word).toList()))));
    routes.call("rows/columns", Columns.class, asked -> view.gridColumns(asked.table()));
    routes.call(
        "rows/ids",
        Search.class,
        asked -> {
          RowBrowser.Ids ids = view.rowIds(asked.query(), asked.offset());
          return Map.of(
              "rowIds",
              ids.rowIds(),
              "hasMore",
              ids.hasMore(),
              "command",
              routes.site().isOwner() ? routes.site().typed(List.of("sql", ids.statement())) : "");
        });
    routes.call(
        "rows/count",
        Counting.class,
        asked -> {
          RowBrowser.Count count = view.countRows(asked.query(), asked.withVersion());
          if (asked.withVersion() && !MaskedJson.isShownWhole(count)) {
            throw new RefusedException(
                "A filter has one of the project's secrets in it, which the console does not pass on. Select the rows instead.");
          }
          // A script's numbers lose digits beyond 2 to the 53rd.
          return Map.of(
              "rows",
              count.rows(),
              "version",
              Long.toString(count.version()),
              "condition",
              routes.site().isOwner() ? count.condition() : "");
        });
    routes.call("rows/page", Reading.class, asked -> view.rows(asked.table(), asked.rowIds()));
    routes.call(
        "rows/cell",
        Cell.class,
        asked -> {
          GridRow cell = view.cell(asked.table(), asked.rowId(), asked.column());
          return Map.of("cell", cell, "hasSecret", !MaskedJson.isShownWhole(cell));
        });
  }
}
